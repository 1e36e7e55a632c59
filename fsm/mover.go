package fsm

import (
	"slices"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// moves is a [mover]. Go compiles the methods of a generic type again in every package that can
// reach it, and this interface hides the mover from all but the machine's own package.
type moves[M Machine[S], S State, E Event] interface {
	// Move returns the move that e makes from m. MoveInto sets a zero one to that.
	Move(m M, e E) (Move[M, S, E], error)
	MoveInto(move *Move[M, S, E], m M, e E) error
	// Finish is [Settle], Explain is [Explain], and Leaves is [Definition.Active].
	Finish(before, after M, event string) (M, error)
	Explain(m M, err error) error
	Leaves(m M) []uint16
}

// A mover makes the moves of one spec on typed values, so that they need not allocate.
// It also implements [fsmimpl.Machines].
type mover[M Machine[S], S State, E Event] struct {
	table *fsmimpl.Table
	code  fsmimpl.Code[M, E]
	// Each of these is code, if the spec has that part, and else nil.
	chart    fsmimpl.Chart[M, E]
	regions  fsmimpl.Regions[M, S]
	settling fsmimpl.Settling[M, E]
	timed    fsmimpl.Timed[M, S]
	indexed  fsmimpl.Indexed[M]
}

// traces has the *fsmimpl.Trace that moves reuse.
var traces = sync.Pool{New: func() any { return new(fsmimpl.Trace) }}

func newMover[M Machine[S], S State, E Event](table *fsmimpl.Table, code fsmimpl.Code[M, E]) *mover[M, S, E] {
	v := &mover[M, S, E]{table: table, code: code}
	v.chart, _ = code.(fsmimpl.Chart[M, E])
	v.regions, _ = code.(fsmimpl.Regions[M, S])
	v.settling, _ = code.(fsmimpl.Settling[M, E])
	v.timed, _ = code.(fsmimpl.Timed[M, S])
	v.indexed, _ = code.(fsmimpl.Indexed[M])
	return v
}

func (v *mover[M, S, E]) Move(m M, e E) (Move[M, S, E], error) {
	var move Move[M, S, E]
	if err := v.MoveInto(&move, m, e); err != nil {
		return Move[M, S, E]{}, err
	}
	return move, nil
}

func (v *mover[M, S, E]) MoveInto(move *Move[M, S, E], m M, e E) (err error) {
	move.Event, move.Before = eventValue(e), m
	if v.chart != nil {
		return v.takeSteps(move)
	}
	var number int
	move.After, number, err = v.code.Apply(m, move.Event)
	if err != nil {
		return err
	}
	row := v.table.Taken(uint16(m.State()), move.Event.EventName(), number)
	move.Row, move.Ignored = row.Number, row.Ignore
	move.Exited, move.Entered = fsmimpl.CastStates[S](row.Exited), fsmimpl.CastStates[S](row.Entered)
	return nil
}

// appendActive appends all of m's active states, in the order of the spec.
func (v *mover[M, S, E]) appendActive(states []uint16, m M) []uint16 {
	return v.table.AppendActive(states, 0, uint16(m.State()), func(region uint16) uint16 { return uint16(v.regions.StateOf(m, S(region))) })
}

func (v *mover[M, S, E]) Leaves(m M) []uint16 {
	switch state := uint16(m.State()); {
	case state == 0:
		return nil
	case !v.table.States[state].Parallel:
		return []uint16{state}
	}
	return v.table.OnlyLeaves(v.appendActive(make([]uint16, 0, fsmimpl.UsuallyActive), m))
}

func (v *mover[M, S, E]) Explain(m M, err error) error {
	if state := uint16(m.State()); v.table.States[state].Parallel && err != nil {
		return rejectionAt(placeOf(v.table, state, v.Leaves(m)), err)
	}
	return err
}

func (v *mover[M, S, E]) New() fsmimpl.AnyMachine { return fsmimpl.Box(new(M)) }

func (v *mover[M, S, E]) Constructor() any { return v.code.Constructor() }

func (v *mover[M, S, E]) StateOf(m fsmimpl.AnyMachine, region uint16) uint16 {
	if region == 0 {
		return uint16((*any(m).(*M)).State())
	}
	return uint16(v.regions.StateOf(*any(m).(*M), S(region)))
}

func (v *mover[M, S, E]) Apply(plain *fsmimpl.Move, m fsmimpl.AnyMachine, e fsmimpl.AnyEvent) error {
	var move Move[M, S, E]
	event, _ := e.(E) // generated code refuses nil
	if err := v.MoveInto(&move, *any(m).(*M), event); err != nil {
		return err
	}
	after := move.After
	move.describe(plain)
	plain.Before, plain.After = m, fsmimpl.Box(&after)
	return nil
}

func (v *mover[M, S, E]) Settle(plain *fsmimpl.Move, m fsmimpl.AnyMachine) error {
	plain.Before, plain.After, plain.Ignored = m, m, true
	if v.settling == nil {
		return nil
	}
	var none E
	s := settler[M, S, E]{mover: v, trace: new(fsmimpl.Trace)}
	before := *any(m).(*M)
	after, err := s.settle(v.settling.Amend(before, before.Version()+1, v.settling.Held(before)), none)
	if err != nil || len(s.steps) == 0 {
		return err
	}
	s.steps[0].Before = before
	move := s.steps[0]
	move.Event = none
	move.join(slices.Clip(s.steps), after)
	move.view(plain)
	return nil
}

func (v *mover[M, S, E]) Holds(m fsmimpl.AnyMachine, test int) bool {
	return v.code.Holds(*any(m).(*M), test)
}

func (v *mover[M, S, E]) Timeout(m fsmimpl.AnyMachine, timeout *fsmimpl.Timeout) (time.Duration, time.Time) {
	return v.timed.Timeout(*any(m).(*M), S(timeout.State), timeout.Event)
}

func (v *mover[M, S, E]) Matches(m fsmimpl.AnyMachine) []Match {
	if v.indexed == nil {
		return nil
	}
	return v.indexed.Matches(*any(m).(*M))
}
