package core

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// The number of items on a page.
const (
	defaultLimit = 100
	maxLimit     = 1000
)

// Query is store.Query.
type Query struct {
	Namespace                    string
	AllNamespaces                bool
	States                       []uint16
	Cursor                       string
	Limit                        int
	Where                        []fsmimpl.Match
	UpdatedBefore, EnteredBefore time.Time
	Parent                       Key
	Newest                       bool
}

// newPage returns the page that follows cursor.
func newPage(cursor string, limit int, newest bool) (backend.Page, error) {
	p := backend.Page{High: math.MaxInt64, Limit: cmp.Or(limit, defaultLimit), Newest: newest}
	if limit < 0 || limit > maxLimit {
		return p, Invalid("the limit is %d, and a page holds 1 to %d", limit, maxLimit)
	}
	if cursor == "" {
		return p, nil
	}
	_, number, _ := strings.Cut(cursor, ".")
	last, err := strconv.ParseInt(number, 36, 64)
	if err != nil || last < 0 || last == math.MaxInt64 || cursorAfter(p, last) != cursor {
		return p, Invalid("the cursor %.40q did not come from a query in this order", cursor)
	}
	p.Pass(last)
	return p, nil
}

// cursorAfter returns the cursor of the page that follows the item numbered last.
func cursorAfter(p backend.Page, last int64) string {
	if p.Newest {
		return "n1." + strconv.FormatInt(last, 36)
	}
	return "c1." + strconv.FormatInt(last, 36)
}

// NewScope checks the namespace of a query.
func NewScope(namespace string, all bool) (backend.Scope, error) {
	if all && namespace != "" {
		return backend.Scope{}, Invalid("the query has both AllNamespaces and the namespace %.100q", namespace)
	}
	return backend.Scope{All: all, Namespace: namespace}, checkText("namespace", namespace, MaxKeyLength)
}

// newPlan checks q against the spec.
func (s *Store) newPlan(ctx context.Context, q Query) (*backend.Plan, error) {
	scope, err := NewScope(q.Namespace, q.AllNamespaces)
	if err != nil {
		return nil, err
	}
	page, err := newPage(q.Cursor, q.Limit, q.Newest)
	for _, match := range q.Where {
		err = cmp.Or(err, s.checkMatch(match))
	}
	p := &backend.Plan{
		Scope: scope, Page: page, States: q.States, Where: q.Where,
		UpdatedBefore: limitOf(q.UpdatedBefore), EnteredBefore: limitOf(q.EnteredBefore), Now: backend.Now(),
	}
	if q.Parent != (Key{}) {
		if q.Namespace != "" && q.Namespace != q.Parent.Namespace {
			return nil, Invalid("the query is for the namespace %.100q, and children are in that of their parent", q.Namespace)
		}
		err = cmp.Or(err, CheckKey(q.Parent))
		p.Scope, p.ParentID = backend.Scope{Namespace: q.Parent.Namespace}, q.Parent.ID
	}
	if !q.EnteredBefore.IsZero() && len(q.States) == 0 {
		err = cmp.Or(err, Invalid("the query has EnteredBefore, and no States for it"))
	}
	if err = cmp.Or(err, s.usable(ctx)); err != nil {
		return nil, err
	}
	all := s.Def.AllStates()
	for _, state := range q.States {
		if !slices.Contains(all, state) {
			return nil, s.Def.BadState(state)
		}
		p.InRegion = p.InRegion || s.Def.Outermost(state) != state
	}
	p.Within = slices.DeleteFunc(all, func(state uint16) bool {
		return len(q.States) > 0 && !slices.ContainsFunc(q.States, func(wanted uint16) bool { return s.Def.In(state, wanted) })
	})
	return p, nil
}

func limitOf(before time.Time) backend.Micros {
	if before.IsZero() {
		return backend.Never
	}
	return backend.Ceil(before)
}

func (s *Store) checkMatch(match fsmimpl.Match) error {
	machine, field, value := fsmimpl.MatchParts(match)
	switch {
	case machine != s.Def.Name || s.Def.Index(field) == nil:
		return Invalid("the query has a match that is not for an indexed field of %s", s.Def.Name)
	case s.options.History && !utf8.ValidString(value):
		return Invalid("the value to match for %s is not UTF-8, as all that is stored is", field)
	}
	return nil
}

// selects reports whether a plan selects an entry, or may select one that does not decode.
func (s *Store) selects(p *backend.Plan, e *backend.Entry) bool {
	isWanted := func(visit backend.Visit) bool {
		return visit.Since < p.EnteredBefore && slices.Contains(p.States, visit.State)
	}
	switch {
	case e.Expires() <= p.Now || e.Updated >= p.UpdatedBefore:
		return false
	case p.ParentID != "" && (e.Parent == nil || e.Parent.ID != p.ParentID):
		return false
	case e.Machine == nil:
		return true
	case len(p.States) > 0 && !slices.ContainsFunc(e.Visits, isWanted):
		return false
	case len(p.Where) == 0:
		return true
	}
	met := s.Def.Matches(e.Machine)
	return !slices.ContainsFunc(p.Where, func(match fsmimpl.Match) bool { return !slices.Contains(met, match) })
}

// List is store.Store's. Entries that do not decode are among those that it returns.
func (s *Store) List(ctx context.Context, q Query) (entries []backend.Entry, next string, err error) {
	plan, err := s.newPlan(ctx, q)
	if err != nil {
		return nil, "", err
	}
	err = s.backend.Scan(ctx, plan, func(e *backend.Entry) bool {
		switch {
		case !s.selects(plan, e):
		case len(entries) == plan.Page.Limit:
			next = cursorAfter(plan.Page, entries[len(entries)-1].Seq)
		default:
			entries = append(entries, *e)
		}
		return next == ""
	})
	if err != nil {
		return nil, "", cmp.Or(s.usable(ctx), err)
	}
	return entries, next, nil
}

// Count is store.Store's. The result is indexed by state.
func (s *Store) Count(ctx context.Context, q Query) ([]int, error) {
	q.Cursor, q.Limit = "", maxLimit
	plan, err := s.newPlan(ctx, q)
	if err != nil {
		return nil, err
	}
	counts := make([]int, len(s.Def.States))
	counted, err := s.backend.Count(ctx, plan, func(leaves []uint16, n int) {
		if !slices.ContainsFunc(leaves, func(leaf uint16) bool { return slices.Contains(plan.Within, leaf) }) {
			return
		}
		for i, leaf := range leaves {
			// This stops at the first state that an earlier leaf has been counted in.
			for state := leaf; state != 0; state = s.Def.States[state].Parent {
				if slices.ContainsFunc(leaves[:i], func(earlier uint16) bool { return s.Def.In(earlier, state) }) {
					break
				}
				counts[state] += n
			}
		}
	})
	if err == nil && !counted {
		err = s.backend.Scan(ctx, plan, func(e *backend.Entry) bool {
			if e.Machine != nil && s.selects(plan, e) {
				for _, visit := range e.Visits {
					counts[visit.State]++
				}
			}
			return true
		})
	}
	if err != nil {
		return nil, cmp.Or(s.usable(ctx), err)
	}
	return counts, nil
}
