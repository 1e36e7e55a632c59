package gen

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/proveimpl/script"
	"github.com/fsmkit/fsmkit/gen/internal/emit"
	"github.com/fsmkit/fsmkit/gen/internal/prove"
	"github.com/fsmkit/fsmkit/spec"
)

// ProveOptions configures [Prove].
type ProveOptions struct {
	// Dir and Tags are those of [Options].
	Dir, Tags string
	// Timeout limits the time for each machine. The default is a minute.
	Timeout time.Duration
	// Progress, if it is set, is told how many of a machine's checks have been decided.
	Progress func(machine string, decided, checks int)
}

// A Proof is what has been decided of one machine. Its fields are File, Machine, Results
// and Assumptions, and its JSON is that of "fsmgen prove --json".
type Proof = prove.Proof

// A ProofResult is the outcome of one check. Its fields are Check, Subject, [Verdict], File,
// Line, Column, Message and [Counterexample]. For a check that is not proved, its String
// method returns a finding, with any counterexample as Go.
type ProofResult = prove.Result

// A Verdict says whether a check holds. It is a string.
type Verdict = prove.Verdict

// The verdicts.
const (
	// VerdictProved means that the check holds, given the proof's Assumptions.
	VerdictProved Verdict = prove.Proved
	// VerdictBroken means that it does not hold.
	VerdictBroken Verdict = prove.Broken
	// VerdictUnknown means that it was not decided. The result's Message says why.
	VerdictUnknown Verdict = prove.Unknown
)

// A Counterexample shows how to break a check. Its field Data is the starting data, as JSON by
// field name. Events lists the events to fire, each with its name in Event and its JSON
// arguments in Args. Go is the same as Go statements.
type Counterexample = script.Sequence

// Prove uses the z3 program to decide, for all data, whether a machine can break an invariant
// or a claim, get stuck, panic or overflow, and whether each row can be taken. It returns one
// proof for each machine. It builds their package with the code that [Generate] would write,
// and confirms every counterexample by running it there.
//
// Its findings are those of Generate. If a spec has an error, there are no proofs. Prove fails
// where Generate does, if z3 is missing, and if ctx ends.
func Prove(ctx context.Context, options ProveOptions, machines ...*spec.Machine) ([]*Proof, []spec.Finding, error) {
	if err := prove.FindSolver(); err != nil {
		return nil, nil, err
	}
	c := newCompilation(Options{Dir: options.Dir, Tags: options.Tags}, machines...)
	files, err := c.run()
	if files == nil {
		return nil, c.report.Findings(), err
	}
	program, err := c.buildProgram(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	var proofs []*Proof
	for _, typed := range c.typed {
		task := prove.Task{Spec: typed, Files: c.pkg.Files, Program: program, Limit: cmp.Or(options.Timeout, time.Minute)}
		task.Progress = func(decided, checks int) {
			if options.Progress != nil {
				options.Progress(typed.Machine.Text, decided, checks)
			}
		}
		proofs = append(proofs, task.Run(ctx))
	}
	if err := errors.Join(ctx.Err(), program.Close()); err != nil {
		return nil, nil, err
	}
	return proofs, c.report.Findings(), nil
}

// buildProgram starts to build the one that plays scripts on the machines.
func (c *compilation) buildProgram(ctx context.Context, generated []File) (*prove.Program, error) {
	files := map[string][]byte{"fsmgen_prove_test.go": emit.PlayerMain(c.pkg.Name)}
	for i, u := range c.units {
		player, err := emit.Player(u)
		if err != nil {
			return nil, err
		}
		files[fileName(u.Machine)], files[testFileName(u.Machine)] = generated[i].Content, player
	}
	return prove.Build(ctx, c.dir, c.pkg.BuildFlags, files)
}
