package symbolic

import (
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// An effect is what one step does to a machine, or would if it did not fail.
type effect struct {
	*risks
	after machine
	taken []pick
	// broken has the condition that each invariant is the one that refuses the step.
	broken map[*model.Invariant]*smt.Term
	// picks is that a row is picked, and moves that one is taken which neither ignores nor
	// holds the event. fails is that an expression panics or an invariant is broken.
	picks, moves, fails *smt.Term
}

// take returns the effect of the rows for an event, which may be the machine's Auto.
func (s *System) take(before machine, event *model.Event, args value) *effect {
	in := scope{machine: before, event: event, args: args}
	e := &effect{risks: s.newRisks(), after: slices.Clone(before)}
	picks := s.pick(in, e.risks)
	e.taken, e.picks = s.takenOf(picks), s.anyOf(picks, func(pick) bool { return true })
	e.moves = s.anyOf(e.taken, func(p pick) bool { return !p.Row.Ignore && !p.Row.Defer })

	s.leave(before, e)
	// The rows that leave no state come last, so that their set wins in a state that is entered again.
	for _, leaving := range []bool{true, false} {
		for _, p := range e.taken {
			if (p.To != nil) == leaving {
				s.enter(e.after, p.when, p.Entry)
				s.assign(scopeOf(in, p.Route), p, e)
			}
		}
	}
	for _, p := range e.taken {
		for start := range p.Starts() {
			isSet := s.anyOf(e.taken, func(other pick) bool { return s.hasRegions && other.To == nil && other.Sets(start.Field) })
			s.start(e, s.And(p.when, s.Not(isSet)), start)
		}
	}
	s.dropInactive(event, before, e)
	checked := map[*model.Invariant][]*smt.Term{}
	for _, p := range e.taken {
		for _, invariant := range p.Invariants {
			checked[invariant] = append(checked[invariant], p.when)
		}
	}
	s.checkInvariants(e, func(invariant *model.Invariant) *smt.Term { return s.Or(checked[invariant]...) })
	return e
}

// create returns the effect of the constructor, short of any automatic row.
func (s *System) create(given value) *effect {
	e := &effect{risks: s.newRisks(), after: s.machineOf(s.Int(0), s.zero(s.data)), picks: s.True, moves: s.True}
	entered := model.Enter(s.m.Root).WithoutRecords()
	s.enter(e.after, s.True, model.Entry{Entered: entered})
	for _, state := range append(entered, s.m.Root) {
		for _, field := range state.Fields {
			s.set(e.after, s.True, field, given.at(s.places[field.Text]))
		}
	}
	for _, start := range s.m.FirstStarts() {
		s.start(e, s.True, start)
	}
	s.checkInvariants(e, func(*model.Invariant) *smt.Term { return s.True })
	return e
}

// startingData returns what a caller can pass to the constructor. The fields that it passes over are zero.
func (s *System) startingData() value {
	given := s.zero(s.data)
	for _, state := range append(model.Enter(s.m.Root).WithoutRecords(), s.m.Root) {
		for _, field := range state.Fields {
			if place := s.places[field.Text]; field.Start == nil {
				copy(given.terms[place.offset:], s.input(place.shape).terms)
			}
		}
	}
	return given
}

func (s *System) assign(in scope, p pick, e *effect) {
	for _, assign := range p.Assigns {
		want := s.places[assign.Field.Text].shape
		if assign.Arg != nil {
			s.store(e, p.when, assign.Field, s.assignable(want, in.args.member(assign.Arg.Go)))
		} else {
			s.store(e, p.when, assign.Field, s.evaluate(assign.Expr, want.goType, in, p.when, e.risks))
		}
	}
}

func (s *System) start(e *effect, when *smt.Term, start model.Start) {
	for _, recorded := range start.When {
		index := 0
		if recorded.State != nil {
			index = recorded.State.Index
		}
		when = s.And(when, s.Equal(s.recordedState(e.after, recorded.History), s.Int(index)))
	}
	in := scope{machine: e.after, allowsOverflow: start.State.Allows(source.Overflow)}
	s.store(e, when, start.Field, s.evaluate(start.Field.Start, s.places[start.Field.Text].goType, in, when, e.risks))
}

// store gives a field a value that the spec has computed.
func (s *System) store(e *effect, when *smt.Term, field *model.Field, v value) {
	s.noteAssignment(field, v)
	s.set(e.after, when, field, v)
}

// dropInactive zeroes the fields that a step may have left behind, where none of their states is active.
func (s *System) dropInactive(event *model.Event, before machine, e *effect) {
	var fields []*model.Field
	seen := map[*model.State]bool{}
	for _, cell := range event.Cells {
		if s.isActive(before, cell.State).IsFalse() {
			continue
		}
		for _, route := range cell.Routes {
			for _, left := range route.Exited {
				if !seen[left] {
					seen[left], fields = true, append(fields, fieldsLeftWith(left)...)
				}
			}
		}
	}
	for _, p := range e.taken {
		for _, assign := range p.Assigns {
			fields = append(fields, assign.Field)
		}
	}
	dropped := map[string]bool{}
	for _, field := range fields {
		if dropped[field.Text] || s.owners[field.Text] == nil {
			continue
		}
		dropped[field.Text] = true
		var owned []*smt.Term
		for _, owner := range s.owners[field.Text] {
			owned = append(owned, s.isActive(e.after, owner))
		}
		s.clear(e.after, s.Not(s.Or(owned...)), field)
	}
}

// fieldsLeftWith returns those of a state and, if it is parallel, of all the states inside it.
func fieldsLeftWith(state *model.State) (fields []*model.Field) {
	if !state.Parallel {
		return state.Fields
	}
	for inner := range state.Subtree() {
		fields = append(fields, inner.Fields...)
	}
	return fields
}

// checkInvariants evaluates them in order on the new machine, each where it is to be checked.
func (s *System) checkInvariants(e *effect, isChecked func(*model.Invariant) *smt.Term) {
	e.broken = map[*model.Invariant]*smt.Term{}
	refused := s.False
	for _, invariant := range s.m.Invariants {
		reached := s.And(isChecked(invariant), s.Not(refused), s.isActive(e.after, invariant.State))
		if reached.IsFalse() {
			continue
		}
		in := scope{machine: e.after, allowsOverflow: invariant.State.Allows(source.Overflow), splits: mostSplits}
		holds := s.holds(invariant.Expr, in, reached, e.risks)
		e.broken[invariant] = s.And(reached, s.Not(e.panics), s.Not(holds))
		refused = s.Or(refused, s.And(reached, s.Not(holds)))
	}
	e.fails = s.Or(refused, e.panics)
}
