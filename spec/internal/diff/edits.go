package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// explain reports a route that has no match, as an edit to the most similar of
// the routes that the old spec did not have.
func (c *comparison) explain(a placedRoute, edited []placedRoute) {
	// The loss of a target has been reported, and says it all.
	quiet := !c.allLoad(a.ends())
	likeness := []func(b placedRoute) bool{
		func(b placedRoute) bool { return c.sameEffect(a, b) },
		func(b placedRoute) bool { return c.sameGuards(a, b) },
		func(b placedRoute) bool { return c.sameTarget(a, b) },
	}
	for _, isLike := range likeness {
		if i := slices.IndexFunc(edited, isLike); i >= 0 {
			c.raise(edited[i], reported)
			if !quiet {
				c.explainEdit(a, edited[i])
			}
			return
		}
	}
	if !quiet {
		c.rowReport(a.Row.Pos, rowRemoved, a.cell, "this row is gone, so histories that took it no longer replay; keep it, and stop firing the event")
	}
}

func (c *comparison) explainEdit(a, b placedRoute) {
	const mend = "keep the row and add a new event"
	switch {
	case b.Row.Ignore:
		c.rowReport(b.Row.Pos, targetChanged, a.cell, "this row now ignores the event, so histories that took it replay to another value; %s", mend)
	case a.Row.Defer != b.Row.Defer:
		c.rowReport(b.Row.Pos, targetChanged, a.cell, "this row %s holds the event, so histories that took it replay to another value; %s", now(b.Row.Defer), mend)
	case !c.sameTarget(a, b) && lands(a, "", "") == lands(b, "", ""):
		c.rowReport(b.Row.Pos, targetChanged, a.cell, "this row now ends in other states by a history state's default, or ranks differently against the rows of other regions, so histories that took it may replay to another state; %s", mend)
	case !c.sameTarget(a, b):
		c.rowReport(b.Row.Pos, targetChanged, a.cell, "this row now %s, where it %s, so histories that took it replay to another state; %s", lands(b, "leads to", "stays"), lands(a, "led to", "stayed"), mend)
	case !c.sameEffect(a, b):
		field, at := c.differingField(a, b)
		c.rowReport(at, setChanged, a.cell, "this row leaves another value in field %q, so histories that took it replay to other data than is stored; take the value from a new optional argument, or %s", field.Text, mend)
	}
	if !c.OldImplyNew(a.guards, b.guards) {
		at := b.Row.Pos // it may have only done
		if len(b.Row.Guards) > 0 {
			at = b.Row.Guards[0].Pos
		}
		c.rowReport(at, guardChanged, a.cell, "this row has a condition that it did not have, so histories that took it may be refused or replay differently; test the condition in Go before firing, or %s", mend)
	}
}

// lands says where a route ends, with one of two verbs.
func lands(s placedRoute, moves, stays string) string {
	if s.To == nil {
		return stays
	}
	return moves + " " + listStates(append(leavesAmong(s.Entered), s.Resumed...))
}

// comparePaths reports what does not show in a value.
func (c *comparison) comparePaths(a, b placedRoute) {
	if !c.samePath(a.Exited, b.Exited) || !c.samePath(a.Entered, b.Entered) {
		c.rowReport(b.Row.Pos, rowChanged, a.cell, "this row leaves and enters other states on its way, which matters to hooks and timeouts")
	}
}

// samePath compares the states on two paths that both specs have.
func (c *comparison) samePath(older, newer []*model.State) bool {
	older = slices.DeleteFunc(slices.Clone(older), func(a *model.State) bool { return c.states[a] == nil })
	newer = slices.DeleteFunc(slices.Clone(newer), func(b *model.State) bool { return c.addedStates[b] })
	return slices.EqualFunc(older, newer, c.becomes)
}

func reasons(row *model.Row) []string {
	var all []string
	for _, guard := range row.Guards {
		if guard.Else != "" {
			all = append(all, guard.Else)
		}
	}
	return all
}
