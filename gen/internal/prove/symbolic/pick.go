package symbolic

import (
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A pick is a route, and the condition that a step takes it.
type pick struct {
	*model.Route
	when *smt.Term
}

// A routeKey is equal for the routes of different leaves that are the same row through the same state.
type routeKey struct {
	row    *model.Row
	source *model.State
}

// scopeOf returns what a route's expressions read.
func scopeOf(in scope, route *model.Route) scope {
	in.allowsOverflow = slices.Contains(in.event.Allow, source.Overflow) || route.Source.Allows(source.Overflow)
	return in
}

// pick has each active leaf pick the first of its routes whose guards hold. It returns those
// that can be picked, in the order in which they win conflicts.
func (s *System) pick(in scope, r *risks) (picks []pick) {
	// waiting has the condition that a leaf is active, and has not picked yet.
	waiting := map[*model.State]*smt.Term{}
	leavesOf := map[routeKey][]*model.State{}
	var routes []*model.Route
	for _, cell := range in.event.Cells {
		waiting[cell.State] = s.isActive(in.machine, cell.State)
		if waiting[cell.State].IsFalse() {
			continue
		}
		for _, route := range cell.Routes {
			key := routeKey{route.Row, route.Source}
			if leavesOf[key] == nil {
				routes = append(routes, route)
			}
			leavesOf[key] = append(leavesOf[key], cell.State)
		}
	}
	for _, route := range model.MergeRoutes(routes) {
		leaves := leavesOf[routeKey{route.Row, route.Source}]
		tries := make([]*smt.Term, len(leaves))
		for i, leaf := range leaves {
			tries[i] = waiting[leaf]
		}
		tried := s.Or(tries...)
		holds := s.guardsHold(scopeOf(in, route), route, tried, r)
		for _, leaf := range leaves {
			waiting[leaf] = s.And(waiting[leaf], s.Not(holds))
		}
		if picked := s.And(tried, holds); !picked.IsFalse() {
			picks = append(picks, pick{route, picked})
		}
	}
	return picks
}

// guardsHold evaluates those of a route in order, up to the first that fails.
func (s *System) guardsHold(in scope, route *model.Route, tried *smt.Term, r *risks) *smt.Term {
	holds := s.True
	if route.Row.Done {
		holds = s.isDone(in.machine, route.Source)
	}
	for _, guard := range route.Row.Guards {
		holds = s.And(holds, s.guardHolds(in, guard, s.And(tried, holds), r))
	}
	return holds
}

func (s *System) guardHolds(in scope, guard model.Guard, reached *smt.Term, r *risks) *smt.Term {
	switch {
	case reached.IsFalse():
		return s.False
	case guard.If != nil:
		return s.holds(guard.If, in, reached, r)
	case guard.Not:
		return s.Not(s.isActive(in.machine, guard.State))
	default:
		return s.isActive(in.machine, guard.State)
	}
}

// takenOf narrows picks to where they are taken. If one holds the event, no other is. Of two
// that would leave the same state, only the earlier is.
func (s *System) takenOf(picks []pick) (taken []pick) {
	if !s.hasRegions {
		return picks
	}
	holds := s.anyOf(picks, func(p pick) bool { return p.Row.Defer })
	// earlier has one of the picks so far for each Within, with the condition that any of those is taken.
	var earlier []pick
	for _, p := range picks {
		if !p.Row.Defer {
			p.when = s.And(p.when, s.Not(holds), s.Not(s.anyOf(earlier, func(other pick) bool { return p.Conflicts(other.Route) })))
		}
		taken = append(taken, p)
		if i := slices.IndexFunc(earlier, func(other pick) bool { return other.Within == p.Within }); i >= 0 {
			earlier[i].when = s.Or(earlier[i].when, p.when)
		} else {
			earlier = append(earlier, p)
		}
	}
	return taken
}

// anyOf returns the condition that one of the picks which pass a test is taken.
func (s *System) anyOf(picks []pick, test func(pick) bool) *smt.Term {
	var conditions []*smt.Term
	for _, p := range picks {
		if test(p) {
			conditions = append(conditions, p.when)
		}
	}
	return s.Or(conditions...)
}
