package fsm

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// State is the constraint that a generated state type satisfies.
type State interface {
	~uint16
	String() string
	IsFinal() bool
}

// Event is the constraint that a generated event interface satisfies.
type Event interface {
	EventName() string
}

// Machine is the constraint that a generated machine type satisfies.
type Machine[S State] interface {
	State() S
	In(s S) bool
	IsFinal() bool
	Version() uint64
}

// A Definition is one compiled spec: machines of type M, with states S and
// events E. Generated code declares it, as TaskMachine for a machine named
// task. It is immutable and safe for concurrent use.
type Definition[M Machine[S], S State, E Event] struct {
	table *fsmimpl.Table[S, E]
	code  fsmimpl.Code[M, S, E]

	// Each of these is code, if the spec has that part, and else nil.
	chart    fsmimpl.Chart[M, S, E]
	regions  fsmimpl.Regions[M, S]
	settling fsmimpl.Settling[M, S, E]
	timeouts fsmimpl.Timed[M, S]

	// timed is whether the machine or any state has a timeout.
	timed bool

	rows      atomic.Pointer[rowIndex[S]]
	indexOnce sync.Once

	// traces has the *fsmimpl.Trace[S] that Apply reuses. offering is for held events when
	// nobody needs their rows.
	traces   sync.Pool
	offering fsmimpl.Trace[S]
}

// Define is for generated code, which calls it to declare its Definition.
func Define[M Machine[S], S State, E Event](table *fsmimpl.Table[S, E], code fsmimpl.Code[M, S, E]) *Definition[M, S, E] {
	table.Resolve()
	d := &Definition[M, S, E]{table: table, code: code, offering: fsmimpl.Trace[S]{Forgets: true, Held: true}}
	d.chart, _ = code.(fsmimpl.Chart[M, S, E])
	d.regions, _ = code.(fsmimpl.Regions[M, S])
	d.settling, _ = code.(fsmimpl.Settling[M, S, E])
	d.timeouts, _ = code.(fsmimpl.Timed[M, S])
	d.traces.New = func() any { return new(fsmimpl.Trace[S]) }
	d.timed = slices.ContainsFunc(table.States, func(s fsmimpl.State[S]) bool { return s.Timeout != "" || len(s.Timeouts) > 0 })
	return d
}

// Name returns the name of the machine, as in the spec.
func (d *Definition[M, S, E]) Name() string { return d.table.Name }

// Active returns the leaf states that m is in, in the order of the spec.
func (d *Definition[M, S, E]) Active(m M) []S {
	switch state := m.State(); {
	case state == 0:
		return nil
	case !d.table.States[state].Parallel:
		return []S{state}
	}
	return slices.DeleteFunc(d.appendActive(make([]S, 0, usuallyActive), m), func(s S) bool { return !d.table.IsLeaf(s) })
}

// usuallyActive is room for the active states of most machines.
const usuallyActive = 32

// appendActive appends all of m's active states, in the order of the spec.
func (d *Definition[M, S, E]) appendActive(states []S, m M) []S {
	return d.table.AppendActive(states, 0, m.State(), func(region S) S { return d.regions.StateOf(m, region) })
}

// Table is for this module's own packages, and is not covered by its promise
// of compatibility. Other tools use [Definition.Rows].
func (d *Definition[M, S, E]) Table() *fsmimpl.Table[S, E] { return d.table }
