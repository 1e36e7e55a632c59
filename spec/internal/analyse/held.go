package analyse

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

func defers(route *model.Route) bool { return route.Row.Defer }

// mayTake reports whether a leaf has a row for the event that does not hold it.
func mayTake(leaf *model.State, event *model.Event) bool {
	cell := leaf.Cell(event)
	return cell != nil && slices.ContainsFunc(cell.Routes, func(route *model.Route) bool { return !defers(route) })
}

// rowsBehindDefers warns of a row whose event another region is sure to hold, wherever the
// row applies. A defer row on a parallel state, or on any, does that to the rows inside.
func rowsBehindDefers(p *pass) {
	if p.m.Deferred == nil || !p.m.HasRegions() {
		return
	}
	for _, event := range p.m.Events {
		if !slices.ContainsFunc(event.Cells, func(cell *model.Cell) bool { return slices.ContainsFunc(cell.Routes, defers) }) {
			continue
		}
		var holder *model.Row
		alwaysHolds := func(leaf *model.State) bool {
			cell := leaf.Cell(event)
			if cell == nil || cell.Refusable() || mayTake(leaf, event) {
				return false
			}
			holder = cell.Routes[len(cell.Routes)-1].Row
			return true
		}
		// heldBy has the row that holds the event in a row's place, or nil once that may be taken.
		heldBy := map[*model.Row]*model.Row{}
		for _, cell := range event.Cells {
			p.graphs.work -= len(p.m.States)
			if p.graphs.work < 0 {
				return
			}
			held := cell.State.Accompanied(alwaysHolds)
			for _, route := range cell.Routes {
				if !held || defers(route) || route.Source.Allows(source.AlwaysHeld) {
					heldBy[route.Row] = nil
				} else if _, seen := heldBy[route.Row]; !seen {
					heldBy[route.Row] = holder
				}
			}
		}
		for row, by := range heldBy {
			if by != nil {
				p.Warnf(row.Pos, source.AlwaysHeld, "this row never takes %q: another region holds it by the row at %s, and then no region takes it; in that row, name only the states in which it comes too early", event.Text, by.Pos)
			}
		}
	}
}

// eventsNeverTaken warns of a defer row after which no state takes the event, so that it
// stays in the queue for good.
func eventsNeverTaken(p *pass) {
	g := p.graphs.whole
	if p.m.Deferred == nil || g == nil {
		return
	}
	size := len(g.nodes)
	for _, n := range g.nodes {
		size += len(n.out)
	}
	for _, event := range p.m.Events {
		var canTake []bool
		// takenLater says of each row that holds the event whether some state can take it afterwards.
		takenLater := map[*model.Row]bool{}
		for _, cell := range event.Cells {
			for _, route := range cell.Routes {
				if !defers(route) {
					continue
				}
				if canTake == nil {
					p.graphs.work -= size
					if p.graphs.work < 0 {
						return
					}
					// Held events are offered only once the automatic rows have come to rest.
					canTake = g.leadingTo(func(n *node) bool {
						return !n.restless && slices.ContainsFunc(n.leaves, func(leaf *model.State) bool { return mayTake(leaf, event) })
					})
				}
				takenLater[route.Row] = takenLater[route.Row] || route.Source.Allows(source.AlwaysHeld) ||
					slices.ContainsFunc(g.withLeaf[cell.State], func(n *node) bool { return canTake[n.id] })
			}
		}
		for row, taken := range takenLater {
			if !taken {
				p.Warnf(row.Pos, source.AlwaysHeld, "this row holds %q for ever, since the machine then rests in no state that takes it; add a row that does, or write ignore: true to discard it", event.Text)
			}
		}
	}
}
