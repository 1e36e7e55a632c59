package fsmimpl

import (
	"iter"
	"slices"
)

// An Action is fsm.Action.
type Action struct {
	Event    string
	Enabled  bool
	Reason   string
	Internal bool
}

// Actions yields what fsm.Definition.Available returns.
func (d *Definition) Actions(m AnyMachine) iter.Seq[Action] {
	return func(yield func(Action) bool) {
		leaves := d.Leaves(m)
		for _, event := range d.Events {
			if !d.Offers(leaves, event.Name) {
				continue
			}
			action := Action{Event: event.Name, Enabled: true, Internal: event.Internal}
			if guard := d.guardAgainst(m, leaves, event.Name); guard != nil {
				action.Enabled, action.Reason = false, guard.Reason()
			}
			if !yield(action) {
				return
			}
		}
	}
}

// guardAgainst returns the guard that explains why none of the leaves picks a row for
// an event, or nil if one may.
func (d *Definition) guardAgainst(m AnyMachine, leaves []uint16, event string) (reason *Guard) {
	for _, leaf := range leaves {
		for _, row := range d.Rows(leaf, event) {
			i := slices.IndexFunc(row.Guards, func(guard Guard) bool { return guard.Test != 0 && !d.Holds(m, guard.Test) })
			if i < 0 {
				return nil
			}
			if failed := &row.Guards[i]; reason == nil || reason.Else == "" && failed.Else != "" {
				reason = failed
			}
		}
	}
	return reason
}
