package engine

import (
	"cmp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// Query is store.Query.
type Query[S fsm.State] struct {
	Namespace     string
	AllNamespaces bool
	States        []S
	Cursor        string
	Limit         int
	Where         []fsm.Match
	UpdatedBefore time.Time
	Newest        bool
}

// A Plan is what a Query comes to.
type Plan[S fsm.State] struct {
	Query[S]
	Page request.Page
	// Within holds each state that is selected, by name or through a parent, once.
	Within []S
	// InRegion means that a machine's State does not tell whether it is selected.
	InRegion bool
	// Before is UpdatedBefore, or Never.
	Before Micros
}

// Plan checks q against the spec.
func (g *Engine[M, S, E]) Plan(q Query[S]) (*Plan[S], error) {
	if q.AllNamespaces && q.Namespace != "" {
		return nil, request.Invalid("the query has both AllNamespaces and the namespace %.100q", q.Namespace)
	}
	page, err := request.NewPage(q.Cursor, q.Limit, q.Newest)
	err = cmp.Or(err, request.CheckText("namespace", q.Namespace, request.MaxKeyLength))
	for _, match := range q.Where {
		err = cmp.Or(err, g.checkMatch(match))
	}
	if err != nil {
		return nil, err
	}
	p := &Plan[S]{Query: q, Page: page, Before: Never}
	if !q.UpdatedBefore.IsZero() {
		p.Before = Ceil(q.UpdatedBefore)
	}
	table := g.Def.Table()
	all := table.AllStates()
	for _, s := range q.States {
		if !slices.Contains(all, s) {
			return nil, table.BadState(uint16(s))
		}
		for above := table.States[s].Parent; above != 0; above = table.States[above].Parent {
			p.InRegion = p.InRegion || table.States[above].Parallel
		}
	}
	p.Within = slices.DeleteFunc(all, func(s S) bool {
		return len(q.States) > 0 && !slices.ContainsFunc(q.States, func(wanted S) bool { return table.In(s, wanted) })
	})
	return p, nil
}

func (g *Engine[M, S, E]) checkMatch(match fsm.Match) error {
	machine, field, value := fsmimpl.MatchParts(match)
	switch {
	case machine != g.Def.Name() || g.Index(field) == nil:
		return request.Invalid("the query has a match that is not for an indexed field of %s", g.Def.Name())
	case g.Encoded && !utf8.ValidString(value):
		return request.Invalid("the value to match for %s is not UTF-8, as all that is stored is", field)
	}
	return nil
}

// Index returns the index on the field of that name, or nil.
func (g *Engine[M, S, E]) Index(field string) *fsmimpl.Index {
	for i, index := range g.Def.Table().Indexes {
		if index.Name == field {
			return &g.Def.Table().Indexes[i]
		}
	}
	return nil
}

// Selects reports whether m is in the states that p asks for, and meets its matches.
func (g *Engine[M, S, E]) Selects(p *Plan[S], m M) bool {
	if len(p.States) > 0 && !slices.ContainsFunc(p.States, m.In) {
		return false
	}
	if len(p.Where) == 0 {
		return true
	}
	met := g.Def.Matches(m)
	return !slices.ContainsFunc(p.Where, func(match fsm.Match) bool { return !slices.Contains(met, match) })
}

// Tally adds n machines whose active leaves are as given to the count of each state
// that they are in.
func (g *Engine[M, S, E]) Tally(counts map[S]int, leaves []S, n int) {
	table := g.Def.Table()
	for i, leaf := range leaves {
		// Up to the first state that an earlier leaf has been counted in.
		for s := leaf; s != 0 && !slices.ContainsFunc(leaves[:i], func(earlier S) bool { return table.In(earlier, s) }); s = table.States[s].Parent {
			counts[s] += n
		}
	}
}
