package fsmtest

import (
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// checkNotStuck fails on a machine that has not finished, and that no event is able to move.
func (r *run) checkNotStuck(m machine) *violation {
	isWaived := func(name string) bool {
		state := slices.IndexFunc(r.states, func(s fsmimpl.State) bool { return s.Name == name })
		return r.plain.IsIn(m.boxed, uint16(state))
	}
	if m.final || slices.ContainsFunc(r.events, func(e *event) bool { return r.mayMove(m, e) }) || slices.ContainsFunc(r.facts.DeadEnds, isWaived) {
		return nil
	}
	return violated(neverStuck, "the machine is stuck in state %s: it has not finished, and no event can move it, whatever its arguments", r.stateName(m))
}

// mayMove is false only if that is certain. To ignore an event is no move. Nor is it to hold
// one, unless an expression reads the held events.
func (r *run) mayMove(m machine, e *event) (may bool) {
	// A guard that panics is for the other checks to report.
	defer func() {
		if recover() != nil {
			may = true
		}
	}()
	// Any guard that reads the arguments may hold for some that were not tried.
	fails := func(guard fsmimpl.Guard) bool { return guard.Test != 0 && !r.plain.Holds(m.boxed, guard.Test) }
	readsEvent := func(guard fsmimpl.Guard) bool { return guard.Test == 0 }
	for _, leaf := range m.leaves {
		for _, row := range e.rowsIn[leaf] {
			if slices.ContainsFunc(row.Guards, fails) {
				continue
			}
			if !row.Ignore && (!row.Defer || r.facts.ReadsHeld) {
				return true
			}
			if !slices.ContainsFunc(row.Guards, readsEvent) {
				break
			}
		}
	}
	return false
}
