package fsm

import "github.com/fsmkit/fsmkit/fsm/fsmimpl"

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
	_     [0]func() // definitions are compared by address
	plain *fsmimpl.Definition
	code  fsmimpl.Code[M, E]
	moves moves[M, S, E]
}

// Define is for generated code, which calls it to declare its Definition.
func Define[M Machine[S], S State, E Event](table *fsmimpl.Table, code fsmimpl.Code[M, E]) *Definition[M, S, E] {
	table.Prepare()
	mover := newMover[M, S](table, code)
	return &Definition[M, S, E]{plain: fsmimpl.NewDefinition(table, mover), code: code, moves: mover}
}

// Name returns the name of the machine, as in the spec.
func (d *Definition[M, S, E]) Name() string { return d.plain.Name }

// Active returns the leaf states that m is in, in the order of the spec.
func (d *Definition[M, S, E]) Active(m M) []S { return fsmimpl.CastStates[S](d.moves.Leaves(m)) }

// Plain is for fsmkit's own packages, which work on any machine through it. It is not
// covered by the promise of compatibility. Other tools use [Definition.Rows].
func (d *Definition[M, S, E]) Plain() *fsmimpl.Definition { return d.plain }
