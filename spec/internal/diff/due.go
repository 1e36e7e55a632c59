package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A machine is stored only once no automatic row holds, and no row takes an event that it holds.
// After an edit one may, and the machine then waits for its next event or for an Upgrade.

// checkDue reports the new routes of a cell that may be due in a machine that rested under the old ones.
func (p *cellPair) checkDue() {
	if slices.ContainsFunc(p.cell.Routes, defers) {
		isAsBefore := func(a, b placedRoute) bool {
			return a.Row.Defer == b.Row.Defer && p.sameGuards(a, b) && p.readsAsBefore(a)
		}
		if !slices.EqualFunc(p.older, p.newer, isAsBefore) {
			p.reportReleased(p.cell)
		}
		return
	}
	if !p.needsNoFiring(p.cell.Event) || len(p.older) > 0 && !p.cell.Refusable() {
		return
	}
	// Every old route has failed, and so does a new one that has all the conditions of any.
	for j, b := range p.newer {
		isUnchanged := p.oldIndex[j] >= 0 && p.readsAsBefore(p.older[p.oldIndex[j]])
		failsToo := func(a placedRoute) bool { return p.NewImplyOld(a.guards, b.guards) && p.readsAsBefore(a) }
		if !isUnchanged && !slices.ContainsFunc(p.older, failsToo) {
			p.reportDue(b.Route, p.cell)
		}
	}
}

// checkDueInFilled is checkDue for a leaf of a region that stored machines were without. The rows
// from outside that region are judged in the leaves that they had.
func (c *comparison) checkDueInFilled(event *model.Event, cell *model.Cell) {
	for _, route := range cell.Routes {
		isNew := slices.ContainsFunc(slices.Collect(route.Source.Lineage()), func(s *model.State) bool { return c.filledRegions[s] })
		if c.needsNoFiring(event) && isNew {
			c.reportDue(route, cell)
		}
	}
}

func defers(r *model.Route) bool { return r.Row.Defer }

// needsNoFiring reports whether an old event is that of the automatic rows, or may be held.
func (c *comparison) needsNoFiring(event *model.Event) bool { return isAuto(event) || c.held[event] }

// readsAsBefore reports whether the fields in the guards of an old route load with the values that they had.
func (c *comparison) readsAsBefore(a placedRoute) bool {
	keepsValue := func(read goexpr.Selector) bool {
		old := c.before.Field(read.Name)
		match := c.Fields[old]
		return match == nil || match.Transient == old.Transient && (!old.OmitZero || !c.isBackfilled(match))
	}
	return all(a.Row.Guards, func(g model.Guard) bool { return g.If == nil || all(g.If.Reads(goexpr.Data), keepsValue) })
}

func (c *comparison) isBackfilled(field *model.Field) bool {
	return slices.ContainsFunc(c.backfilled, func(b *model.Field) bool { return b.Text == field.Text })
}

func (c *comparison) reportDue(b *model.Route, cell *model.Cell) {
	switch {
	case isAuto(cell.Event):
		c.rowReport(b.Row.Pos, rowDue, cell, "this row may now hold for machines that are stored; call the store's Upgrade method, which takes it")
	case !b.Row.Defer:
		c.rowReport(b.Row.Pos, rowDue, cell, "this row may now take an event that stored machines hold; %s", offerAgain)
	}
}

const offerAgain = "call the store's Upgrade method, which offers it again"

// reportReleased is for an old cell that has changed or is gone.
func (c *comparison) reportReleased(cell *model.Cell) {
	if i := slices.IndexFunc(cell.Routes, defers); i >= 0 {
		c.rowReport(cell.Routes[i].Row.Pos, rowDue, cell, "stored machines may hold the event where this row no longer would; %s", offerAgain)
	}
}
