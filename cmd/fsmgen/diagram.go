package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/spec"
)

func diagramCommand() *cobra.Command {
	var options gen.DiagramOptions
	cmd := &cobra.Command{
		Use:   "diagram [flags] SPEC",
		Short: "Print a diagram of a spec, or its table of states by events",
		Args:  arguments(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			machines, err := loadValid(cmd, paths)
			if err != nil {
				return err
			}
			text, err := gen.Diagram(options, machines[0])
			if err != nil {
				return misuse(cmd, err)
			}
			_, err = cmd.OutOrStdout().Write(text)
			return err
		},
	}
	cmd.Flags().StringVar((*string)(&options.Format), "format", string(gen.DiagramMermaid), "the `FORMAT`: mermaid, dot or table")
	return cmd
}

// loadValid reads specs without type-checking them, and prints their errors.
// It leaves their warnings to check.
func loadValid(cmd *cobra.Command, paths []string) ([]*spec.Machine, error) {
	var machines []*spec.Machine
	var findings []spec.Finding
	for _, path := range paths {
		m, found, err := spec.Load(path)
		if err != nil {
			return nil, err
		}
		machines, findings = append(machines, m), append(findings, found...)
	}
	return machines, printFindings(cmd, slices.DeleteFunc(findings, func(f spec.Finding) bool { return f.Warning }), false)
}
