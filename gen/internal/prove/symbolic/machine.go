package symbolic

import (
	"go/types"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/proveimpl/script"
	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A machine is the terms of one. The first is its state, and those of its fields follow.
// As in generated code, a state is its Index, and so is the field of a region.
type machine []*smt.Term

// layOutData finds the shape of the data, with every field followed whatever its size.
func (s *System) layOutData() {
	s.data = s.wholeShape(s.spec.Names.Data)
	for _, field := range s.m.DataFields() {
		s.fieldsByGoName[field.Go] = field
	}
	for _, m := range s.data.members {
		s.places[s.fieldsByGoName[m.name].Text] = m
	}
	for _, state := range slices.Backward(s.m.States) {
		s.lastInside[state] = max(s.lastInside[state], state.Index)
		s.lastInside[state.Parent] = max(s.lastInside[state.Parent], s.lastInside[state])
	}
	for _, state := range s.m.States {
		for _, field := range state.Fields {
			s.owners[field.Text] = append(s.owners[field.Text], state)
		}
	}
}

// wholeShape returns that of one of the generated structs.
func (s *System) wholeShape(goName string) *shape {
	return s.recordShape(s.spec.Package.Scope().Lookup(goName).Type(), func(field *types.Var) *shape {
		if f := s.m.Field(field.Name()); goName != s.spec.Names.Data || !slices.ContainsFunc(s.m.Histories, func(h *model.State) bool { return h.Field == f }) {
			return s.shapeOf(field.Type())
		}
		// A history's record has a State and Data, which is another such struct.
		return s.recordShape(field.Type(), func(inner *types.Var) *shape {
			if inner.Name() == "State" {
				return s.shapeOf(inner.Type())
			}
			return s.recordShape(inner.Type(), func(recorded *types.Var) *shape { return s.shapeOf(recorded.Type()) })
		})
	})
}

func (s *System) recordShape(t types.Type, shapeOf func(*types.Var) *shape) *shape {
	sh := &shape{goType: t, kind: record}
	for field := range t.Underlying().(*types.Struct).Fields() {
		inner := shapeOf(field)
		sh.members, sh.parts = append(sh.members, member{field.Name(), len(sh.parts), inner}), append(sh.parts, inner.parts...)
	}
	s.shapes.Set(t, sh)
	return sh
}

func (s *System) machineOf(state *smt.Term, data value) machine {
	return append(machine{state}, data.terms...)
}

func (s *System) observedMachine(seen script.Machine) machine {
	return s.machineOf(s.Int(seen.State), s.observed(s.data, seen.Data))
}

// field returns the value of a data field, of which any declaration will do. It shares m's terms.
func (s *System) field(m machine, field *model.Field) value {
	if field == s.m.Deferred {
		return s.heldEvents()
	}
	return s.data.of(m[1:]...).at(s.places[field.Text])
}

// set gives a field of m a new value, where a condition holds.
func (s *System) set(m machine, when *smt.Term, field *model.Field, v value) {
	old := s.field(m, field)
	copy(old.terms, s.choose(when, v, old).terms)
}

func (s *System) clear(m machine, when *smt.Term, field *model.Field) {
	s.set(m, when, field, s.zero(s.places[field.Text].shape))
}

// holder returns the place in m of the state of a region, or of the machine for the root.
func (s *System) holder(m machine, region *model.State) **smt.Term {
	if region.IsRoot() {
		return &m[0]
	}
	return &s.field(m, region.Field).terms[0]
}

// isValue reports whether a state, while it is active, is that of the machine or of a region.
func isValue(state *model.State) bool { return (state.IsLeaf() || state.Parallel) && !state.IsRegion() }

// isActive returns the condition that a state is active in m, which has been created.
func (s *System) isActive(m machine, state *model.State) *smt.Term {
	anchor := state.Anchor()
	if anchor.IsRoot() {
		return s.True
	}
	last := s.lastInside[anchor]
	if anchor.Parallel {
		last = anchor.Index
	}
	return s.Within(*s.holder(m, anchor.Region()), s.Int(anchor.Index), s.Int(last))
}

func (s *System) isDone(m machine, state *model.State) *smt.Term {
	var regions, finals []*smt.Term
	for _, child := range state.Children {
		if state.Parallel {
			regions = append(regions, s.isDone(m, child))
		} else if child.Final {
			finals = append(finals, s.isActive(m, child))
		}
	}
	if state.Parallel {
		return s.And(regions...)
	}
	return s.Or(finals...)
}

// isValid returns what holds of every machine that exists: its states fit together, and it
// breaks no invariant, since no move or constructor lets it.
func (s *System) isValid(m machine) *smt.Term {
	values := map[*model.State][]*smt.Term{}
	for _, state := range s.m.States {
		if isValue(state) {
			values[state.Region()] = append(values[state.Region()], s.isActive(m, state))
		}
	}
	facts := []*smt.Term{s.Or(values[s.m.Root]...)}
	for _, state := range s.m.States {
		if state.Field != nil {
			facts = append(facts, s.If(s.isActive(m, state), s.Or(values[state]...), s.Equal(*s.holder(m, state), s.Int(0))))
		}
	}
	for _, invariant := range s.m.Invariants {
		facts = append(facts, s.Implies(s.isActive(m, invariant.State), s.holds(invariant.Expr, scope{machine: m}, s.False, s.newRisks())))
	}
	return s.And(facts...)
}
