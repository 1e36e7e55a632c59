// Package prove decides the goals of a machine with z3, and runs each sequence that it finds on
// the generated code before it believes it. It imports the packages below it, and what typecheck makes.
package prove

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"os/exec"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/gen/internal/prove/symbolic"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// FindSolver returns an error that says how to get z3, if that is missing.
func FindSolver() error {
	if _, err := exec.LookPath(smt.Program); err != nil {
		return errors.New(`proving needs the z3 program, 4.8.12 or later, on the PATH; get it with "apt install z3" or "brew install z3", or from https://github.com/Z3Prover/z3/releases`)
	}
	return nil
}

// A Task is one spec to prove.
type Task struct {
	Spec *typecheck.Spec
	// Files are the others in its package.
	Files []*ast.File
	// Program has the spec's generated code.
	Program *Program
	Limit   time.Duration
	// Progress is told how many of the checks so far have been decided.
	Progress func(decided, checks int)
}

// mostTerms bounds the memory that the formulas of one spec take, to about half a gigabyte.
const mostTerms = 1_500_000

// An interruption is the panic that ends the building of formulas, with the reason.
type interruption string

const timeRanOut = "the time ran out"

// Run returns what can be decided within the limit, or before ctx ends.
func (t Task) Run(ctx context.Context) *Proof {
	ctx, cancel := context.WithTimeout(ctx, t.Limit)
	defer cancel()
	s := &search{Task: t, player: t.Program.player(ctx, t.Spec.Names.Type)}
	defer s.player.close()
	reason := s.run(ctx)
	return s.proof(reason)
}

// run returns why it has left any check open.
func (s *search) run(ctx context.Context) (reason string) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case interruption:
			reason = string(value)
		default:
			panic(value)
		}
	}()
	s.System = symbolic.New(s.Spec, s.Files, func(terms int) {
		if terms > mostTerms {
			panic(interruption(fmt.Sprintf("the spec needs more than %d terms", mostTerms)))
		}
		if ctx.Err() != nil {
			panic(interruption(timeRanOut))
		}
	})
	s.add(s.Goals())
	s.hasGoals = true
	s.decideAll(ctx)
	return timeRanOut
}

// decideAll first takes an event to move a machine as soon as a row takes it. Only if a move
// may fail after that does it ask again, with the harder question.
func (s *search) decideAll(ctx context.Context) {
	// Some time is kept for that.
	first, cancel := context.WithTimeout(ctx, s.Limit*4/5)
	defer cancel()
	s.add(s.stuckGoals(first, false))
	s.decide(first)
	if s.allProved(source.BrokenInvariant, source.Panic, source.EndlessMove) {
		s.stuckIsSettled = true
		s.decide(ctx)
		return
	}
	for _, harder := range s.stuckGoals(ctx, true) {
		i := slices.IndexFunc(s.checks, func(c *check) bool { return c.Rule == source.Stuck && c.Subject == harder.Subject })
		if s.checks[i].verdict != Broken {
			s.checks[i] = &check{Goal: harder}
		}
	}
	// The harder question does not follow a move into the held events that it releases.
	s.stuckIsSettled = s.Spec.Machine.Deferred == nil
	s.decide(ctx)
	s.stuckIsSettled = s.stuckIsSettled || !slices.ContainsFunc(s.checks, func(c *check) bool { return c.verdict != Proved && s.CanFailRelease(c.Goal) })
}

func (s *search) stuckGoals(ctx context.Context, movesCanFail bool) []*symbolic.Goal {
	solver := smt.StartEliminator(ctx)
	defer func() { solver.Close() }()
	return s.Stuck(func(some, all []*smt.Term, t *smt.Term) *smt.Term {
		if solver.Err() != nil {
			solver.Close()
			solver = smt.StartEliminator(ctx)
		}
		return solver.Eliminate(s.Builder, max(s.Limit/20, firstSlice), some, all, t)
	}, movesCanFail)
}

func (s *search) allProved(rules ...source.Rule) bool {
	return !slices.ContainsFunc(s.checks, func(c *check) bool { return slices.Contains(rules, c.Rule) && c.verdict != Proved })
}
