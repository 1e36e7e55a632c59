package inspect

import (
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A Snapshot is a machine at rest.
type Snapshot struct {
	Version uint64
	Final   bool
	// Leaves names the innermost active states, and Active has the numbers of them all.
	Leaves  []string
	Active  []int
	Data    []Value
	Held    []Event
	Waits   []Wait
	Choices []Choice
	// Problem says why a part is missing.
	Problem error `json:"-"`
}

// A Deadline is a running clock. State is empty for the machine's own.
type Deadline struct {
	State, Event string
	At           time.Time
}

// A Choice is an event that the machine's state has a row for.
type Choice struct {
	Event             string
	Enabled, Internal bool
	// Ignored means that all its rows ignore it.
	Ignored bool
	// Reason says why it is not enabled.
	Reason string
	Panic  *Panic
	Inputs []Input
}

// heldField is the field of the held events, in a spec that defers any.
const heldField = "deferred"

// Snapshot describes m. It goes on past data that does not encode and a guard that panics,
// since such a machine is one that somebody needs to see.
func (in *Inspector) Snapshot(m Machine, clocks []fsmimpl.Clock) (s Snapshot) {
	s = Snapshot{Version: m.Version(), Final: m.IsFinal(), Leaves: in.Leaves(m), Active: in.active(m)}
	var saved Saved
	saved, s.Problem = Save(m)
	if in.def.Defers() {
		s.Held = in.held(saved.Data[heldField])
		delete(saved.Data, heldField)
	}
	// The states already tell of a region's field.
	s.Data = in.hidden.values(slices.DeleteFunc(slices.Clone(in.fields), in.holdsState), saved.Data, longValue)
	guards := carefulMachines{in.def.Machines, map[int]error{}}
	s.Choices, s.Waits = in.choices(m, guards), in.waits(m, clocks, guards)
	return s
}

func (in *Inspector) choices(m Machine, guards carefulMachines) []Choice {
	careful := *in.def
	careful.Machines = guards
	actions := slices.Collect(careful.Actions(m))
	var choices []Choice
	for _, event := range in.def.Events {
		var rows []fsmimpl.Row
		for _, leaf := range in.def.Leaves(m) {
			rows = append(rows, in.def.Rows(leaf, event.Name)...)
		}
		if rows == nil {
			continue
		}
		choice := Choice{Event: event.Name, Enabled: true, Internal: event.Internal, Ignored: true, Panic: guards.panicOf(rows...), Inputs: in.Inputs(event.Name)}
		if i := slices.IndexFunc(actions, func(action fsmimpl.Action) bool { return action.Event == event.Name }); i >= 0 {
			choice.Enabled, choice.Reason, choice.Ignored = actions[i].Enabled, reasonAmong(rows, actions[i].Reason), false
		}
		if choice.Panic != nil {
			choice.Enabled, choice.Reason = false, panicReason
		}
		choices = append(choices, choice)
	}
	return choices
}

// reasonAmong returns the reason for a refusal by one of the guards of some rows, as a page shows it.
func reasonAmong(rows []fsmimpl.Row, reason string) string {
	for _, row := range rows {
		for _, guard := range row.Guards {
			if guard.Reason() == reason {
				return reasonOf(guard)
			}
		}
	}
	return reason
}

func (in *Inspector) deadline(clock fsmimpl.Clock) Deadline {
	return Deadline{State: in.def.States[clock.Timeout.State].Name, Event: clock.Timeout.Event, At: clock.At}
}

func (in *Inspector) held(list json.RawMessage) []Event {
	var items []struct {
		Event string
		Args  json.RawMessage
	}
	_ = json.Unmarshal(list, &items) // nil if none is held
	var events []Event
	for _, item := range items {
		events = append(events, in.describeEvent(item.Event, item.Args))
	}
	return events
}

// Whole returns all of a field's JSON but what is hidden, or false if m has no such field to show.
func (in *Inspector) Whole(m Machine, name string) (string, bool) {
	saved, _ := Save(m)
	raw, ok := saved.Data[name]
	if !ok || in.hidden.has(name) {
		return "", false
	}
	return in.hidden.format(raw, "  ", math.MaxInt), true
}
