package fsm

import (
	"slices"
	"sync"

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

	// timed is whether the machine or any state has a timeout.
	timed bool
	// steps holds each state's rows by event name, in the order they are
	// tried. Programs that only call a machine's methods never build it.
	steps func() []map[string][]leafRow[S]
}

// A leafRow is a row as it applies to one leaf state.
type leafRow[S State] struct {
	*fsmimpl.Row[S]
	exited, entered []S
}

// Define is for generated code, which calls it to declare its Definition.
func Define[M Machine[S], S State, E Event](table *fsmimpl.Table[S, E], code fsmimpl.Code[M, S, E]) *Definition[M, S, E] {
	table.Resolve()
	d := &Definition[M, S, E]{table: table, code: code}
	d.timed = slices.ContainsFunc(table.States, func(s fsmimpl.State[S]) bool { return s.Timeout != "" })
	d.steps = sync.OnceValue(d.indexSteps)
	return d
}

// Name returns the name of the machine, as in the spec.
func (d *Definition[M, S, E]) Name() string { return d.table.Name }

// Active returns the leaf states that m is in, in the order of the spec.
func (d *Definition[M, S, E]) Active(m M) []S {
	if m.State() == 0 {
		return nil
	}
	return []S{m.State()}
}

// Table is for this module's own packages, and is not covered by its promise
// of compatibility. Other tools use [Definition.Rows].
func (d *Definition[M, S, E]) Table() *fsmimpl.Table[S, E] { return d.table }

func (d *Definition[M, S, E]) indexSteps() []map[string][]leafRow[S] {
	steps := make([]map[string][]leafRow[S], len(d.table.States))
	for i := range d.table.Rows {
		row := &d.table.Rows[i]
		var entered []S
		if row.To != 0 {
			entered = d.chain(row.To, row.Within)
			slices.Reverse(entered)
		}
		for _, from := range row.From {
			s := leafRow[S]{Row: row, entered: entered}
			if row.To != 0 {
				s.exited = d.chain(from, row.Within)
			}
			if steps[from] == nil {
				steps[from] = map[string][]leafRow[S]{}
			}
			steps[from][row.Event] = append(steps[from][row.Event], s)
		}
	}
	return steps
}

// chain returns s and its ancestors below outer, innermost first.
func (d *Definition[M, S, E]) chain(s, outer S) []S {
	var states []S
	for ; s != outer; s = d.table.States[s].Parent {
		states = append(states, s)
	}
	return slices.Clip(states)
}
