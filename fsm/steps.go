package fsm

import (
	"errors"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// takeSteps makes the move of a spec with regions, history states, held events or automatic rows.
// Generated code takes each step, and says which rows it took.
func (v *mover[M, S, E]) takeSteps(move *Move[M, S, E]) (err error) {
	trace := traces.Get().(*fsmimpl.Trace)
	defer traces.Put(trace)
	s := settler[M, S, E]{mover: v, trace: trace, count: 1}
	move.After, err = v.chart.Step(move.Before, move.Event, s.begin(false))
	if err != nil {
		return v.Explain(move.Before, err)
	}
	v.describeStep(move, trace.Picks)
	if move.Ignored || v.settling == nil {
		return nil
	}
	after, err := s.settle(move.After, move.Event)
	if err != nil {
		return v.unsettled(move.Before, move.Event.EventName(), err)
	}
	if len(s.steps) > 0 {
		move.join(slices.Insert(s.steps, 0, *move), after)
	}
	return nil
}

// join makes m the whole of several steps.
func (m *Move[M, S, E]) join(steps []Move[M, S, E], after M) {
	m.Steps, m.After = steps, after
	m.Exited, m.Entered = nil, nil
	for i := range steps {
		m.Exited = append(m.Exited, steps[i].Exited...)
		m.Entered = append(m.Entered, steps[i].Entered...)
	}
}

// describeStep fills in what follows from the rows that a step took.
func (v *mover[M, S, E]) describeStep(move *Move[M, S, E], picks []fsmimpl.Pick) {
	var before, after [fsmimpl.UsuallyActive]uint16
	step := v.table.DescribeStep(picks, v.appendActive(before[:0], move.Before), v.appendActive(after[:0], move.After))
	move.setStep(&step)
}

// Settle is for generated code, whose rows for an event have led from before to after. It
// takes the automatic rows and offers the held events, and returns the machine that the move
// ends with, or else before. For a new machine, before is zero and event is empty.
func Settle[M Machine[S], S State, E Event](d *Definition[M, S, E], before, after M, event string) (M, error) {
	return d.moves.Finish(before, after, event)
}

func (v *mover[M, S, E]) Finish(before, after M, event string) (M, error) {
	s := settler[M, S, E]{mover: v}
	if event != "" {
		if after.Version() == before.Version() { // the event was ignored
			return before, nil
		}
		s.count = 1
	}
	var none E
	after, err := s.settle(after, none)
	if err != nil {
		return before, v.unsettled(before, event, err)
	}
	return after, nil
}

func (v *mover[M, S, E]) unsettled(before M, event string, err error) error {
	return unsettled(placeOf(v.table, uint16(before.State()), v.Leaves(before)), event, err)
}

// A settler takes the steps of one move that follow its first.
type settler[M Machine[S], S State, E Event] struct {
	mover *mover[M, S, E]
	// trace is nil if nobody needs the steps.
	trace *fsmimpl.Trace
	steps []Move[M, S, E]
	// count is the number of the move's steps so far.
	count int
}

// offering is the trace for a held event when nobody needs its rows.
var offering = fsmimpl.Trace{Forgets: true, Held: true}

// begin returns the trace for a step, which may be that of a held event.
func (s *settler[M, S, E]) begin(held bool) *fsmimpl.Trace {
	switch {
	case s.trace != nil:
		s.trace.Picks, s.trace.Held = s.trace.Picks[:0], held
	case held:
		return &offering
	}
	return s.trace
}

// settle takes automatic rows until none holds. It then offers the held events, and starts
// again from the oldest whenever one leaves the queue.
func (s *settler[M, S, E]) settle(m M, event E) (M, error) {
	code := s.mover.settling
	m, err := s.takeAutomatic(m, event)
	for i := 0; err == nil && i < len(code.Held(m)); i++ {
		held := code.Held(m)
		next, refusal := s.mover.chart.Step(m, held[i], s.begin(true))
		if refusal != nil {
			continue
		}
		steps, count := s.steps, s.count
		next = code.Amend(next, m.Version(), without(held, i))
		err = s.took(m, next, held[i], false)
		if err == nil {
			next, err = s.takeAutomatic(next, held[i])
		}
		if errors.Is(err, ErrInvariant) {
			s.steps, s.count, err = steps, count, nil
			continue
		}
		m, i = next, -1
	}
	return m, err
}

func (s *settler[M, S, E]) takeAutomatic(m M, event E) (M, error) {
	code := s.mover.settling
	for {
		next, err := code.StepAuto(m, s.begin(false))
		if err != nil || next.Version() == m.Version() {
			return m, err
		}
		next = code.Amend(next, m.Version(), code.Held(next))
		if err := s.took(m, next, event, true); err != nil {
			return m, err
		}
		m = next
	}
}

// took counts a step, and notes it if the steps are needed.
func (s *settler[M, S, E]) took(before, after M, event E, automatic bool) error {
	s.count++
	if s.count > fsmimpl.MaxSteps {
		return ErrUnsettled
	}
	if s.trace != nil {
		s.steps = append(s.steps, Move[M, S, E]{Event: event, Before: before, After: after, Automatic: automatic})
		s.mover.describeStep(&s.steps[len(s.steps)-1], s.trace.Picks)
	}
	return nil
}

// without returns a queue that lacks one event. It leaves the array alone, since copies
// of the machine share it, and so it allocates for an event that is at neither end.
func without[E any](held []E, i int) []E {
	switch last := len(held) - 1; {
	case last == 0:
		return nil
	case i == 0:
		return held[1:]
	case i == last:
		return held[:last:last]
	default:
		return slices.Concat(held[:i], held[i+1:])
	}
}
