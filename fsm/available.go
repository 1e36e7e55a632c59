package fsm

import "github.com/fsmkit/fsmkit/fsm/fsmimpl"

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
func (d *Definition[M, S, E]) Available(m M) []Action { return actionsOf(d.plain, fsmimpl.Box(&m)) }

func actionsOf(d *fsmimpl.Definition, m fsmimpl.AnyMachine) []Action {
	actions := []Action{}
	for action := range d.Actions(m) {
		actions = append(actions, Action(action))
	}
	return actions
}
