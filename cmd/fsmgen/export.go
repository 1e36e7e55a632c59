package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/spec"
)

func exportCommand() *cobra.Command {
	var options gen.Options
	cmd := &cobra.Command{
		Use:   "export [flags] SPEC",
		Short: "Print the JSON Schema of a machine and of its events",
		Args:  arguments(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if info, err := os.Stat(options.Dir); err != nil || !info.IsDir() {
				return misuse(cmd, fmt.Errorf("%s is not a directory; -o names the machine's Go package, and the schema goes to standard output", options.Dir))
			}
			machines, err := loadValid(cmd, paths)
			if err != nil {
				return err
			}
			schema, findings, err := gen.JSONSchema(options, machines[0])
			findings = slices.DeleteFunc(findings, func(f spec.Finding) bool { return f.Warning })
			if err := cmp.Or(err, printFindings(cmd, findings, false)); err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(schema)
			return err
		},
	}
	packageFlags(cmd, &options)
	return cmd
}
