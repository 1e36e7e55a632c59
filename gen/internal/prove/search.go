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
	// rejected counts the ways to it that were not real, and so is the place of its target.
	rejected int
	attempts
}

// attempts has what has been tried on a check's present target.
type attempts struct {
	triedOneStep bool
	// cleanSteps is the length up to which no sequence reaches it.
	cleanSteps int
	// hornMisleads is that the Horn clauses have a way to it that the exact steps do not.
	hornMisleads bool
}

func (c *check) target() *smt.Term { return c.Targets[c.rejected].Term }

func (s *search) add(goals []*symbolic.Goal) {
	for _, g := range goals {
		s.checks = append(s.checks, &check{Goal: g})
	}
}

// open returns the checks that are, with those of the rows last.
func (s *search) open() (open []*check) {
	for _, ofRows := range []bool{false, true} {
		for _, c := range s.checks {
			if c.verdict == "" && (c.Row != nil) == ofRows {
				open = append(open, c)
			}
		}
	}
	return open
}

// The time that each way of searching gets in the first round, and the steps that it unrolls.
const (
	firstSlice = 2 * time.Second
	firstSteps = 8
)

// decide takes turns at the ways of searching, since each is quick on questions that the
// others cannot answer. Each round has twice the time of the one before.
func (s *search) decide(ctx context.Context) {
	for slice, steps := firstSlice, firstSteps; len(s.open()) > 0 && ctx.Err() == nil; {
		s.retargeted = false
		s.tryOneStep(ctx, slice)
		s.unroll(ctx, slice, steps)
		if s.retargeted {
			continue
		}
		s.wander(ctx, 4*slice)
		s.solveHornClauses(ctx, slice)
		slice, steps = min(2*slice, s.Limit), min(2*steps, longestUnrolling)
	}
}

// tryOneStep asks of each target whether any machine that could exist is at it, reachable or not.
func (s *search) tryOneStep(ctx context.Context, slice time.Duration) {
	solver := smt.Start(ctx)
	defer s.close(ctx, solver)
	end := time.Now().Add(4 * slice)
	for _, c := range s.open() {
		switch {
		case c.target().IsFalse():
			s.cannotReach(c)
		case c.triedOneStep || solver.Err() != nil || time.Now().After(end):
		default:
			answer := solver.Check(slice/2, solver.At(0, c.target()))
			c.triedOneStep = answer == smt.Possible
			if answer == smt.Impossible {
				s.cannotReach(c)
			}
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
const walksPerScript = 2000

// confirm plays a way to a check's target on the generated code.
func (s *search) confirm(ctx context.Context, c *check, choices []symbolic.Choice) {
	played := s.Script(choices)
	seen := s.play(played, 0)
	if c.Row != nil && seen != nil && c.verdict == "" {
		s.play(played, walksPerScript)
	}
	if c.Row == nil && seen != nil {
		c.message = s.Confirm(c.Goal, played, seen, func(t *smt.Term) bool {
			solver := smt.Start(ctx)
			defer s.close(ctx, solver)
			return t.IsFalse() || solver.Check(s.Limit/10, solver.At(0, t)) == smt.Impossible
		})
	}
	switch {
	case c.verdict != "":
	case c.message != "":
		c.shown = s.shown(c, seen)
		s.conclude(c, Broken)
	case ctx.Err() != nil:
		// It may have been real, and there is no time to tell.
	case c.rejected+1 < len(c.Targets) && seen != nil:
		c.rejected++
		c.attempts, s.retargeted = attempts{}, true
	default:
		c.rejected++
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
