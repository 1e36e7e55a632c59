package fsm

import (
	"fmt"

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

// Format prints a as a plain struct. Like the JSON form it leaves Internal out unless that
// is set, so a spec without internal events prints as it did in the first release.
func (a Action) Format(f fmt.State, verb rune) {
	type plain Action
	if a.Internal {
		fmt.Fprintf(f, fmt.FormatString(f, verb), plain(a))
		return
	}
	fmt.Fprintf(f, fmt.FormatString(f, verb), struct {
		Event   string
		Enabled bool
		Reason  string
	}{a.Event, a.Enabled, a.Reason})
}

// Available returns the buttons to show for m: in the order of the spec, each
// event that has a row other than an ignore row in one of m's active states. Only
// guards that do not read the event are evaluated, so an enabled event can still be
// refused for its arguments, by an invariant, or because too many events are held.
func (d *Definition[M, S, E]) Available(m M) []Action {
	actions := []Action{}
	index, leaves := d.index(), d.Active(m)
	for _, event := range d.table.Events {
		if index.offers(leaves, event.Name) {
			action := Action{Event: event.Name, Enabled: true, Internal: event.Internal}
			if reason := d.reasonAgainst(m, leaves, event.Name); reason != nil {
				action.Enabled, action.Reason = false, reasonOf(*reason)
			}
			actions = append(actions, action)
		}
	}
	return actions
}

// reasonAgainst returns the guard that explains why none of the leaves picks a row for
// an event, or nil if one may.
func (d *Definition[M, S, E]) reasonAgainst(m M, leaves []S, event string) (reason *fsmimpl.Guard) {
	for _, leaf := range leaves {
		for _, row := range d.index().rows(leaf, event) {
			failed := d.failedGuard(m, row.Guards)
			if failed == nil {
				return nil
			}
			if reason == nil || reason.Else == "" && failed.Else != "" {
				reason = failed
			}
		}
	}
	return reason
}

func (d *Definition[M, S, E]) failedGuard(m M, guards []fsmimpl.Guard) *fsmimpl.Guard {
	for i, guard := range guards {
		if guard.Test != 0 && !d.code.Holds(m, guard.Test) {
			return &guards[i]
		}
	}
	return nil
}
