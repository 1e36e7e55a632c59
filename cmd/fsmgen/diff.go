package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fsmkit/fsmkit/spec"
)

func diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "List the changes to a spec, and fail on those that break what is stored",
		Args:  arguments(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			machines, err := loadValid(cmd, paths)
			if err != nil {
				return err
			}
			changes, err := spec.Diff(machines[0], machines[1])
			if err != nil {
				return err
			}
			breaking := 0
			for _, change := range changes {
				if fmt.Fprintln(cmd.ErrOrStderr(), change); change.Breaking {
					breaking++
				}
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%d breaking, %d harmless\n", breaking, len(changes)-breaking)
			if err == nil && breaking > 0 {
				return errFindings
			}
			return err
		},
	}
}
