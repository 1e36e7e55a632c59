package gen

import (
	"cmp"
	"context"
	"errors"
	"time"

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

// A ProofResult is the verdict on one check. Its fields are Check, Subject, Verdict ("proved",
// "broken" or "unknown"), File, Line, Column, Message and Counterexample. Its String method
// gives one that is not proved as a finding, with the counterexample as Go.
type ProofResult = prove.Result

// Prove decides the checks of machines for all data, with the z3 program. It builds their
// package with the code that [Generate] would write, and runs every counterexample on that.
//
// Its findings are those of Generate. If a spec has an error, there are no proofs. The error
// is as for Generate, or says that z3 is missing, or is that of ctx.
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
