package symbolic

import (
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// leaves returns the condition that a step leaves a state if it is active, and enters it if it then is.
func (s *System) leaves(e *effect, state *model.State) *smt.Term {
	return s.anyOf(e.taken, func(p pick) bool { return p.Within != nil && state.Inside(p.Within) })
}

// leave records the histories of the states that a step leaves, and empties their regions.
func (s *System) leave(before machine, e *effect) {
	finishes := s.anyOf(e.taken, func(p pick) bool { return p.To != nil && p.To.Finishes() })
	for _, history := range s.m.Histories {
		isLeft := s.And(s.leaves(e, history.Parent), s.isActive(before, history.Parent))
		if !isLeft.IsFalse() {
			s.set(e.after, isLeft, history.Field, s.recordOf(before, history))
		}
		s.clear(e.after, finishes, history.Field)
	}
	for _, region := range s.regions {
		s.clear(e.after, s.leaves(e, region), region.Field)
	}
}

func (s *System) recordedState(m machine, history *model.State) *smt.Term {
	return s.field(m, history.Field).member("State").term()
}

// recordOf returns what a history records of a machine in which its parent is active.
func (s *System) recordOf(m machine, history *model.State) value {
	record, parent := s.zero(s.places[history.Field.Text].shape), history.Parent
	state, data := &record.member("State").terms[0], record.member("Data")
	keep := func(when *smt.Term, field *model.Field) {
		kept := data.member(field.Go)
		copy(kept.terms, s.choose(when, s.field(m, field), kept).terms)
	}
	if history.History == model.Shallow && !parent.Parallel {
		for _, child := range parent.Children {
			*state = s.If(s.isActive(m, child), s.Int(child.Index), *state)
			for _, field := range child.Fields {
				keep(s.isActive(m, child), field)
			}
		}
		return record
	}
	*state = s.Int(parent.Index)
	if !parent.Parallel {
		*state = *s.holder(m, parent.Children[0].Region())
	}
	for _, recorded := range data.members {
		keep(s.True, s.fieldsByGoName[recorded.name])
	}
	return record
}

// enter makes the states of an entry active where a condition holds, and zeroes their optional fields.
func (s *System) enter(m machine, when *smt.Term, entry model.Entry) {
	if when.IsFalse() {
		return
	}
	for _, state := range entry.Entered {
		if isValue(state) {
			holder := s.holder(m, state.Region())
			*holder = s.If(when, s.Int(state.Index), *holder)
		}
		for _, field := range state.Fields {
			if field.Optional {
				s.clear(m, when, field)
			}
		}
	}
	for _, history := range entry.Resumed {
		s.resume(m, when, history)
	}
}

// resume enters what a history has recorded, or else its default.
func (s *System) resume(m machine, when *smt.Term, history *model.State) {
	parent, state := history.Parent, s.recordedState(m, history)
	data := s.field(m, history.Field).member("Data")
	data.terms = slices.Clone(data.terms)
	isEmpty := s.Equal(state, s.Int(0))
	s.enter(m, s.And(when, isEmpty), history.Default())
	when = s.And(when, s.Not(isEmpty))
	switch {
	case history.History == model.Shallow && !parent.Parallel:
		for _, child := range parent.Children {
			isChild := s.And(when, s.Equal(state, s.Int(child.Index)))
			s.enter(m, isChild, model.Enter(parent, child))
			for _, field := range child.Fields {
				s.set(m, isChild, field, data.member(field.Go))
			}
		}
		return
	case history.History == model.Shallow:
		s.enter(m, when, model.Enter(parent))
	case !parent.Parallel:
		holder := s.holder(m, parent.Children[0].Region())
		*holder = s.If(when, state, *holder)
	}
	for _, recorded := range data.members {
		s.set(m, when, s.fieldsByGoName[recorded.name], data.at(recorded))
	}
}
