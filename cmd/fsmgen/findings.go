package main

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec"
)

// load reads the specs that some patterns name.
func load(patterns []string) ([]*spec.Machine, []spec.Finding, error) {
	paths, err := expand(patterns)
	if err != nil {
		return nil, nil, err
	}
	var machines []*spec.Machine
	findings := []spec.Finding{}
	for _, path := range paths {
		m, found, err := spec.Load(path)
		if err != nil {
			return nil, nil, err
		}
		machines, findings = append(machines, m), append(findings, found...)
	}
	return machines, findings, nil
}

// compile reads specs and generates their files, with all findings in order.
func compile(patterns []string, options gen.Options) ([]gen.File, []spec.Finding, error) {
	machines, findings, err := load(patterns)
	if err != nil {
		return nil, nil, err
	}
	files, found, err := gen.Generate(options, machines...)
	findings = append(findings, found...)
	source.Sort(findings)
	return files, findings, err
}

// printFindings prints findings to standard error, and returns the verdict.
func printFindings(cmd *cobra.Command, findings []spec.Finding, strict bool) error {
	for _, finding := range findings {
		fmt.Fprintln(cmd.ErrOrStderr(), finding)
	}
	return verdict(findings, strict)
}

// printJSON prints a list to standard output.
func printJSON[T any](cmd *cobra.Command, items []T) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(items)
}

// verdict returns errFindings if there is an error or, if strict, a warning.
func verdict(findings []spec.Finding, strict bool) error {
	if slices.ContainsFunc(findings, func(f spec.Finding) bool { return strict || !f.Warning }) {
		return errFindings
	}
	return nil
}
