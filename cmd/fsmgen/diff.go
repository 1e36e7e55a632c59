package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fsmkit/fsmkit/spec"
)

func diffCommand() *cobra.Command {
	var options spec.DiffOptions
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "diff [flags] OLD NEW",
		Short: "List the changes to a spec, and fail on those that break what is stored",
		Args:  arguments(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			machines, err := loadValid(cmd, paths)
			if err != nil {
				return err
			}
			changes, err := spec.DiffWith(machines[0], machines[1], options)
			if err != nil {
				return misuse(cmd, err)
			}
			if asJSON {
				err = printJSON(cmd, changeData(changes))
			} else {
				err = printChanges(cmd, changes)
			}
			if err == nil && slices.ContainsFunc(changes, func(c spec.Change) bool { return c.Breaking }) {
				return errFindings
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&options.Values, "values", false, "accept the changes that break only the replay of histories")
	cmd.Flags().BoolVar(&options.Rolling, "rolling", false, "also judge processes on OLD and NEW that run side by side")
	cmd.Flags().StringSliceVar(&options.Allow, "allow", nil, "accept the changes of a `RULE`; repeat it, or separate several by commas")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the changes to standard output as a JSON array")
	return cmd
}

// printChanges prints the changes to standard error, and their sum to standard output.
func printChanges(cmd *cobra.Command, changes []spec.Change) error {
	var breaking, accepted int
	for _, change := range changes {
		fmt.Fprintln(cmd.ErrOrStderr(), change)
		if change.Breaking {
			breaking++
		} else if change.Breaks != "" {
			accepted++
		}
	}
	summary := fmt.Sprintf("%d breaking, %d harmless", breaking, len(changes)-breaking-accepted)
	if accepted > 0 {
		summary += fmt.Sprintf(", %d accepted", accepted)
	}
	if slices.ContainsFunc(changes, func(c spec.Change) bool { return c.Upgrade }) {
		summary += "\na SQL store needs an Upgrade"
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), summary)
	return err
}

// A jsonChange is a change with the keys of a finding, which spec.Change does not have.
type jsonChange struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Breaking bool   `json:"breaking"`
	Breaks   string `json:"breaks"`
	Upgrade  bool   `json:"upgrade"`
	Rule     string `json:"rule"`
	Message  string `json:"message"`
}

func changeData(changes []spec.Change) []jsonChange {
	data := make([]jsonChange, len(changes))
	for i, c := range changes {
		data[i] = jsonChange{c.File, c.Line, c.Column, c.Breaking, c.Breaks, c.Upgrade, c.Rule, c.Message}
	}
	return data
}
