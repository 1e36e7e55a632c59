package prove

import (
	"context"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/proveimpl/script"
	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/gen/internal/prove/symbolic"
)

// A search is the work on one spec.
type search struct {
	Task
	*symbolic.System
	player *player
	checks []*check
	// hasGoals is whether checks has those of the invariants, and stuckIsSettled whether a
	// machine that cannot reach the goal of a state is not stuck there.
	hasGoals, stuckIsSettled bool
	// retargeted is whether a check has gone on to another target in this round.
	retargeted bool
	hasWalked  bool
	// hunches has those that are left, and never is that one of them holds, once they are all proved.
	hunches []*smt.Term
	never   *smt.Term
	// failure is the last error of z3's that was not for want of time.
	failure error
}

// A check is a goal, and how far the search for it has come.
type check struct {
	*symbolic.Goal
	// verdict is empty while it is open.
	verdict Verdict
	// message says how it is broken, and shown has the way there.
	message string
	shown   *script.Sequence
	// rejected counts the ways to it that were not real. While it is open, that is the place of its target.
	rejected int
	attempts
}

// attempts has what has been tried on a check's present target.
type attempts struct {
	triedOneStep bool
	// cleanSteps is the length up to which no sequence reaches it.
	cleanSteps int
	// loopsTried is the length up to which no loop seems to lead to it.
	loopsTried int
	// hornTries counts those that have run out of time.
	hornTries int
	// hornMisleads is that the Horn clauses have a way to it that the exact steps do not.
	hornMisleads bool
}

// target returns the one that is sought, or the last if the ways to all of them have been rejected.
func (c *check) target() *smt.Term { return c.Targets[min(c.rejected, len(c.Targets)-1)].Term }

func (s *search) add(goals []*symbolic.Goal) {
	for _, g := range goals {
		s.checks = append(s.checks, &check{Goal: g})
	}
}

// open returns the checks that are.
func (s *search) open() []*check {
	return slices.DeleteFunc(slices.Clone(s.checks), func(c *check) bool { return c.verdict != "" })
}

func isOfRow(c *check) bool { return c.Row != nil }

// The time that each way of searching gets in the first round, and the steps that it unrolls.
const (
	firstSlice = 2 * time.Second
	firstSteps = 6
)

// decide takes turns at the ways of searching, since each is quick on questions that the
// others cannot answer. Each round has twice the time of the one before.
func (s *search) decide(ctx context.Context) {
	for slice, steps := firstSlice, firstSteps; len(s.open()) > 0 && ctx.Err() == nil; {
		s.retargeted = false
		s.tryOneStep(ctx, slice, slices.DeleteFunc(s.open(), isOfRow))
		s.unroll(ctx, slice, steps)
		if s.retargeted {
			continue
		}
		s.wander(ctx, 8*slice)
		s.sift(ctx, 4*slice)
		// Most rows can be taken, so it is quicker to look for a way to them first.
		s.tryOneStep(ctx, slice, s.open())
		s.solveHornClauses(ctx, slice)
		s.leap(ctx, slice)
		slice, steps = min(2*slice, s.Limit), min(2*steps, longestUnrolling)
	}
}

// tryOneStep asks of some targets whether any machine that could exist is at one, reachable or not.
func (s *search) tryOneStep(ctx context.Context, slice time.Duration, checks []*check) {
	checks = slices.DeleteFunc(checks, func(c *check) bool { return c.triedOneStep })
	if len(checks) == 0 {
		return
	}
	solver := s.Start(ctx)
	defer s.close(ctx, solver)
	if s.never != nil {
		solver.Assert(solver.At(0, s.Not(s.never)))
	}
	end := time.Now().Add(4 * slice)
	for _, c := range checks {
		answer := smt.Impossible
		if !c.target().IsFalse() {
			answer = solver.Check(min(slice/2, time.Until(end)), solver.At(0, c.target()))
		}
		c.triedOneStep = answer == smt.Possible
		if answer == smt.Impossible {
			s.cannotReach(c)
		}
		if time.Now().After(end) {
			return
		}
	}
}

func (s *search) close(ctx context.Context, solver *smt.Solver) {
	solver.Close()
	s.noteFailure(ctx, solver.Err())
}

func (s *search) noteFailure(ctx context.Context, err error) {
	if ctx.Err() == nil && smt.IsComplaint(err) {
		s.failure = err
	}
}

// cannotReach concludes from a target that is out of reach.
func (s *search) cannotReach(c *check) {
	switch {
	case !c.Targets[c.rejected].Settles:
		s.conclude(c, Unknown)
	case c.Row != nil:
		c.message = "this row is never taken, whatever the data"
		s.conclude(c, Broken)
	default:
		s.conclude(c, Proved)
	}
}

func (s *search) conclude(c *check, verdict Verdict) {
	c.verdict = verdict
	decided := 0
	for _, other := range s.checks {
		if other.verdict != "" {
			decided++
		}
	}
	s.Progress(decided, len(s.checks))
}

// walksPerScript is how many random walks look for rows that the solver cannot lead to.
const walksPerScript = 400

// try plays a way to a check's target on the generated code, and concludes the check if it is real.
func (s *search) try(ctx context.Context, c *check, choices []symbolic.Choice) {
	played := s.Script(choices)
	seen := s.play(played, 0)
	if seen == nil || c.Row != nil {
		return
	}
	c.message = s.Confirm(c.Goal, played, seen, func(t *smt.Term) bool {
		solver := s.Start(ctx)
		defer s.close(ctx, solver)
		return t.IsFalse() || solver.Check(s.Limit/10, solver.At(0, t)) == smt.Impossible
	})
	if c.message != "" {
		c.shown = s.shown(c, seen)
		s.conclude(c, Broken)
	}
}

// confirm is try for a way that is exact but for what is not followed. If it is not real, the
// solver would only find it again, so the check goes on to its next target.
func (s *search) confirm(ctx context.Context, c *check, choices []symbolic.Choice) {
	s.try(ctx, c, choices)
	if c.Row != nil && c.verdict == "" && len(s.UnfollowedIn(c.Goal)) > 0 {
		s.play(s.Script(choices), walksPerScript)
	}
	if c.verdict != "" || ctx.Err() != nil {
		return
	}
	c.rejected++
	c.attempts, s.retargeted = attempts{}, true
	if c.rejected == len(c.Targets) || s.player.err != nil {
		s.conclude(c, Unknown)
	}
}

// play returns nil if the program cannot run. Any row that it takes is proved.
func (s *search) play(played script.Script, walks int) *script.Outcome {
	seen := s.player.play(played, walks)
	for _, c := range s.checks {
		if seen != nil && c.Row != nil && c.verdict != Proved && slices.Contains(seen.Rows, c.Row.Number) {
			s.conclude(c, Proved)
		}
	}
	return seen
}
