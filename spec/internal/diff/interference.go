package diff

import (
	"fmt"
	"iter"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// In a flat machine, what a leaf refused or ignored is in no history, so a row that takes it
// is harmless. This file has the exceptions that a statechart makes.

// alsoTaken says why a history may have an event that the leaf of an old cell did not take, or is empty.
func (c *comparison) alsoTaken(cell *model.Cell) string {
	switch {
	case isAuto(cell.Event):
		return "it is taken within the moves that histories have"
	case c.held[cell.Event]:
		return "the event may have been held"
	}
	ignores := slices.ContainsFunc(cell.Routes, func(r *model.Route) bool { return r.Row.Ignore })
	for leaf, route := range routesBeside(cell) {
		if !route.Row.Ignore && (ignores || !cell.State.In(route.Source)) {
			return fmt.Sprintf("%s takes the event too", place(leaf))
		}
	}
	return ""
}

// routesBeside yields the routes for a cell's event in the other regions, each with its leaf.
func routesBeside(cell *model.Cell) iter.Seq2[*model.State, *model.Route] {
	return func(yield func(*model.State, *model.Route) bool) {
		if cell.State.Region().IsRoot() {
			return
		}
		for _, other := range cell.Event.Cells {
			if model.Apart(cell.State, other.State) && slices.ContainsFunc(other.Routes, func(r *model.Route) bool { return !yield(other.State, r) }) {
				return
			}
		}
	}
}

// interferes reports whether it matters to histories that b takes what no old route did.
func (p *cellPair) interferes(b placedRoute) bool {
	leftNothing := len(p.older) > 0 && !p.cell.Refusable() && all(p.older, func(a placedRoute) bool { return !a.Row.Ignore })
	return !leftNothing && (!b.Row.Ignore || p.held[p.cell.Event]) && p.alsoTaken(p.cell) != ""
}

func (p *cellPair) reportInterference(at source.Pos, change string) {
	p.rowReport(at, rowInterferes, p.cell, "%s, and %s, so histories may replay differently; use a new event, or allow this if no history has that case", change, p.alsoTaken(p.cell))
}

// addsTo reports whether a leaf's picking a route can make a difference, beside what the
// leaves of the other regions pick. It makes none if each of those picks it too, or one that beats it.
func addsTo(cell *model.Cell, route *model.Route) bool {
	shared := false
	for leaf, other := range routesBeside(cell) {
		shared = shared || leaf.In(route.Source) && other.Row == route.Row
		if !cell.State.In(other.Source) && (route.Row.Defer || !route.Conflicts(other) || !other.Source.Inside(route.Source)) {
			return true
		}
	}
	// Without that, each of those leaves may have a row that cannot fail.
	return !shared && route.Source.In(cell.State.Region())
}

// checkFilled looks at a leaf that stored machines are given on loading, and were not in before.
func (c *comparison) checkFilled(event *model.Event, cell *model.Cell) {
	for _, b := range c.routesOf(c.after, cell) {
		if (!b.Row.Ignore || c.held[event]) && addsTo(cell, b.Route) {
			c.raise(b, reported)
			c.rowReport(b.Row.Pos, rowInterferes, cell, "this row acts in a region that stored machines were without, so histories may replay differently; use a new event for it")
		}
	}
}

// checkDropped looks at a leaf that stored machines are loaded without.
func (c *comparison) checkDropped(cell *model.Cell) {
	for _, a := range cell.Routes {
		if (!a.Row.Ignore || c.held[cell.Event]) && addsTo(cell, a) {
			c.rowReport(a.Row.Pos, rowRemoved, cell, "this row is gone with its region, so histories that took it no longer replay; keep the region, and stop firing the event")
		}
	}
}

// leavesRegion reports whether a route can conflict with every route of another region.
func leavesRegion(leaf *model.State, r *model.Route) bool {
	return r.Within != nil && !r.Within.In(leaf.Region())
}

// sameRank reports whether two routes win and lose alike against those of other regions.
func (c *comparison) sameRank(a, b placedRoute) bool {
	wide := leavesRegion(a.cell.State, a.Route)
	return a.cell.State.Region().IsRoot() ||
		(a.To == nil) == (b.To == nil) && wide == leavesRegion(b.cell.State, b.Route) && (!wide || c.becomes(a.Source, b.Source))
}

// checkRegionOrder looks for regions that have changed places. Of two rows that conflict, the earlier region's wins.
func (c *comparison) checkRegionOrder() {
	for _, a := range c.before.States {
		var regions []*model.State
		for _, region := range a.Children {
			if a.Parallel && c.keepsRegion(region) {
				regions = append(regions, c.match(region))
			}
		}
		if slices.IsSortedFunc(regions, model.FileOrder) {
			continue
		}
		for _, leaf := range a.Leaves() {
			for _, cell := range leaf.Cells {
				for _, route := range cell.Routes {
					if route.Source.Inside(a) && route.Within != nil && a.Inside(route.Within) && c.alsoTaken(cell) != "" {
						c.reportf(regions[0].Pos, rowShadowed, "the regions of %s are in another order, which decides between the row at %s and those of other regions, so histories may replay differently; keep the order", place(a), route.Row.Pos)
					}
				}
			}
		}
	}
}
