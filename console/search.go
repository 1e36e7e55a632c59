package console

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

const (
	pageSize = 25
	// searchLimit is the most entries that one request looks at.
	searchLimit = 1000
	// totalLimit is the most that are looked at for a total, in pages of scanSize.
	totalLimit, scanSize = 10_000, 250
)

// A search is the filters of a list. A store has indexes for a namespace, states and one
// match. Given more, it may read all of its entries to fill a page, so the rest is checked
// here, where there is a limit.
type search struct {
	query storeimpl.Query
	// matches are those after the query's, and before is zero or the time since which an entry must have waited.
	matches []fsm.Match
	before  time.Time
	// state is the one that it must have waited in, or zero for any.
	state storeimpl.State
}

func (s *section) newSearch(at scope, filters pages.Filters, now time.Time) (found search, err error) {
	query := storeimpl.Query{Namespace: at.namespace, AllNamespaces: at.all, Limit: pageSize, Newest: filters.Stuck == ""}
	if filters.Parent != "" {
		query.AllNamespaces, query.Parent = false, store.Key{Namespace: at.namespace, ID: unquote(filters.Parent)}
	}
	if filters.Stuck != "" {
		idle, err := time.ParseDuration(filters.Stuck)
		if err != nil || idle < 0 {
			return found, refusal("The time in a state must be a duration, such as 36h.")
		}
		found.before = now.Add(-idle)
		// A machine that has finished is not stuck.
		for _, state := range s.def.AllStates() {
			if !s.def.States[state].Final {
				query.States = append(query.States, storeimpl.State(state))
			}
		}
	}
	if filters.State != "" {
		state, err := s.def.ParseState(filters.State)
		if err != nil {
			return found, err
		}
		found.state = storeimpl.State(state)
		query.States = []storeimpl.State{found.state}
	}
	typed := inspect.Typed{}
	for name, text := range filters.Indexes.Typed {
		typed[name] = unquote(text)
	}
	matches, err := s.inspector.Matches(typed)
	if err == nil && len(matches) < len(typed) {
		err = refusal("The link has a filter on a field that entries cannot be found by.")
	}
	if len(matches) > 0 {
		query.Where, found.matches = matches[:1], matches[1:]
	}
	found.query = query
	return found, err
}

// total returns how many entries a search finds on all of its pages, or zero if that is not known yet.
func (s *section) total(v *visit, at scope, search search) tally {
	if len(search.query.Where) == 0 && search.before.IsZero() && search.query.Parent == (store.Key{}) {
		counted := s.countIn(v, at)
		switch {
		case counted == nil:
			return tally{}
		case search.state != 0:
			return tally{total: counted.result.byState[uint16(search.state)]}
		}
		return counted.result
	}
	// A store would have to decode every entry to count these, so it is done here, where there is a limit.
	search.query.Cursor, search.query.Limit = "", scanSize
	counted := s.counts.get(v.r.Context(), v.samePage("", 0), func(ctx context.Context) (counts tally, err error) {
		for searched := 0; searched < totalLimit; {
			found, more, err := s.run(ctx, search)
			if err != nil {
				return tally{}, err
			}
			counts.total += len(found.Entries) + len(found.Corrupt)
			if found.Next == "" {
				return counts, nil
			}
			search.query.Cursor, searched = found.Next, searched+more
		}
		return tally{total: counts.total, partial: true}, nil
	})
	if counted == nil {
		return tally{}
	}
	return counted.result
}

// run returns what a search finds, and how many entries it looked at.
func (s *section) run(ctx context.Context, search search) (found storeimpl.Page, searched int, err error) {
	for query := search.query; ; query.Cursor = found.Next {
		page, err := s.store.List(ctx, query)
		if err != nil {
			return found, searched, err
		}
		found.Corrupt, found.Next = append(found.Corrupt, page.Corrupt...), page.Next
		for _, entry := range page.Entries {
			if s.passes(search, entry) {
				found.Entries = append(found.Entries, entry)
			}
		}
		// The oldest come first, and none that is younger than the time asked for can be stuck.
		isOld := func(entry storeimpl.Entry) bool { return entry.Created.Before(search.before) }
		if !search.before.IsZero() && len(page.Entries) > 0 && !slices.ContainsFunc(page.Entries, isOld) {
			found.Next = ""
		}
		searched += query.Limit
		if found.Next == "" || len(found.Entries)+len(found.Corrupt) >= query.Limit || searched >= searchLimit {
			return found, searched, nil
		}
	}
}

func (s *section) passes(search search, entry storeimpl.Entry) bool {
	met := s.def.Matches(entry.Machine)
	since := s.waitingSince(entry)
	if search.state != 0 {
		since = sinceIn(entry, search.state)
	}
	return (search.before.IsZero() || since.Before(search.before)) &&
		!slices.ContainsFunc(search.matches, func(match fsm.Match) bool { return !slices.Contains(met, match) })
}

// waitingSince returns when an entry came into the innermost state that it has been in longest. A region
// that is done is not waiting, unless all are.
func (s *section) waitingSince(entry storeimpl.Entry) time.Time {
	var waiting, done []time.Time
	for _, visit := range entry.Visits {
		switch {
		case s.def.States[visit.State].EndsParent:
			done = append(done, visit.Since)
		case s.def.IsLeaf(uint16(visit.State)):
			waiting = append(waiting, visit.Since)
		}
	}
	if len(waiting) > 0 {
		return slices.MinFunc(waiting, time.Time.Compare)
	}
	return slices.MaxFunc(append(done, entry.Created), time.Time.Compare)
}

// sinceIn returns when an entry came into one of its states. It has been in state zero since it was created.
func sinceIn(entry storeimpl.Entry, state storeimpl.State) time.Time {
	for _, visit := range entry.Visits {
		if visit.State == state {
			return visit.Since
		}
	}
	return entry.Created
}

// findByID looks in every namespace that the user may read, whichever the list was of.
func (s *section) findByID(v *visit, at scope, page *pages.List) error {
	namespaces, id := append(v.access.readable(), at.namespace), unquote(page.ID)
	page.Empty = fmt.Sprintf("None has the id %s.", inspect.Shorten(page.ID, store.MaxKeyLength))
	if v.access.readsAll() {
		// A store can neither list its namespaces nor find an id across them.
		newest, err := s.store.List(v.r.Context(), storeimpl.Query{AllNamespaces: true, Newest: true, Limit: searchLimit})
		if err != nil {
			return err
		}
		namespaces = append(namespaces, "")
		for _, entry := range newest.Entries {
			namespaces = append(namespaces, entry.Key.Namespace)
		}
		for _, corrupt := range newest.Corrupt {
			namespaces = append(namespaces, corrupt.Key.Namespace)
		}
		if newest.Next != "" {
			page.Note = "Only the namespaces of the newest 1,000 entries were searched. To search another, filter by it first."
		}
	}
	slices.Sort(namespaces)
	for _, namespace := range slices.Compact(namespaces) {
		entry, err := s.store.Get(v.r.Context(), store.Key{Namespace: namespace, ID: id})
		if corrupt, ok := errors.AsType[*store.CorruptError](err); ok {
			page.Rows = append(page.Rows, s.corruptRow(v, corrupt))
		} else if err == nil {
			page.Rows = append(page.Rows, s.row(v, entry))
		} else if !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}
