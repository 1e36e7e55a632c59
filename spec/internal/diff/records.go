package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// compareRecords asks whether the bookmarks of the history states still load.
func (c *comparison) compareRecords() {
	for _, a := range c.before.Histories {
		switch b := c.match(a); {
		case !c.writesState(a):
		case b != nil && a.History == b.History:
			c.compareRecord(a, b)
		case (b == nil || !b.IsHistory()) && retires(c.after.Root, a.Field):
			c.reportRetired(stateSubject(a))
		case b != nil:
			c.breakf(stateSubject(a), b.Pos, historyChanged, "%s is no longer of the same depth, so its bookmarks no longer load; %s", place(a), newHistory(a))
		case Rules[c.stateLoss(a, nil).rule] == "":
			c.breakf(stateSubject(a), a.Pos, historyChanged, "%s is retired only in some states, so values in the others no longer load; declare %s in the machine's own data", place(a), retiredForm(a.Field))
		}
	}
	for _, b := range c.after.Histories {
		isStored := func(leaf *model.State) bool { return c.oldLeaves[leaf] != nil || c.filledLeaves[leaf] }
		if !slices.ContainsFunc(c.before.Histories, func(a *model.State) bool { return c.becomes(a, b) }) && slices.ContainsFunc(b.Parent.Leaves(), isStored) {
			c.reportf(b.Pos, recordChanged, "%s is new, so events that left %s replay to a bookmark that the stored value lacks; allow this if such a machine may resume at the default state", place(b), place(b.Parent))
		}
	}
}

func newHistory(a *model.State) string {
	return "keep it, or give it a new name and declare " + retiredForm(a.Field) + " in data"
}

func (c *comparison) compareRecord(a, b *model.State) {
	for _, named := range recordStates(a) {
		fits := func(s *model.State) bool {
			if b.History == model.Deep {
				return s.Inside(b.Parent) || s == b.Parent && s.Parallel
			}
			return slices.Contains(recordStates(b), s) && (named == a.Parent) == (s == b.Parent)
		}
		if c.writesState(named) && (!all(c.states[named], fits) || c.states[named] == nil && Rules[c.stateLoss(named, nil).rule] == "") {
			c.breakf(stateSubject(named), b.Pos, historyChanged, "%s cannot remember %s as it did, so values with that bookmark no longer load; %s", place(b), place(named), newHistory(a))
			return
		}
	}
	recorded := b.Recorded()
	for _, s := range a.Recorded() {
		for _, field := range slices.Concat(s.Fields, s.Retired) {
			match := c.Fields[field]
			if match == nil || !c.writesField(field) || !c.writesState(s) {
				continue
			}
			hasIt := func(state *model.State) bool {
				states := state.Implied()
				if b.History == model.Shallow && !b.Parent.Parallel {
					states = []*model.State{state}
				}
				return declared(slices.DeleteFunc(states, func(s *model.State) bool { return !slices.Contains(recorded, s) }), match.Text) != nil
			}
			if a.History == model.Shallow && !a.Parent.Parallel && !all(c.states[s], hasIt) ||
				a.History == model.Shallow && a.Parent.Parallel && !hasIt(b.Parent) ||
				a.History == model.Deep && !s.Accompanied(c.loadsWhere(hasIt)) {
				c.breakf(fieldSubject(field), b.Pos, historyChanged, "%s no longer remembers field %q with %s, so values with that bookmark no longer load; keep the field there, if only as retired", place(b), match.Text, place(s))
			}
		}
	}
	c.checkRecordedFields(a, b)
}

// recordStates returns those that the bookmark of a history state can have as its state.
func recordStates(history *model.State) []*model.State {
	switch parent := history.Parent; {
	case parent.Parallel:
		return []*model.State{parent}
	case history.History == model.Shallow:
		return parent.Children
	default:
		var states []*model.State
		for _, leaf := range parent.Leaves() {
			states = append(states, leaf.ValueIn(parent))
		}
		return slices.Compact(states)
	}
}

// checkRecordedFields looks for what a replay now remembers, and stored bookmarks lack.
func (c *comparison) checkRecordedFields(a, b *model.State) {
	const harm = "so events that left it replay to another bookmark than is stored; allow this if a machine may resume from a bookmark without it"
	if !c.sameExtent(a.Parent, b.Parent) {
		c.reportf(b.Pos, recordChanged, "%s now remembers other states of %s, %s", place(b), place(b.Parent), harm)
	}
	for _, s := range b.Recorded() {
		for _, field := range s.Fields {
			isLeftOut := func(state *model.State) bool {
				return state.HasField(field.Text) && !slices.Contains(b.Recorded(), state)
			}
			isNewlyRecorded := func(name string) bool {
				return !all(c.declarers[name], func(old *model.State) bool {
					isStillLeftOut := c.states[old] != nil && all(c.states[old], isLeftOut)
					return !old.In(a.Parent) && !a.Parent.Implies(old) || slices.Contains(a.Recorded(), old) || isStillLeftOut
				})
			}
			if !field.Transient && slices.ContainsFunc(c.oldNames[c.after.Field(field.Text)], isNewlyRecorded) {
				c.reportf(field.Pos, recordChanged, "%s now remembers field %q of %s, %s", place(b), field.Text, place(b.Parent), harm)
			}
		}
	}
}
