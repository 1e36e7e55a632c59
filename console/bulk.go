package console

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

const (
	// mostPicks is the most entries that one event is fired at, and mostPickBytes the
	// room that their keys may take in a form.
	mostPicks, mostPickBytes = 5000, 900_000
	// mostExamples is how many entries of one group a page names, and mostGroups how many groups it has.
	mostExamples, mostGroups = 8, 20
)

var errTooMany = refusal("Too many entries match: one event can go to 5,000 at a time, or fewer if their ids are long. Narrow the list, and take it in parts.")

// A pick is an entry at the version that was previewed. The server keeps nothing between
// the requests: the picks that are left travel in the form, so any replica can go on with them.
type pick struct {
	key  store.Key
	seen sight
}

// keyText returns a key without commas, and with one slash.
func keyText(key store.Key) string {
	return url.QueryEscape(key.Namespace) + "/" + url.QueryEscape(key.ID)
}

func parseKey(text string) store.Key {
	namespace, id, _ := strings.Cut(text, "/")
	var key store.Key
	// Text that is not a key gives an empty id, which a store refuses.
	key.Namespace, _ = url.QueryUnescape(namespace)
	key.ID, _ = url.QueryUnescape(id)
	return key
}

func picksText(picks []pick) string {
	texts := make([]string, len(picks))
	for i, p := range picks {
		texts[i] = p.seen.String() + "/" + keyText(p.key)
	}
	return strings.Join(texts, ",")
}

func parsePicks(text string) ([]pick, error) {
	var picks []pick
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		version, key, _ := strings.Cut(item, "/")
		seen, err := parseSight(version)
		if err != nil {
			return nil, err
		}
		picks = append(picks, pick{parseKey(key), seen})
	}
	return picks, nil
}

// bulkPage fires one event at the entries that were chosen from a list, or at all that match its filters.
func (s *section) bulkPage(v *visit) error {
	at, err := v.scope()
	if err != nil {
		return err
	}
	if !v.access.firesIn(at) {
		return errForbidden
	}
	name, err := s.eventForPeople(v.query.Get("event"))
	if err != nil {
		return err
	}
	page := pages.Bulk{
		Frame: v.frame, Event: name, Inputs: s.inspector.Inputs(name), Chosen: len(v.query["pick"]), All: v.query.Has("all"),
		Filters: s.filters(v, at), URL: "bulk?" + v.query.Encode(), Back: v.samePage("", 0),
	}
	page.Title = name + " · " + v.machine + " entries"
	page.Crumbs = []pages.Link{{Text: v.machine, URL: v.linkIn("./", at)}, {Text: "entries", URL: page.Back}}
	if !page.All && page.Chosen == 0 {
		return refusal("No entry was chosen. Go back, and tick some.")
	}
	status := http.StatusOK
	if v.posted() {
		err = s.submitBulk(v, at, &page)
	}
	if err != nil {
		p := v.explain(err)
		status, page.Refusal = p.status, p.text
	}
	pages.Write(v.w, status, page)
	return nil
}

func (s *section) submitBulk(v *visit, at scope, page *pages.Bulk) error {
	e, attempt, err := s.readEvent(v, page.Event)
	page.Attempt = *attempt
	if err != nil {
		return err
	}
	if page.Reason == "" {
		return errNoReason
	}
	page.Ticket = v.ticket(e.what)
	if page.Ticket != "" {
		return s.fireAtSome(v, e, page)
	}
	picks, err := s.previewBulk(v, at, e, page)
	page.Accepted, page.Pending = len(picks), picksText(picks)
	if err == nil && len(url.QueryEscape(page.Pending)) > mostPickBytes {
		err = errTooMany
	}
	if err != nil {
		page.Groups, page.Pending = nil, ""
	} else if len(picks) > 0 {
		page.Ticket = newTicket(e.what)
	}
	return err
}

// previewBulk tries the event on a copy of each entry, and returns those that take it.
func (s *section) previewBulk(v *visit, at scope, e typedEvent, page *pages.Bulk) (picks []pick, err error) {
	try := func(entry storeimpl.Entry) {
		effect, err := s.inspector.Preview(entry.Machine, entry.Deadlines, e.AnyEvent, v.frame.Now)
		group := pages.Group{Refused: true}
		switch {
		case !v.access.allows(Fire, entry.Key.Namespace):
			group.Text = "In a namespace where you may not fire events."
		case err != nil:
			group.Text = v.explain(err).text
		case effect.Ignored:
			group.Text = "In a state that ignores the event."
		default:
			group = pages.Group{Effect: &inspect.Effect{From: effect.From, To: effect.To, Deferred: effect.Deferred}}
			page.Secrets = effect.Secrets
			picks = append(picks, pick{entry.Key, sightOf(entry)})
		}
		v.addToGroup(page, group, entry.Key)
	}
	skip := func(key store.Key, why string) { v.addToGroup(page, pages.Group{Refused: true, Text: why}, key) }
	if page.All {
		err = s.eachMatch(v, at, page.Filters, try, skip)
	} else {
		err = s.eachChosen(v, try, skip)
	}
	slices.SortStableFunc(page.Groups, func(a, b pages.Group) int { return cmp.Or(rank[a.Refused]-rank[b.Refused], b.Count-a.Count) })
	return picks, err
}

var rank = map[bool]int{false: 0, true: 1}

const whyCorrupt, whyGone = "Does not decode.", "No longer there."

func (s *section) eachMatch(v *visit, at scope, filters pages.Filters, try func(storeimpl.Entry), skip func(store.Key, string)) error {
	search, err := s.newSearch(at, filters, v.frame.Now)
	if err != nil {
		return err
	}
	search.query.Limit = scanSize
	count := 0
	for searched := 0; searched < 10*mostPicks; {
		found, more, err := s.run(v.r.Context(), search)
		if err != nil {
			return err
		}
		for _, entry := range found.Entries {
			try(entry)
		}
		for _, corrupt := range found.Corrupt {
			skip(corrupt.Key, whyCorrupt)
		}
		count += len(found.Entries) + len(found.Corrupt)
		if count > mostPicks {
			break
		}
		if found.Next == "" {
			return nil
		}
		search.query.Cursor, searched = found.Next, searched+more
	}
	return errTooMany
}

func (s *section) eachChosen(v *visit, try func(storeimpl.Entry), skip func(store.Key, string)) error {
	chosen := slices.Compact(slices.Sorted(slices.Values(v.query["pick"])))
	if len(chosen) > mostPicks {
		return errTooMany
	}
	for _, text := range chosen {
		key := parseKey(text)
		if !v.access.allows(Read, key.Namespace) {
			return errForbidden
		}
		entry, err := s.store.Get(v.r.Context(), key)
		switch {
		case err == nil:
			try(entry)
		case errors.Is(err, store.ErrCorrupt):
			skip(key, whyCorrupt)
		case errors.Is(err, store.ErrNotFound):
			skip(key, whyGone)
		default:
			return err
		}
	}
	return nil
}

// addToGroup counts an entry among those with the same outcome.
func (v *visit) addToGroup(page *pages.Bulk, like pages.Group, key store.Key) {
	find := func() int {
		return slices.IndexFunc(page.Groups, func(g pages.Group) bool {
			return g.Text == like.Text && fmt.Sprint(g.Effect) == fmt.Sprint(like.Effect)
		})
	}
	if find() < 0 && len(page.Groups) >= mostGroups {
		like = pages.Group{Refused: like.Refused, Text: [...]string{"Other moves.", "Other reasons."}[rank[like.Refused]]}
	}
	if find() < 0 {
		page.Groups = append(page.Groups, like)
	}
	group := &page.Groups[find()]
	group.Count++
	if len(group.Examples) < mostExamples {
		group.Examples = append(group.Examples, pages.Link{Text: key.ID, URL: v.linkTo("entry", key)})
	}
}
