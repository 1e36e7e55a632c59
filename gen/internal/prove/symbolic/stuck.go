package symbolic

import (
	"math/big"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// An Eliminator is [smt.Eliminator.Eliminate].
type Eliminator func(some, all []*smt.Term, t *smt.Term) *smt.Term

// automaticStepsAhead is how far a move is followed, to see whether it is refused after all.
const automaticStepsAhead = 4

// Stuck returns a goal for each state that a machine can wait in. Call it after [System.Goals].
//
// If movesCanFail is false, an event counts as moving a machine as soon as a row takes it. So the
// goals then prove something only together with those of the invariants, panics and endless moves.
func (s *System) Stuck(eliminate Eliminator, movesCanFail bool) (goals []*Goal) {
	for _, state := range s.m.States {
		if !isValue(state) || !state.Region().IsRoot() || state.Finishes() || state.Allows(source.DeadEnd) {
			continue
		}
		m := slices.Clone(s.current)
		m[0] = s.Int(state.Index)
		g := &Goal{Rule: source.Stuck, Subject: state.Text, Pos: state.Pos}
		// waits is that the machine may be stuck, and surelyWaits that it is whatever is unfollowed.
		waits := s.And(s.inspection.tried, s.isActive(s.current, state), s.Not(s.allowsDeadEnd(m, state)))
		surelyWaits := s.And(waits, s.guessesNothing())
		for _, step := range s.stepsIn(state) {
			if waits.IsFalse() {
				break
			}
			surely, perhaps := s.moves(m, step.event, step.input, movesCanFail)
			g.about = append(g.about, surely)
			args, guesses := s.dependingOn(step.input, surely, perhaps)
			if len(args) > 0 {
				surely, perhaps = eliminate(args, guesses, surely), eliminate(slices.Concat(args, guesses), nil, perhaps)
			}
			if len(args) > 0 && slices.Contains(step.input.parts, timePart) {
				waits = s.And(waits, s.timesLeaveRoom(m))
			}
			if surely == nil {
				surely = s.movesWithEdges(m, step, movesCanFail)
			}
			if perhaps == nil {
				perhaps = s.True
			}
			waits, surelyWaits = s.And(waits, s.Not(surely)), s.And(surelyWaits, s.Not(perhaps))
		}
		g.Targets, goals = []Target{{waits, true}, {surelyWaits, false}}, append(goals, g)
	}
	return goals
}

// timesLeaveRoom returns the condition that an argument can be well before or after each time in m.
// Without it, a machine that waits for a later time would be stuck at the last time there is.
func (s *System) timesLeaveRoom(m machine) *smt.Term {
	room, furthest := s.True, s.Big(powerOfTwo(90))
	for i, p := range s.data.parts {
		if p.role == isTime {
			s.assume(timesAreNear)
			room = s.And(room, s.Within(m[1+i], s.Neg(furthest), furthest))
		}
	}
	return room
}

// stepsIn returns those of the events with a row in a state, with the fewest arguments first.
func (s *System) stepsIn(state *model.State) (steps []*Step) {
	for _, leaf := range state.Leaves() {
		for _, cell := range leaf.Cells {
			if step := s.Steps[1+cell.Event.Index]; cell.Event != s.m.Auto && !slices.Contains(steps, step) {
				steps = append(steps, step)
			}
		}
	}
	slices.SortStableFunc(steps, func(a, b *Step) int { return len(a.Inputs) - len(b.Inputs) })
	return steps
}

// allowsDeadEnd returns the condition that an active state inside a parallel one waives it.
func (s *System) allowsDeadEnd(m machine, outer *model.State) *smt.Term {
	allows := s.False
	for state := range outer.Subtree() {
		if slices.Contains(state.Allow, source.DeadEnd) {
			allows = s.Or(allows, s.isActive(m, state))
		}
	}
	return allows
}

// moves returns the conditions that an event is sure to move a machine, and that it may.
// Holding it is no move, since that changes nothing unless an expression reads the queue.
func (s *System) moves(m machine, event *model.Event, args value, movesCanFail bool) (surely, perhaps *smt.Term) {
	e := s.take(m, event, args)
	holds := s.anyOf(e.taken, func(p pick) bool { return p.Row.Defer && s.readOfHeld != nil })
	if !movesCanFail {
		return e.moves, s.Or(e.moves, holds)
	}
	goesOn := s.And(e.moves, s.Not(e.fails))
	if s.m.Auto == nil {
		return goesOn, s.Or(goesOn, holds)
	}
	surely = s.False
	for i := 0; i <= automaticStepsAhead && !goesOn.IsFalse(); i++ {
		e = s.take(e.after, s.m.Auto, value{})
		goesOn = s.And(goesOn, s.Not(e.fails))
		surely, goesOn = s.Or(surely, s.And(goesOn, s.Not(e.picks))), s.And(goesOn, e.picks)
	}
	return surely, s.Or(surely, goesOn, holds)
}

// dependingOn returns the variables of some arguments, and the guesses that depend on those.
// Both are empty if the conditions have neither.
func (s *System) dependingOn(input value, conditions ...*smt.Term) (args, guesses []*smt.Term) {
	args = smt.Variables(input.terms...)
	depends := map[*smt.Term]bool{}
	var dependsOnArgs func(t *smt.Term) bool
	dependsOnArgs = func(t *smt.Term) bool {
		if _, known := depends[t]; !known {
			depends[t] = slices.Contains(args, t) || s.guesses[t] != nil && slices.ContainsFunc(smt.Variables(s.guesses[t].operands...), dependsOnArgs)
		}
		return depends[t]
	}
	found := slices.DeleteFunc(smt.Variables(conditions...), func(t *smt.Term) bool { return !dependsOnArgs(t) })
	if len(found) == 0 {
		return nil, nil
	}
	return args, slices.DeleteFunc(found, func(t *smt.Term) bool { return s.guesses[t] == nil })
}

// movesWithEdges returns the condition that an event moves a machine with one of a few
// arguments. It is for when the solver cannot speak of them all.
func (s *System) movesWithEdges(m machine, step *Step, movesCanFail bool) *smt.Term {
	moves := s.False
	for _, n := range []*big.Int{big.NewInt(0), big.NewInt(1), big.NewInt(2), big.NewInt(-1), timePart.high, timePart.low} {
		args := s.zero(step.input.shape)
		for i, p := range args.parts {
			if p.role == isNumber || p.role == isTime {
				args.terms[i] = s.Big(slices.MinFunc([]*big.Int{slices.MaxFunc([]*big.Int{n, p.low}, (*big.Int).Cmp), p.high}, (*big.Int).Cmp))
			}
		}
		surely, _ := s.moves(m, step.event, args, movesCanFail)
		moves = s.Or(moves, surely)
	}
	return moves
}
