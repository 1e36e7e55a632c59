package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/fsmkit/fsmkit/gen"
)

func checkCommand() *cobra.Command {
	var options gen.Options
	var strict, asJSON bool
	cmd := &cobra.Command{
		Use:   "check [flags] SPEC...",
		Short: "Report the errors and warnings in specs",
		Args:  arguments(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			_, findings, err := compile(paths, options)
			if err != nil || !asJSON {
				return cmp.Or(err, printFindings(cmd, findings, strict))
			}
			return cmp.Or(printJSON(cmd, findings), verdict(findings, strict))
		},
	}
	packageFlags(cmd, &options)
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings to standard output as a JSON array")
	return cmd
}
