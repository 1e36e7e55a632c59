package inspect

import (
	"encoding/json"
	"math"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A Snapshot is a machine at rest.
type Snapshot struct {
	Version uint64
	Final   bool
	// Leaves names the innermost active states, and Active has the numbers of them all.
	Leaves    []string
	Active    []int
	Data      []Value
	Held      []Event
	Deadlines []Deadline
	Choices   []Choice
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
	// Reason says why it is not enabled.
	Reason string
	Inputs []Input
}

// heldField is the field of the held events, in a spec that defers any.
const heldField = "deferred"

// Snapshot describes m. It goes on past data that does not encode and a guard that panics,
// since such a machine is one that somebody needs to see.
func (in *Inspector) Snapshot(m Machine, clocks []fsmimpl.Clock) (s Snapshot) {
	s = Snapshot{Version: m.Version(), Final: m.IsFinal(), Leaves: in.Leaves(m), Active: in.active(m)}
	for _, clock := range clocks {
		s.Deadlines = append(s.Deadlines, in.deadline(clock))
	}
	var saved savedMachine
	saved, s.Problem = save(m)
	if in.def.Defers() {
		s.Held = in.held(saved.Data[heldField])
		delete(saved.Data, heldField)
	}
	s.Data = in.hidden.values(in.fields, saved.Data, longValue)
	defer rescue(&s.Problem)
	for _, action := range fsm.ActionsOf(in.def, m) {
		s.Choices = append(s.Choices, Choice{action.Event, action.Enabled, action.Internal, action.Reason, in.Inputs(action.Event)})
	}
	return s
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

// A savedMachine is the JSON form of one, less its version.
type savedMachine struct {
	State string                     `json:"state"`
	Data  map[string]json.RawMessage `json:"data"`
}

func save(m Machine) (saved savedMachine, err error) {
	text, err := json.Marshal(m)
	if err == nil {
		err = json.Unmarshal(text, &saved)
	}
	return saved, err
}

// Whole returns all of a field's JSON but what is hidden, or false if m has no such field to show.
func (in *Inspector) Whole(m Machine, name string) (string, bool) {
	saved, _ := save(m)
	raw, ok := saved.Data[name]
	if !ok || in.hidden.has(name) {
		return "", false
	}
	return in.hidden.format(raw, "  ", math.MaxInt), true
}
