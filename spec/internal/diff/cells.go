package diff

import (
	"cmp"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A choice is a step, with the leaf and the event that it is for.
type choice struct {
	*model.Step
	cell   *model.Cell
	guards []condition
}

// A fate is what the comparison has made of a step of the new spec.
type fate int

const (
	unclaimed fate = iota
	claimed        // it answers for an old step
	blamed         // and has been reported as breaking it
)

func (c *comparison) mark(b choice, f fate) { c.fates[b.Step] = max(c.fates[b.Step], f) }

// target returns the leaf that the machine is in afterwards.
func (ch choice) target() *model.State { return cmp.Or(ch.To, ch.cell.State) }

func (c *comparison) choices(m *model.Machine, cell *model.Cell) []choice {
	if cell == nil {
		return nil
	}
	all := make([]choice, len(cell.Steps))
	for i, step := range cell.Steps {
		all[i] = choice{step, cell, c.guards(m, cell.Event, step.Row)}
	}
	return all
}

// compareTables asks of each old step whether the new table still does the same
// with whatever that step took, and then lists the new steps left over.
func (c *comparison) compareTables() {
	for _, event := range c.before.Events {
		for _, cell := range event.Cells {
			leaf, heir := c.leaf(cell.State), c.events[event]
			if leaf == nil || heir == nil || leaf.Final && !cell.State.Final {
				continue // reported already
			}
			older, newer := c.choices(c.before, cell), c.choices(c.after, leaf.Cell(heir))
			for i := range older {
				c.follow(older, i, newer)
			}
		}
	}
	for _, event := range c.after.Events {
		for _, b := range event.Cells {
			for _, step := range b.Steps {
				if c.fates[step] == unclaimed {
					c.rowReport(step.Row.Pos, added, b, "this row is new")
				}
			}
		}
	}
	c.flushRows()
}

// follow finds what has become of older[i].
func (c *comparison) follow(older []choice, i int, newer []choice) {
	a := older[i]
	// These are the steps that may be offered what a took.
	open := slices.DeleteFunc(slices.Clone(newer), func(b choice) bool {
		failedEarlier := func(earlier choice) bool { return c.keptIn(earlier.guards, b.guards) }
		return c.exclusive(a.guards, b.guards) || slices.ContainsFunc(older[:i], failedEarlier)
	})
	heir := slices.IndexFunc(open, func(b choice) bool { return c.sameEffect(a, b) && c.keptFrom(a.guards, b.guards) })
	rival := slices.IndexFunc(open, func(b choice) bool { return !c.sameEffect(a, b) })
	switch {
	case heir >= 0:
		c.mark(open[heir], claimed)
		c.compareDetails(a, open[heir])
		if rival >= 0 && rival < heir && !a.Row.Ignore && c.fates[open[rival].Step] != blamed {
			c.mark(open[rival], blamed)
			c.rowReport(open[rival].Row.Pos, rowShadowed, a.cell, "this row may now take what the one at %s took, so histories may replay differently; put it after that row, or give it an event of its own", open[heir].Row.Pos)
		}
	case a.Row.Ignore:
		c.rowReport(a.Row.Pos, removed, a.cell, "this row no longer ignores the event as it did; ignored events are in no history")
	default:
		c.explain(a, slices.DeleteFunc(slices.Clone(newer), func(b choice) bool {
			return slices.ContainsFunc(older, func(other choice) bool { return c.sameEffect(other, b) && c.sameGuards(other, b) })
		}))
	}
}

func (c *comparison) sameGuards(a, b choice) bool {
	return c.keptFrom(a.guards, b.guards) && c.keptIn(a.guards, b.guards)
}

// explain reports a step that has no heir, as an edit to the most similar of
// the steps that the old spec did not have.
func (c *comparison) explain(a choice, edited []choice) {
	// The loss of a target has been reported, and says it all.
	quiet := c.leaf(a.target()) == nil
	likeness := []func(b choice) bool{
		func(b choice) bool { return c.sameEffect(a, b) },
		func(b choice) bool { return c.sameGuards(a, b) },
		func(b choice) bool { return c.sameTarget(a, b) },
	}
	for _, isLike := range likeness {
		if i := slices.IndexFunc(edited, isLike); i >= 0 {
			if c.mark(edited[i], blamed); !quiet {
				c.explainEdit(a, edited[i])
			}
			return
		}
	}
	if !quiet {
		c.rowReport(a.Row.Pos, rowRemoved, a.cell, "this row is gone, so histories that took it no longer replay; keep it, and stop firing the event")
	}
}

func (c *comparison) explainEdit(a, b choice) {
	const mend = "keep the row and add a new event"
	switch {
	case b.Row.Ignore:
		c.rowReport(b.Row.Pos, targetChanged, a.cell, "this row now ignores the event, so histories that took it replay to another value; %s", mend)
	case !c.sameTarget(a, b):
		c.rowReport(b.Row.Pos, targetChanged, a.cell, "this row now %s, where it %s, so histories that took it replay to another state; %s", lands(b, "leads to", "stays"), lands(a, "led to", "stayed"), mend)
	case !c.sameEffect(a, b):
		field, at := c.differingField(a, b)
		c.rowReport(at, setChanged, a.cell, "this row leaves another value in field %q, so histories that took it replay to other data than is stored; take the value from a new optional argument, or %s", field.Text, mend)
	}
	if !c.keptFrom(a.guards, b.guards) {
		c.rowReport(b.Row.Guards[0].If.Pos, guardChanged, a.cell, "this row has a condition that it did not have, so histories that took it may be refused or replay differently; test the condition in Go before firing, or %s", mend)
	}
}

func lands(ch choice, moves, stays string) string {
	if ch.To == nil {
		return stays
	}
	return moves + " " + place(ch.To)
}

// compareDetails reports what differs between a step and its heir. None of it
// shows in a value.
func (c *comparison) compareDetails(a, b choice) {
	switch {
	case !c.keptIn(a.guards, b.guards):
		c.rowReport(b.Row.Pos, rowChanged, a.cell, "this row has fewer conditions")
	case !slices.Equal(reasons(a.Row), reasons(b.Row)):
		c.rowReport(b.Row.Pos, rowChanged, a.cell, "this row gives other reasons for a refusal")
	}
	if !c.samePath(a.Exited, b.Exited) || !c.samePath(a.Entered, b.Entered) {
		c.rowReport(b.Row.Pos, rowChanged, a.cell, "this row leaves and enters other states on its way, which matters to hooks and timeouts")
	}
}

// samePath compares the states on two paths that both specs have.
func (c *comparison) samePath(older, newer []*model.State) bool {
	older = slices.DeleteFunc(slices.Clone(older), func(a *model.State) bool { return c.states[a] == nil })
	newer = slices.DeleteFunc(slices.Clone(newer), func(b *model.State) bool { return c.freshStates[b] })
	return slices.EqualFunc(older, newer, func(a, b *model.State) bool { return c.states[a] == b })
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
