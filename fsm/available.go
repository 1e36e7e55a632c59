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
// event that has a row in m's state other than an ignore row. Only guards that
// do not read the event are evaluated, so an enabled event can still be
// refused for its arguments, or by an invariant.
func (d *Definition[M, S, E]) Available(m M) []Action {
	actions := []Action{}
	rows := d.steps()[m.State()]
	for _, event := range d.table.Events {
		for _, s := range rows[event.Name] {
			if !s.Ignore {
				action := d.action(m, rows[event.Name])
				action.Internal = event.Internal
				actions = append(actions, action)
				break
			}
		}
	}
	return actions
}

func (d *Definition[M, S, E]) action(m M, steps []leafRow[S]) Action {
	var reason *fsmimpl.Guard
	for _, s := range steps {
		failed := d.failedGuard(m, s.Guards)
		if failed == nil {
			return Action{Event: s.Event, Enabled: true}
		}
		if reason == nil || reason.Else == "" && failed.Else != "" {
			reason = failed
		}
	}
	return Action{Event: steps[0].Event, Reason: reasonOf(*reason)}
}

func (d *Definition[M, S, E]) failedGuard(m M, guards []fsmimpl.Guard) *fsmimpl.Guard {
	for i, guard := range guards {
		if guard.Test != 0 && !d.code.Holds(m, guard.Test) {
			return &guards[i]
		}
	}
	return nil
}
