package fsm

import (
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// An Action is an event that a machine's state has a row for.
type Action struct {
	// Event is the event's name.
	Event string `json:"event"`
	// Enabled is false if the guards refuse the event whatever its arguments.
	Enabled bool `json:"enabled"`
	// Reason says why the event is not enabled.
	Reason string `json:"reason,omitempty"`
	// Internal marks an event that the spec declares internal, such as a timeout's
	// or a webhook's. Do not show it as a button.
	Internal bool `json:"internal,omitzero"`
}

// Available returns the buttons to show for m: in the order of the spec, each
// event that has a row other than an ignore row in one of m's active states. Only
// guards that do not read the event are evaluated, so an enabled event can still be
// refused for its arguments, by an invariant, or because too many events are held.
func (d *Definition[M, S, E]) Available(m M) []Action { return ActionsOf(d.plain, fsmimpl.Box(&m)) }

// ActionsOf is [Definition.Available] for fsmkit's own packages.
func ActionsOf(d *fsmimpl.Definition, m fsmimpl.AnyMachine) []Action {
	actions := []Action{}
	leaves := d.Leaves(m)
	for _, event := range d.Events {
		if !d.Offers(leaves, event.Name) {
			continue
		}
		action := Action{Event: event.Name, Enabled: true, Internal: event.Internal}
		if guard := guardAgainst(d, m, leaves, event.Name); guard != nil {
			action.Enabled, action.Reason = false, guard.Reason()
		}
		actions = append(actions, action)
	}
	return actions
}

// guardAgainst returns the guard that explains why none of the leaves picks a row for
// an event, or nil if one may.
func guardAgainst(d *fsmimpl.Definition, m fsmimpl.AnyMachine, leaves []uint16, event string) (reason *fsmimpl.Guard) {
	for _, leaf := range leaves {
		for _, row := range d.Rows(leaf, event) {
			i := slices.IndexFunc(row.Guards, func(guard fsmimpl.Guard) bool { return guard.Test != 0 && !d.Holds(m, guard.Test) })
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
