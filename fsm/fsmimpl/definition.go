package fsmimpl

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"
)

// AnyMachine is a pointer to a generated machine. What it points to is never changed once it
// has been shared.
type AnyMachine interface {
	IsFinal() bool
	Version() uint64
	json.Marshaler
	json.Unmarshaler
}

// Box returns a pointer to a generated machine as an [AnyMachine].
func Box(pointer any) AnyMachine { return pointer.(AnyMachine) }

// Unbox returns the machine that m points to, or a zero one for nil.
func Unbox[M any](m AnyMachine) (machine M) {
	if m != nil {
		machine = *any(m).(*M)
	}
	return machine
}

// AnyEvent is a generated event.
type AnyEvent interface {
	EventName() string
}

// A Move is fsm.Move for any machine.
type Move struct {
	// Event is nil for a creation, an override and the automatic rows that an upgrade takes.
	Event AnyEvent
	// Before is nil for a creation.
	Before, After AnyMachine
	Step
	Steps     []Move
	Automatic bool
}

// SetSteps gives m that many steps, in the array that it has if that is large enough.
func (m *Move) SetSteps(n int) { m.Steps = slices.Grow(m.Steps[:0], n)[:n] }

// A Definition is fsm.Definition for any machine.
type Definition struct {
	*Table
	Machines
	// Timed is whether the machine or any state has a timeout, FillsTime whether any argument has
	// "now: true", and Parallel whether a machine can be in several leaves at once.
	Timed, FillsTime, Parallel bool
}

// NewDefinition returns the definition of a table that has been prepared.
func NewDefinition(table *Table, machines Machines) *Definition {
	return &Definition{
		Table:     table,
		Machines:  machines,
		Timed:     slices.ContainsFunc(table.States, func(s State) bool { return len(s.Timeouts) > 0 }),
		FillsTime: slices.ContainsFunc(table.Events, func(e Event) bool { return e.fillsTime() }),
		Parallel:  table.HasRegions(),
	}
}

// Machines is what needs the Go types of a spec. Package fsm implements it.
type Machines interface {
	// New returns a zero machine.
	New() AnyMachine
	// StateOf returns the field of a region, or for zero the machine's state.
	StateOf(m AnyMachine, region uint16) uint16
	// Apply sets move to the one that e makes from m, or returns the refusal.
	Apply(move *Move, m AnyMachine, e AnyEvent) error
	// Settle is Apply for the automatic rows and held events alone. The move is ignored if
	// there are none to take.
	Settle(move *Move, m AnyMachine) error
	// Constructor, Holds, Timeout and Matches are those of the spec's [Code].
	Constructor() any
	Holds(m AnyMachine, test int) bool
	Timeout(m AnyMachine, timeout *Timeout) (after time.Duration, at time.Time)
	Matches(m AnyMachine) []Match
}

// UsuallyActive is room for the active states of most machines.
const UsuallyActive = 32

// State returns m's state, which is zero if m is nil or a zero machine.
func (d *Definition) State(m AnyMachine) uint16 {
	if m == nil {
		return 0
	}
	return d.StateOf(m, 0)
}

// IsIn reports whether s is one of m's active states. Every machine is in state zero.
func (d *Definition) IsIn(m AnyMachine, s uint16) bool {
	region, anchor := d.Locate(s)
	return s == 0 || d.In(d.StateOf(m, region), anchor)
}

// AppendStates appends all of m's active states, in the order of the spec.
func (d *Definition) AppendStates(states []uint16, m AnyMachine) []uint16 {
	return d.AppendActive(states, 0, d.State(m), func(region uint16) uint16 { return d.StateOf(m, region) })
}

// Leaves returns m's active leaves, in the order of the spec.
func (d *Definition) Leaves(m AnyMachine) []uint16 {
	return d.OnlyLeaves(d.AppendStates(nil, m))
}

// WithVersion returns a copy of m at another version. It sets the field itself, because
// a trip through JSON would drop the transient data.
func (d *Definition) WithVersion(m AnyMachine, version uint64) AnyMachine {
	copied := d.New()
	value := reflect.ValueOf(copied).Elem()
	value.Set(reflect.ValueOf(m).Elem())
	*(*uint64)(value.FieldByName("version").Addr().UnsafePointer()) = version
	return copied
}

// Replace returns the move that puts m in the place of a machine whose active states are as
// given. before is that machine, or nil.
func (d *Definition) Replace(before AnyMachine, active []uint16, m AnyMachine) Move {
	move := Move{Before: before, After: m}
	for _, s := range slices.Backward(active) {
		if !d.IsIn(m, s) {
			move.Exited = append(move.Exited, s)
		}
	}
	var room [UsuallyActive]uint16
	move.Entered = d.keep(slices.DeleteFunc(d.AppendStates(room[:0], m), func(s uint16) bool { return slices.Contains(active, s) }))
	return move
}

// ErrNotUTF8 is why JSON with other bytes cannot be stored.
var ErrNotUTF8 = errors.New("it holds raw JSON that is not UTF-8")

// Encode returns the JSON form of m. It calls the machine's own method, because json.Marshal
// would rewrite the bytes of a json.RawMessage within it.
func (d *Definition) Encode(m AnyMachine) (string, error) {
	encoded, err := m.MarshalJSON()
	if err == nil && !utf8.Valid(encoded) {
		return "", ErrNotUTF8
	}
	return string(encoded), err
}

// Decode returns the machine whose JSON form is encoded. That runs the spec's
// invariants on data that an earlier spec wrote, so a panic is an error too.
func (d *Definition) Decode(encoded string) (_ AnyMachine, err error) {
	defer Rescue(&err)
	m := d.New()
	if err := m.UnmarshalJSON([]byte(encoded)); err != nil {
		return nil, err
	}
	if d.State(m) == 0 {
		return nil, errors.New("the value is null")
	}
	return m, nil
}

// DecodeEvent is [Table.LoadEvent] with a panic as an error.
func (d *Definition) DecodeEvent(name, args string) (_ AnyEvent, err error) {
	defer Rescue(&err)
	return d.LoadEvent(name, []byte(args))
}
