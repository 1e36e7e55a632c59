package analyse

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A truth is what a node tells about a condition. They are ordered so that min is "and".
type truth int

const (
	no truth = iota
	maybe
	yes
)

// addEdges adds every step that can be taken from n.
func (x *explorer) addEdges(n *node) {
	cells := x.cellsOf(n.leaves[0])
	if len(n.leaves) > 1 {
		cells = x.merge(n.leaves, x.cellsOf)
	}
	if last := len(cells) - 1; last >= 0 && cells[last].Event == x.of.m.Auto {
		n.restless = slices.ContainsFunc(cells[last].Routes, func(route *model.Route) bool { return x.holds(n, route) == yes })
		if n.restless {
			cells = cells[last:]
		}
	}
	for _, cell := range cells {
		x.pick(n, cell.Event, cell.Routes, n.leaves, nil)
	}
}

// pick goes through the routes that are left, for the leaves that have yet to pick one,
// and adds an edge for each set that can be taken. For an uncertain event, that is
// every set without a conflict.
func (x *explorer) pick(n *node, event *model.Event, routes []*model.Route, waiting []*model.State, taken []*model.Route) {
	uncertain := x.uncertain[event]
	for i, route := range routes {
		x.work -= len(waiting)
		if x.work < 0 || len(waiting) == 0 {
			break
		}
		covers := func(leaf *model.State) bool { return leaf.In(route.Source) || route.Source.In(leaf) }
		holds, moves := x.holds(n, route), route.To != nil && !slices.ContainsFunc(taken, route.Conflicts)
		if holds == no || !slices.ContainsFunc(waiting, covers) || uncertain && !moves {
			continue
		}
		stillWaiting, nowTaken := waiting, taken
		if !uncertain {
			stillWaiting = slices.DeleteFunc(slices.Clone(waiting), covers)
		}
		if moves {
			nowTaken = append(slices.Clip(taken), route)
		}
		// An event that is held moves nothing. Whenever it is offered again, it could as well be fired.
		if !route.Row.Defer {
			x.pick(n, event, routes[i+1:], stillWaiting, nowTaken)
		}
		if holds == yes && !uncertain {
			return
		}
	}
	if len(taken) > 0 && x.work >= 0 {
		x.addEdge(n, event, taken)
	}
}

// holds tells whether the source of a route is active at n, and its conditions hold.
func (x *explorer) holds(n *node, route *model.Route) truth {
	all := x.isActive(n, route.Source)
	if route.Row.Done {
		all = min(all, x.isDone(n, route.Source))
	}
	for _, guard := range route.Row.Guards {
		switch {
		case guard.If != nil:
			all = min(all, maybe)
		case guard.Not:
			all = min(all, yes-x.isActive(n, guard.State))
		default:
			all = min(all, x.isActive(n, guard.State))
		}
	}
	return all
}

func (x *explorer) isActive(n *node, s *model.State) truth {
	switch {
	case n.in(s):
		return yes
	case x.partial && slices.ContainsFunc(n.leaves, s.Inside):
		return maybe
	default:
		return no
	}
}

func (x *explorer) isDone(n *node, s *model.State) truth {
	allRegions, anyFinal := yes, no
	for _, child := range s.Children {
		if s.Parallel && allRegions != no {
			allRegions = min(allRegions, x.isDone(n, child))
		} else if child.Final {
			anyFinal = max(anyFinal, x.isActive(n, child))
		}
	}
	if s.Parallel {
		return allRegions
	}
	return anyFinal
}

// cellsOf returns the cells of a leaf. Those of a region that is left out have the routes
// of all its leaves, less those of the hidden states that change nothing outside it.
func (x *explorer) cellsOf(s *model.State) []*model.Cell {
	if s.IsLeaf() {
		return s.Cells
	}
	if _, known := x.cells[s]; !known {
		cells := x.merge(s.Leaves(), x.cellsOf)
		for _, cell := range cells {
			cell.Routes = slices.DeleteFunc(cell.Routes, func(route *model.Route) bool {
				return route.Source.Inside(s) && (route.To == nil || route.Within.In(s))
			})
		}
		x.cells[s] = slices.DeleteFunc(cells, func(cell *model.Cell) bool { return len(cell.Routes) == 0 })
	}
	return x.cells[s]
}

// merge returns new cells that have the routes of several leaves, in event order.
func (x *explorer) merge(leaves []*model.State, cellsOf func(*model.State) []*model.Cell) []*model.Cell {
	var all, merged []*model.Cell
	for _, leaf := range leaves {
		all = append(all, cellsOf(leaf)...)
	}
	slices.SortStableFunc(all, func(a, b *model.Cell) int { return a.Event.Index - b.Event.Index })
	for i, cell := range all {
		x.work -= len(cell.Routes)
		if i == 0 || cell.Event != all[i-1].Event {
			merged = append(merged, &model.Cell{Event: cell.Event})
		}
		last := merged[len(merged)-1]
		last.Routes = append(last.Routes, cell.Routes...)
	}
	for _, cell := range merged {
		cell.Routes = model.MergeRoutes(cell.Routes)
	}
	return merged
}

// findUncertain finds the events that a hidden state has a row for, and on which
// regions affect each other: a row holds the event, covers regions or leaves them.
func (x *explorer) findUncertain() {
	if !x.partial {
		return
	}
	hasRegions := map[*model.State]bool{}
	for _, s := range slices.Backward(x.of.m.States) {
		if s.Parallel || hasRegions[s] {
			hasRegions[s], hasRegions[s.Parent] = true, true
		}
	}
	hidden, shared := map[*model.Event]bool{}, map[*model.Event]bool{}
	x.uncertain = map[*model.Event]bool{}
	for cell, route := range routes(x.of.m) {
		x.work--
		event := cell.Event
		hidden[event] = hidden[event] || x.hides(route.Source)
		shared[event] = shared[event] || route.Row.Defer || hasRegions[route.Source] || hasRegions[route.Within]
		x.uncertain[event] = hidden[event] && shared[event]
	}
}
