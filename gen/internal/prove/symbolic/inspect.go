package symbolic

import (
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// inspect evaluates what the runtime does on a machine at rest: the timeouts, as
// Deadlines does, and then the guards, as Available does.
func (s *System) inspect(m machine) *risks {
	r, in := s.newRisks(), scope{machine: m}
	finished := s.False
	for _, state := range s.m.Root.Children {
		if state.Final {
			finished = s.Or(finished, s.isActive(m, state))
		}
	}
	for owner, timeout := range s.m.Timeouts() {
		if timeout.Expr != nil {
			in.allowsOverflow = owner.Allows(source.Overflow)
			goType := s.spec.Info.TypeOf(s.spec.Expr(timeout.Expr, nil).Syntax)
			s.evaluate(timeout.Expr, goType, in, s.And(s.Not(finished), s.isActive(m, owner)), r)
		}
	}
	// Where a guard wraps, it matters only if a move evaluates it.
	in.allowsOverflow = true
	for _, event := range s.m.Events {
		s.inspectGuards(in, event, r)
	}
	return r
}

// inspectGuards evaluates the guards of an event that do not read it, row by row, until all
// of a row's hold. Unlike in a move, no guard that reads the event protects those after it.
func (s *System) inspectGuards(in scope, event *model.Event, r *risks) {
	var offers []*smt.Term
	for _, cell := range event.Cells {
		if slices.ContainsFunc(cell.Routes, func(route *model.Route) bool { return !route.Row.Ignore }) {
			offers = append(offers, s.isActive(in.machine, cell.State))
		}
	}
	goesOn := s.Or(offers...)
	for _, cell := range event.Cells {
		for _, route := range cell.Routes {
			holds := s.And(goesOn, s.isActive(in.machine, cell.State))
			for _, guard := range route.Row.Guards {
				if guard.If == nil || len(guard.If.Reads(goexpr.Event)) == 0 {
					holds = s.And(holds, s.guardHolds(in, guard, holds, r))
				}
			}
			goesOn = s.And(goesOn, s.Not(holds))
		}
	}
}
