package symbolic

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/proveimpl/script"
	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// Confirm describes how generated code has come to a goal other than a row's, in playing a
// script. It returns nothing if that has not, or if it is not certain.
func (s *System) Confirm(g *Goal, played script.Script, seen *script.Outcome, isImpossible func(*smt.Term) bool) string {
	move := "a new machine"
	if n := len(played.Events); n > 0 {
		move = s.m.Events[played.Events[n-1].Index].Text + " in state " + seen.Before.Name
	}
	switch {
	case seen.Ending == script.Derailed:
	case g.Rule == source.BrokenInvariant && seen.Ending == script.Invariant && seen.Detail == g.Subject:
		if len(played.Events) == 0 {
			move = "an automatic row of a new machine"
		} else if s.m.Auto != nil {
			move += ", or an automatic row after it,"
		}
		return fmt.Sprintf("no guard keeps %s from breaking invariant %q", move, g.Subject)
	case g.Rule == source.EndlessMove && seen.Ending == script.Unsettled:
		return fmt.Sprintf("after %s, automatic rows are still being taken after %d steps", move, mostSteps)
	case g.Rule == source.FalseClaim && slices.Contains(seen.BrokenClaims, g.claim):
		return "the guards allow moves that break the claim " + g.Subject
	case g.Rule == source.Stuck && seen.Ending == script.Accepted && !seen.Moves && isImpossible(s.canMove(seen.After)):
		return fmt.Sprintf("a machine can be stuck in state %s: it has not finished, and no event can move it", seen.After.Name)
	case g.Rule == source.Panic && s.hasPanicked(g.site, played, seen):
		return fmt.Sprintf("%s %s: %s", g.site.text, g.site.fault, seen.Detail)
	case g.Rule == source.Overflow && s.hasWrapped(g.site, played, seen):
		return g.site.text + " " + g.site.fault
	}
	return ""
}

// canMove returns the condition that an event with arguments may move a real machine, or that this
// has finished or may wait. The program has tried the other events itself.
func (s *System) canMove(seen script.Machine) *smt.Term {
	m, state := s.observedMachine(seen), s.m.States[seen.State-1]
	ways := []*smt.Term{s.Bool(state.Finishes() || state.Allows(source.DeadEnd)), s.allowsDeadEnd(m, state)}
	for _, step := range s.stepsIn(state) {
		_, perhaps := s.moves(m, step.event, step.input, true)
		if args, _ := s.dependingOn(step.input, perhaps); len(args) > 0 || s.readOfHeld != nil {
			ways = append(ways, perhaps)
		}
	}
	return s.Or(ways...)
}

// A rerun is the last move of a script, worked out from the real machine and the real arguments.
type rerun struct {
	// when has the condition at each site. Unless something is unfollowed, it is a constant.
	when map[site]*smt.Term
	// after is where it ends, and fails that it is refused. They mean something only if it has ended.
	after    machine
	fails    *smt.Term
	hasEnded bool
}

func (s *System) rerun(played script.Script, seen *script.Outcome) rerun {
	var e *effect
	if n := len(played.Events); n == 0 {
		e = s.create(s.observed(s.data, played.Data))
	} else {
		step := s.Steps[1+played.Events[n-1].Index]
		e = s.take(s.observedMachine(seen.Before), step.event, s.observed(step.input.shape, played.Events[n-1].Args))
	}
	r := rerun{when: map[site]*smt.Term{}, fails: s.False}
	note := func(found *risks, reached *smt.Term) {
		for _, at := range found.sites {
			if r.when[at] == nil {
				r.when[at] = s.False
			}
			r.when[at] = s.Or(r.when[at], s.And(reached, found.when[at]))
		}
	}
	// Past what cannot be followed, the terms would only grow.
	const mostUncertain = 8
	reached := s.True
	for steps, uncertain := 0, 0; steps <= mostSteps && uncertain < mostUncertain; steps++ {
		note(e.risks, reached)
		r.after, r.fails = e.after, s.Or(r.fails, s.And(reached, e.fails))
		reached = s.And(reached, e.moves, s.Not(e.fails))
		r.hasEnded = reached.IsFalse() || s.m.Auto == nil
		if r.hasEnded {
			break
		}
		if !reached.IsTrue() {
			uncertain++
		}
		e = s.take(e.after, s.m.Auto, value{})
	}
	if seen.Ending == script.Accepted {
		note(s.inspect(s.observedMachine(seen.After)), s.True)
	}
	return r
}

// hasPanicked reports whether the program has panicked, and no other site can be to blame.
func (s *System) hasPanicked(at site, played script.Script, seen *script.Outcome) bool {
	if seen.Ending != script.Panicked && seen.PanicsIn == "" {
		return false
	}
	r := s.rerun(played, seen)
	for other, when := range r.when {
		if other.rule == source.Panic && other != at && !when.IsFalse() {
			return r.when[at] != nil && r.when[at].IsTrue()
		}
	}
	return r.when[at] != nil && !r.when[at].IsFalse()
}

// hasWrapped reports whether a site is sure to have wrapped, and the program has ended as that
// would have it. Go does not tell when it wraps.
func (s *System) hasWrapped(at site, played script.Script, seen *script.Outcome) bool {
	r := s.rerun(played, seen)
	switch {
	case r.when[at] == nil || !r.when[at].IsTrue():
		return false
	case seen.Ending == script.Invariant || seen.Ending == script.Panicked:
		return !r.fails.IsFalse()
	case seen.Ending != script.Accepted || !r.hasEnded:
		return true
	}
	for i, t := range s.observedMachine(seen.After) {
		isStateOrNumber := i == 0 || s.data.parts[i-1].role == isNumber
		if isStateOrNumber && r.after[i].Value() != nil && r.after[i] != t {
			return false
		}
	}
	return !r.fails.IsTrue()
}
