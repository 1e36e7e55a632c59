package fsm

import (
	"errors"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// applyChart is apply for a spec with regions, a history, held events or automatic rows.
// Generated code takes each step, and says which rows it took.
func (d *Definition[M, S, E]) applyChart(move *Move[M, S, E]) (err error) {
	trace := d.traces.Get().(*fsmimpl.Trace[S])
	defer d.traces.Put(trace)
	s := settler[M, S, E]{def: d, trace: trace, count: 1}
	if move.After, err = d.chart.Step(move.Before, move.Event, s.begin(false)); err != nil {
		return Explain(d, move.Before, err)
	}
	if d.describe(move, trace.Picks); move.Ignored || d.settling == nil {
		return nil
	}
	after, err := s.settle(move.After, move.Event)
	if err != nil {
		return d.unsettled(move.Before, move.Event.EventName(), err)
	}
	if len(s.steps) > 0 {
		move.Steps, move.After = slices.Insert(s.steps, 0, *move), after
		move.Exited, move.Entered = nil, nil
		for i := range move.Steps {
			move.Exited, move.Entered = append(move.Exited, move.Steps[i].Exited...), append(move.Entered, move.Steps[i].Entered...)
		}
	}
	return nil
}

// describe fills in what follows from the rows that a step took. Whatever was active
// inside the Within of one has been left, and whatever is active there now, entered.
func (d *Definition[M, S, E]) describe(step *Move[M, S, E], picks []fsmimpl.Pick[S]) {
	slices.SortFunc(picks, func(a, b fsmimpl.Pick[S]) int { return a.Row - b.Row })
	step.Row, step.Ignored = picks[0].Row, true
	leaves := false
	for _, pick := range picks {
		row := &d.table.Transitions[pick.Row-1]
		if step.Ignored && !row.Ignore {
			step.Row, step.Ignored, step.Deferred = pick.Row, false, row.Defer
		}
		// One row may be picked in several regions.
		if leaves = leaves || row.To != 0; picks[0].Row != picks[len(picks)-1].Row && !slices.Contains(step.Rows, pick.Row) {
			step.Rows = append(step.Rows, pick.Row)
		}
	}
	if !leaves {
		return
	}
	stays := func(s S) bool {
		return !slices.ContainsFunc(picks, func(pick fsmimpl.Pick[S]) bool {
			return d.table.Transitions[pick.Row-1].To != 0 && (pick.Within == 0 || d.table.In(d.table.States[s].Parent, pick.Within))
		})
	}
	var room [usuallyActive]S
	exited := slices.DeleteFunc(d.appendActive(room[:0], step.Before), stays)
	slices.Reverse(exited)
	step.Exited = d.index().keep(exited)
	step.Entered = d.index().keep(slices.DeleteFunc(d.appendActive(room[:0], step.After), stays))
}

// Settle is for generated code, whose rows for an event have led from before to after. It
// takes the automatic rows and offers the held events, and returns the machine that the move
// ends with, or else before. For a new machine, before is zero and event is empty.
func Settle[M Machine[S], S State, E Event](d *Definition[M, S, E], before, after M, event string) (M, error) {
	s := settler[M, S, E]{def: d}
	if event != "" {
		if s.count = 1; after.Version() == before.Version() { // it was ignored
			return before, nil
		}
	}
	var none E
	after, err := s.settle(after, none)
	if err != nil {
		return before, d.unsettled(before, event, err)
	}
	return after, nil
}

// unsettled returns the refusal of a move that failed after its first step.
func (d *Definition[M, S, E]) unsettled(before M, event string, err error) error {
	broken, isBroken := errors.AsType[*sentinel.BrokenInvariantError](err)
	switch {
	case event == "" && isBroken:
		return err
	case event == "":
		return sentinel.Explain(ErrUnsettled, d.Name()+": cannot create a machine: "+unsettledReason)
	case isBroken:
		return &Rejection{d.placeOf(before), &cause{kind: ErrInvariant, event: event, reason: broken.Invariant}}
	default:
		return &Rejection{d.placeOf(before), &cause{kind: ErrUnsettled, event: event, reason: unsettledReason}}
	}
}

const unsettledReason = "automatic rows are still being taken after 1000 steps"

// A settler takes the steps of one move that follow its first. It does not embed the
// Definition, since Go would compile each promoted method again for every machine.
type settler[M Machine[S], S State, E Event] struct {
	def *Definition[M, S, E]
	// trace is nil if nobody needs the steps.
	trace *fsmimpl.Trace[S]
	steps []Move[M, S, E]
	// count is the number of the move's steps so far.
	count int
}

// begin returns the trace for a step, which may be that of a held event.
func (s *settler[M, S, E]) begin(held bool) *fsmimpl.Trace[S] {
	switch {
	case s.trace != nil:
		s.trace.Picks, s.trace.Held = s.trace.Picks[:0], held
	case held:
		return &s.def.offering
	}
	return s.trace
}

// settle takes automatic rows until none holds. It then offers the held events, and starts
// again from the oldest whenever one leaves the queue.
func (s *settler[M, S, E]) settle(m M, event E) (M, error) {
	m, err := s.takeAutomatic(m, event)
	for i := 0; err == nil && i < len(s.def.settling.Held(m)); i++ {
		held := s.def.settling.Held(m)
		next, refusal := s.def.chart.Step(m, held[i], s.begin(true))
		if refusal != nil {
			continue
		}
		steps, count := s.steps, s.count
		next = s.def.settling.Amend(next, m.Version(), without(held, i))
		if err = s.took(m, next, held[i], false); err == nil {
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
	for {
		next, err := s.def.settling.StepAuto(m, s.begin(false))
		if err != nil || next.Version() == m.Version() {
			return m, err
		}
		next = s.def.settling.Amend(next, m.Version(), s.def.settling.Held(next))
		if err := s.took(m, next, event, true); err != nil {
			return m, err
		}
		m = next
	}
}

// took counts a step, and notes it if the steps are needed.
func (s *settler[M, S, E]) took(before, after M, event E, automatic bool) error {
	if s.count++; s.count > fsmimpl.MaxSteps {
		return ErrUnsettled
	}
	if s.trace != nil {
		s.steps = append(s.steps, Move[M, S, E]{Event: event, Before: before, After: after, Automatic: automatic})
		s.def.describe(&s.steps[len(s.steps)-1], s.trace.Picks)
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
