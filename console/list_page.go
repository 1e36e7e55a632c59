package console

import (
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

func (s *section) listPage(v *visit) error {
	at, err := v.scope()
	if err != nil {
		return err
	}
	page := pages.List{
		Frame: v.frame, Filters: s.filters(v, at), States: s.inspector.States(), Clear: v.linkIn("list", at),
		ID: strings.TrimSpace(v.query.Get("id")),
	}
	page.Title, page.Crumbs = v.machine+" entries", []pages.Link{{Text: v.machine, URL: v.linkIn("./", at)}}
	page.Filtered = page.State != "" || page.Stuck != "" || page.Parent != "" || page.ID != "" || len(page.Indexes.Typed) > 0
	for _, event := range s.def.Events {
		if !event.Internal && v.access.firesIn(at) {
			page.Events = append(page.Events, event.Name)
		}
	}

	if page.ID != "" {
		err = s.findByID(v, at, &page)
	} else {
		err = s.fillList(v, at, &page)
	}
	status := http.StatusOK
	if err != nil {
		p := v.explain(err)
		status, page.Refusal, page.Refresh = p.status, p.text, 0
	} else if page.ID != "" && len(page.Rows) == 1 && page.Note == "" {
		pages.Redirect(v.w, page.Rows[0].URL)
		return nil
	}
	pages.Write(v.w, status, page)
	return nil
}

// filters returns those in the link.
func (s *section) filters(v *visit, at scope) pages.Filters {
	typed := pages.TypedIn(v.query)
	maps.DeleteFunc(typed, func(_, text string) bool { return strings.TrimSpace(text) == "" })
	return pages.Filters{
		Scope: v.scopeForm(at), State: v.query.Get("state"), Stuck: v.query.Get("stuck"), Parent: v.query.Get("parent"),
		Indexes: pages.Form{ID: "index", Inputs: s.inspector.Indexes(), Typed: typed, Filter: true},
	}
}

func (s *section) fillList(v *visit, at scope, page *pages.List) error {
	search, err := s.newSearch(at, page.Filters, page.Now)
	if err != nil {
		return err
	}
	if after := v.query.Get("after"); after != "" {
		cursor, ok := v.openCursor(after)
		search.query.Cursor, page.First = cursor, v.samePage("", 0)
		if !ok {
			return errOldLink
		}
	}
	found, searched, err := s.run(v.r.Context(), search)
	if err != nil {
		return err
	}
	for _, corrupt := range found.Corrupt {
		page.Rows = append(page.Rows, s.corruptRow(v, corrupt))
	}
	for _, entry := range found.Entries {
		page.Rows = append(page.Rows, s.row(v, entry))
	}
	page.Refresh, page.Empty = refreshList, "There are none here yet."
	if page.Filtered {
		page.Empty = "None matches these filters."
	}
	if found.Next != "" || page.First != "" {
		// A count can be a little old, so one that is too low to be true is left out.
		if counts := s.total(v, at, search); counts.total > len(page.Rows) {
			page.Total, page.More = counts.total, counts.partial
		}
	}
	if found.Next == "" {
		return nil
	}
	page.Next = v.samePage(v.sealCursor(found.Next), 0)
	if searched >= searchLimit {
		v.offerToGoOn(page, found.Next, searched)
	}
	return nil
}

// offerToGoOn finishes the page of a search that has reached its limit. Once the operator
// has asked to keep looking, the browser follows page after page until one has an entry.
func (v *visit) offerToGoOn(page *pages.List, cursor string, searched int) {
	earlier, _ := strconv.Atoi(v.query.Get("searched"))
	page.Refresh, page.Searched = 0, max(earlier, 0)+searched
	page.Next = v.samePage(v.sealCursor(cursor), page.Searched)
	if earlier > 0 && len(page.Rows) == 0 {
		page.Stop = v.samePage(v.query.Get("after"), 0)
		v.w.Header().Set("Refresh", "0; url="+page.Next)
	}
}

// samePage returns the link to the list with the same filters, from another place.
func (v *visit) samePage(after string, searched int) string {
	query := maps.Clone(v.query)
	for _, key := range []string{"searched", "done", "event", "pick", "all"} {
		query.Del(key)
	}
	query.Set("after", after)
	if searched > 0 {
		query.Set("searched", strconv.Itoa(searched))
	}
	maps.DeleteFunc(query, func(key string, _ []string) bool { return query.Get(key) == "" })
	return "list?" + query.Encode()
}

// sealCursor keeps a cursor from those who may read only some namespaces. A store numbers its entries
// across all of them, so two plain cursors would tell how many the others created in between.
func (v *visit) sealCursor(cursor string) string {
	if v.access.readsAll() {
		return cursor
	}
	return v.sealer.seal("cursor", cursor)
}

func (v *visit) openCursor(text string) (string, bool) {
	if cursor, ok := v.sealer.open("cursor", text); ok || !v.access.readsAll() {
		return cursor, ok
	}
	return text, true
}

func (s *section) row(v *visit, entry storeimpl.Entry) pages.Row {
	return pages.Row{
		Namespace: entry.Key.Namespace, ID: entry.Key.ID, URL: v.linkTo("entry", entry.Key), Pick: keyText(entry.Key),
		Leaves: s.inspector.Leaves(entry.Machine), Final: entry.Machine.IsFinal(), Indexed: s.inspector.Indexed(entry.Machine),
		Created: entry.Created, Since: s.waitingSince(entry),
	}
}

func (s *section) corruptRow(v *visit, corrupt *store.CorruptError) pages.Row {
	key := corrupt.Key
	return pages.Row{Namespace: key.Namespace, ID: key.ID, URL: v.linkTo("entry", key), Corrupt: s.quote(v, key, corrupt.Reason)}
}
