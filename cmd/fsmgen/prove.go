package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	// The program that prove builds imports this, so "go mod vendor" must bring it along with the tool.
	_ "github.com/fsmkit/fsmkit/fsm/fsmtest/proveimpl"
	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec"
)

// errUnknown ends a proof that has found nothing broken, and has not decided everything.
var errUnknown = errors.New("unknown")

func proveCommand() *cobra.Command {
	var where gen.Options
	var timeout time.Duration
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "prove [flags] SPEC...",
		Short: "Prove, for all data, that no machine gets stuck or breaks an invariant",
		Args:  arguments(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, patterns []string) error {
			if timeout <= 0 {
				return misuse(cmd, errors.New("--timeout must be longer than zero"))
			}
			proofs, err := runProofs(cmd, patterns, gen.ProveOptions{Dir: where.Dir, Tags: where.Tags, Timeout: timeout})
			if err != nil {
				return err
			}
			if asJSON {
				return cmp.Or(printJSON(cmd, proofs), worstVerdict(proofs))
			}
			return cmp.Or(printProofs(cmd, proofs), worstVerdict(proofs))
		},
	}
	packageFlags(cmd, &where)
	cmd.Flags().DurationVar(&timeout, "timeout", time.Minute, "the `TIME` after which what is left of a spec is unknown")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the verdicts and counterexamples to standard output as a JSON array")
	return cmd
}

// runProofs prints the errors of specs that have any. Warnings are for check.
func runProofs(cmd *cobra.Command, patterns []string, options gen.ProveOptions) ([]*gen.Proof, error) {
	machines, findings, err := load(patterns)
	if err != nil {
		return nil, err
	}
	if isTerminal(cmd.ErrOrStderr()) {
		const eraseLine = "\r\x1b[K"
		options.Progress = func(machine string, decided, checks int) {
			fmt.Fprintf(cmd.ErrOrStderr(), "%sproving %s: %d of %d decided", eraseLine, machine, decided, checks)
		}
		defer fmt.Fprint(cmd.ErrOrStderr(), eraseLine)
	}
	// An interrupt must end z3 too.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	proofs, found, err := gen.Prove(ctx, options, machines...)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	findings = slices.DeleteFunc(append(findings, found...), func(f spec.Finding) bool { return f.Warning })
	source.Sort(findings)
	return proofs, cmp.Or(err, printFindings(cmd, findings, false))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// printProofs prints what is not proved to standard error, and a table of it all to standard output.
func printProofs(cmd *cobra.Command, proofs []*gen.Proof) error {
	for _, proof := range proofs {
		for _, result := range proof.Results {
			if result.Verdict != gen.VerdictProved {
				fmt.Fprintln(cmd.ErrOrStderr(), result)
			}
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, proof.File+":")
		for results := proof.Results; len(results) > 0; {
			end := slices.IndexFunc(results, func(r gen.ProofResult) bool { return r.Check != results[0].Check })
			if end < 0 {
				end = len(results)
			}
			printCheck(table, results[:end])
			results = results[end:]
		}
		for _, assumption := range proof.Assumptions {
			fmt.Fprintln(table, "  assumed:", assumption)
		}
		if err := table.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// printCheck prints a line for each verdict that the results of one check have.
func printCheck(table io.Writer, results []gen.ProofResult) {
	nouns := map[string]string{"invariant": "invariants", "stuck": "states", "dead-row": "rows", "claim": "claims"}
	for _, verdict := range []gen.Verdict{gen.VerdictBroken, gen.VerdictUnknown, gen.VerdictProved} {
		var subjects []string
		for _, result := range results {
			if result.Verdict == verdict {
				subjects = append(subjects, result.Subject)
			}
		}
		const mostNamed = 80
		named := strings.Join(subjects, ", ")
		if len(subjects) > 1 && (len(named) > mostNamed || verdict == gen.VerdictProved && results[0].Check == "dead-row") {
			named = fmt.Sprint(len(subjects), " ", cmp.Or(nouns[results[0].Check], "expressions"))
		}
		if len(subjects) > 0 {
			fmt.Fprintf(table, "  %s\t%s\t%s\n", verdict, results[0].Check, named)
		}
	}
}

func worstVerdict(proofs []*gen.Proof) (worst error) {
	for _, proof := range proofs {
		for _, result := range proof.Results {
			switch result.Verdict {
			case gen.VerdictBroken:
				return errFindings
			case gen.VerdictUnknown:
				worst = errUnknown
			}
		}
	}
	return worst
}
