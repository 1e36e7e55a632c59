package prove

import (
	"context"
	"math/big"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/gen/internal/prove/symbolic"
)

// A counter reaches its limit only after as many moves, which is too far to unroll. So the solver
// is asked for some steps, then a loop that moves each number by a constant, and then some more steps.
// It sees only the first round of the loop and the last. Those between are likely to go the same way,
// and running them on the generated code tells whether they do.
const (
	stepsBeforeLoop = 6
	longestLoop     = 4
	stepsAfterLoop  = 4
	mostRounds      = 1 << 17
)

// A leap is that question, for loops of one length.
type leap struct {
	*stepper
	length int
	// idle lets a frame outside the loop do nothing.
	idle *smt.Term
	// skipped, in frame 0, is how many rounds come before the last.
	skipped *smt.Term
	// sameInputs is that every round has the same arguments. Otherwise each may count the rounds.
	sameInputs smt.Formula
}

// The frames in which the first round and the last one begin, and the frame of the target.
func (l *leap) firstRound() int { return stepsBeforeLoop }
func (l *leap) lastRound() int  { return stepsBeforeLoop + l.length }
func (l *leap) target() int     { return stepsBeforeLoop + 2*l.length + stepsAfterLoop }

// leap looks for the open targets beyond a loop.
func (s *search) leap(ctx context.Context, slice time.Duration) {
	for length := 1; length <= longestLoop; length++ {
		checks := slices.DeleteFunc(s.open(), func(c *check) bool { return c.loopsTried >= length })
		if len(checks) > 0 && !s.leapWith(ctx, slice, length, checks) {
			return
		}
	}
}

// leapWith reports whether it has had the time for loops of one length.
func (s *search) leapWith(ctx context.Context, slice time.Duration, length int, checks []*check) bool {
	l := &leap{stepper: s.newStepper(ctx, slice, checks...), length: length, idle: s.NewBool(), skipped: s.NewInt(big.NewInt(2), big.NewInt(mostRounds))}
	defer s.close(ctx, l.Solver)
	l.assertSteps()
	l.assertLoop()
	for _, inputs := range []smt.Formula{l.sameInputs, l.At(0, s.True)} {
		for {
			checks = slices.DeleteFunc(checks, func(c *check) bool { return c.verdict != "" || c.loopsTried >= length })
			c, answer := l.find(l.target(), checks, inputs)
			if answer == smt.Unknown {
				return false
			}
			if c == nil {
				break
			}
			start := time.Now()
			c.loopsTried = length
			if steps := l.sequence(c, inputs); steps != nil && l.Err() == nil {
				s.try(ctx, c, steps)
			}
			l.end = l.end.Add(time.Since(start))
		}
	}
	for _, c := range checks {
		c.loopsTried = length
	}
	return true
}

// assertSteps links each frame to the next, but for the gap between the two rounds.
func (l *leap) assertSteps() {
	b := l.system
	l.Assert(l.At(0, l.are(l.variables, l.beginning())))
	for frame := range l.target() + 1 {
		l.define(frame)
		l.At(frame, l.idle)
	}
	for frame := range l.target() {
		l.Assert(l.At(frame, b.Or(l.idle, l.moves)))
		if frame >= l.firstRound() && frame < l.lastRound()+l.length {
			l.Assert(l.At(frame, b.Not(l.idle)))
		}
		for i, variable := range l.variables {
			if frame != l.lastRound()-1 {
				l.Link(frame+1, variable, frame, b.If(l.idle, variable, l.next[i]))
			}
		}
	}
}

// copyOf returns a variable that has, in frame 0, the value of a term in another frame.
func (l *leap) copyOf(frame int, t *smt.Term) *smt.Term {
	copied := l.system.NewBool()
	if !t.IsBool() {
		copied = l.system.NewInt(t.Bounds())
	}
	l.Link(0, copied, frame, t)
	return copied
}

// assertLoop says that the last round is like the first, and begins where the skipped ones end.
func (l *leap) assertLoop() {
	b := l.system
	// movesBy is that a term is further on by the skipped rounds, each of which moves it by a step.
	movesBy := func(first, last *smt.Term, step *big.Int) *smt.Term {
		return b.Equal(last, b.Add(first, b.Mul(l.skipped, b.Big(step))))
	}
	for i, variable := range l.variables {
		first, second := l.copyOf(l.firstRound(), variable), l.copyOf(l.lastRound()-1, l.next[i])
		last := l.copyOf(l.lastRound(), variable)
		ways := []*smt.Term{b.And(b.Equal(first, second), b.Equal(first, last))}
		for _, step := range b.StepSizes(variable) {
			ways = append(ways, b.And(b.Equal(second, b.Add(first, b.Big(step))), movesBy(first, last, step)))
		}
		l.Assert(l.At(0, b.Or(ways...)))
	}
	var same []*smt.Term
	for i := range l.length {
		l.Link(l.lastRound()+i, b.Chosen, l.firstRound()+i, b.Chosen)
		for _, step := range b.Steps[1:] {
			for _, input := range step.Inputs {
				first, last := l.copyOf(l.firstRound()+i, input), l.copyOf(l.lastRound()+i, input)
				ways := b.Equal(first, last)
				same = append(same, ways)
				if !input.IsBool() {
					ways = b.Or(ways, movesBy(first, last, big.NewInt(1)), movesBy(first, last, big.NewInt(-1)))
				}
				l.Assert(l.At(0, ways))
			}
		}
	}
	l.sameInputs = l.At(0, b.And(same...))
}

// sequence returns the steps of the case that has been found, with the skipped rounds filled in.
// It first makes that as short as it cheaply can.
func (l *leap) sequence(c *check, inputs smt.Formula) (steps []symbolic.Choice) {
	b, formulas := l.system, []smt.Formula{l.At(l.target(), c.target()), inputs}
	prefer := func(frame int, condition *smt.Term) {
		if f := l.At(frame, condition); l.Check(patience, append(formulas, f)...) == smt.Possible {
			formulas = append(formulas, f)
		}
	}
	for frame := range l.target() {
		prefer(frame, l.idle)
	}
	for most := mostRounds / 4; most > 2; most /= 4 {
		prefer(0, b.AtMost(l.skipped, b.Int(most)))
	}
	if l.Check(patience, formulas...) != smt.Possible {
		return nil
	}
	skipped := l.Values(0, l.skipped)[0]
	formulas = append(formulas, l.At(0, b.Equal(l.skipped, b.Big(skipped))))
	isIdle := make([]bool, l.target()+1)
	for frame := range l.target() {
		// Each frame that can be idle has been made so.
		isIdle[frame] = slices.Contains(formulas, l.At(frame, l.idle))
		formulas = append(formulas, l.At(frame, b.Equal(l.idle, b.Bool(isIdle[frame]))))
	}
	if l.Check(patience, formulas...) != smt.Possible {
		return nil
	}
	choices := l.choices(l.target() + 1)
	if c.Row == nil {
		choices = l.plainChoices(l.target()+1, formulas...)
	}
	for frame, choice := range choices {
		if frame == l.lastRound() {
			steps = append(steps, between(choices[l.firstRound():l.lastRound()], choices[l.lastRound():], int(skipped.Int64()))...)
		}
		if !isIdle[frame] {
			steps = append(steps, choice)
		}
	}
	return steps
}

// between returns the rounds after the first and before the last, with inputs that go evenly from the one to the other.
func between(first, last []symbolic.Choice, skipped int) (steps []symbolic.Choice) {
	for round := 1; round < skipped; round++ {
		for i, choice := range first {
			inputs := make([]*big.Int, len(choice.Inputs))
			for j, from := range choice.Inputs {
				inputs[j] = new(big.Int).Add(from, big.NewInt(int64(round*last[i].Inputs[j].Cmp(from))))
			}
			steps = append(steps, symbolic.Choice{Step: choice.Step, Inputs: inputs})
		}
	}
	return steps
}
