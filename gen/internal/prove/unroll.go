package prove

import (
	"context"
	"math/big"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/gen/internal/prove/symbolic"
)

// longestUnrolling is the most steps that are written out one after another.
const longestUnrolling = 512

// patience is the time for a question that only makes a counterexample easier to read.
const patience = 2 * time.Second

// A stepper is a solver that knows the steps, as far as they bear on some checks.
type stepper struct {
	*smt.Solver
	system    *symbolic.System
	variables []*smt.Term
	// next has the value of each variable after the chosen step, and moves is that this can be taken.
	next             []*smt.Term
	moves, practical *smt.Term
	// end is when its time is up.
	end time.Time
}

func (s *search) newStepper(ctx context.Context, slice time.Duration, checks ...*check) *stepper {
	var targets, whens, practical []*smt.Term
	for _, c := range checks {
		targets = append(targets, c.target())
	}
	st := &stepper{system: s.System, variables: s.Cone(targets...)}
	st.next = slices.Clone(st.variables)
	for i, step := range s.Steps {
		whens, practical = append(whens, step.When), append(practical, step.Practical)
		for j, variable := range st.variables {
			if next := step.Next[variable]; next != nil {
				st.next[j] = s.If(s.Equal(s.Chosen, s.Int(i)), next, st.next[j])
			}
		}
	}
	st.moves, st.practical = s.Or(whens...), s.And(practical...)
	st.Solver, st.end = s.Start(ctx), time.Now().Add(slice)
	return st
}

func (st *stepper) check(formulas ...smt.Formula) smt.Answer {
	if time.Now().After(st.end) {
		return smt.Unknown
	}
	return st.Check(time.Until(st.end), formulas...)
}

// are returns the condition that each of some terms has a value.
func (st *stepper) are(terms []*smt.Term, values []*big.Int) *smt.Term {
	conditions := make([]*smt.Term, len(terms))
	for i, t := range terms {
		conditions[i] = st.system.Equal(t, st.system.Like(t, values[i]))
	}
	return st.system.And(conditions...)
}

// beginning returns the values that the variables start with.
func (st *stepper) beginning() []*big.Int {
	return slices.Repeat([]*big.Int{new(big.Int)}, len(st.variables))
}

// define makes sure that a frame has the terms whose values are read.
func (st *stepper) define(frame int) {
	st.Assert(st.At(frame, st.practical))
	for _, step := range st.system.Steps {
		for _, input := range step.Inputs {
			st.At(frame, input)
		}
	}
}

// choices returns the steps of some frames, in the case that the last question has found.
func (st *stepper) choices(frames int) []symbolic.Choice {
	choices := make([]symbolic.Choice, frames)
	for frame := range choices {
		step := st.system.Steps[st.Values(frame, st.system.Chosen)[0].Int64()]
		choices[frame] = symbolic.Choice{Step: step, Inputs: st.Values(frame, step.Inputs...)}
	}
	return choices
}

// plainChoices is choices for a person to read: each input is as near to zero as the formulas
// let it be, given those before it. The last question must have found them possible.
func (st *stepper) plainChoices(frames int, formulas ...smt.Formula) []symbolic.Choice {
	const mostInputs = 200
	b, choices, tried := st.system, st.choices(frames), 0
	for frame, choice := range choices {
		formulas = append(formulas, st.At(frame, b.Equal(b.Chosen, b.Int(slices.Index(b.Steps, choice.Step)))))
	}
	for frame := range choices {
		for i, input := range choices[frame].Step.Inputs {
			for _, plain := range plainValues(b.Builder, input) {
				f := st.At(frame, plain)
				isAlreadyPlain := choices[frame].Inputs[i].Sign() == 0
				tried++
				if isAlreadyPlain || tried < mostInputs && st.Check(patience, append(formulas, f)...) == smt.Possible {
					formulas = append(formulas, f)
					if !isAlreadyPlain {
						choices = st.choices(frames)
					}
					break
				}
			}
		}
	}
	return choices
}

// plainValues returns conditions on an input, the plainest first.
func plainValues(b *smt.Builder, input *smt.Term) []*smt.Term {
	if input.IsBool() {
		return []*smt.Term{b.Not(input)}
	}
	var conditions []*smt.Term
	for _, span := range [][2]int{{0, 0}, {1, 1}, {2, 2}, {-1, -1}, {0, 100}, {-100_000, 100_000}} {
		conditions = append(conditions, b.Within(input, b.Int(span[0]), b.Int(span[1])))
	}
	return conditions
}

// unroll looks for the open targets at the end of ever longer sequences, up to a number of steps.
func (s *search) unroll(ctx context.Context, slice time.Duration, steps int) {
	checks := slices.DeleteFunc(s.open(), func(c *check) bool { return c.cleanSteps >= steps })
	if len(checks) == 0 {
		return
	}
	st := s.newStepper(ctx, slice, checks...)
	defer s.close(ctx, st.Solver)
	// A check that goes on to another target waits for the next round.
	targetOf := map[*check]int{}
	for _, c := range checks {
		targetOf[c] = c.rejected
	}
	isDone := func(c *check) bool { return c.verdict != "" || c.rejected != targetOf[c] }
	st.Assert(st.At(0, st.are(st.variables, st.beginning())))
	for frame := 0; frame < steps && len(checks) > 0; frame++ {
		st.define(frame)
		for isClean := false; !isClean; {
			checks = slices.DeleteFunc(checks, isDone)
			sought := slices.DeleteFunc(slices.Clone(checks), func(c *check) bool { return c.cleanSteps > frame })
			switch s.seek(ctx, st, frame, sought) {
			case smt.Unknown:
				return
			case smt.Impossible:
				isClean = true
			}
		}
		st.Assert(st.At(frame, st.moves))
		for i, variable := range st.variables {
			st.Link(frame+1, variable, frame, st.next[i])
		}
	}
}

// find returns one of some checks whose target is possible in a frame, given some formulas, or else nil.
func (st *stepper) find(frame int, checks []*check, given ...smt.Formula) (*check, smt.Answer) {
	targets, formulas := make([]*smt.Term, len(checks)), make([]smt.Formula, len(checks))
	for i, c := range checks {
		targets[i], formulas[i] = c.target(), st.At(frame, c.target())
	}
	if answer := st.check(append(given, smt.Any(formulas...))...); answer != smt.Possible {
		return nil, answer
	}
	found := slices.IndexFunc(st.Values(frame, targets...), func(isHit *big.Int) bool { return isHit.Sign() != 0 })
	if found < 0 {
		return nil, smt.Unknown
	}
	return checks[found], smt.Possible
}

// seek looks for one of the targets of some checks in a frame, and has the way there confirmed.
func (s *search) seek(ctx context.Context, st *stepper, frame int, checks []*check) smt.Answer {
	found, answer := st.find(frame, checks)
	if answer == smt.Impossible {
		for _, c := range checks {
			c.cleanSteps = frame + 1
		}
	}
	if found == nil {
		return answer
	}
	// Only the search counts against its time.
	defer func(start time.Time) { st.end = st.end.Add(time.Since(start)) }(time.Now())
	choices := st.choices(frame + 1)
	if found.Row == nil {
		choices = st.plainChoices(frame+1, st.At(frame, found.target()))
	}
	if st.Err() != nil || ctx.Err() != nil {
		return smt.Unknown
	}
	s.confirm(ctx, found, choices)
	return answer
}
