// Fsmgen compiles YAML specs of state machines into Go.
//
// Add it to a module with "go get -tool", and write in a Go file:
//
//	//go:generate go tool fsmgen generate tasks.yaml
//
// "fsmgen help" lists the commands. It exits with 0 for success, 1 for findings,
// 2 for misuse or an I/O failure, and 3 for a proof that is left unknown.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

const (
	exitFindings = 1
	exitFailure  = 2
	exitUnknown  = 3
)

// errFindings ends a command whose findings have been printed.
var errFindings = errors.New("findings")

func main() {
	switch err := rootCommand().Execute(); {
	case errors.Is(err, errFindings):
		os.Exit(exitFindings)
	case errors.Is(err, errUnknown):
		os.Exit(exitUnknown)
	case err != nil:
		fmt.Fprintln(os.Stderr, "fsmgen:", err)
		os.Exit(exitFailure)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "fsmgen",
		Short: "Compile YAML specs of state machines into Go",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return fmt.Errorf("name a command\n\n%s", cmd.UsageString())
		},
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetFlagErrorFunc(misuse)
	root.AddCommand(generateCommand(), checkCommand(), proveCommand(), diagramCommand(), diffCommand(), exportCommand(), initCommand(), schemaCommand(), sqlCommand(), versionCommand())
	root.InitDefaultHelpCmd()
	// cobra's help succeeds on a command that does not exist.
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, _, err := root.Find(topic)
		return err
	}
	return root
}

// misuse adds a command's usage line to an error in its flags or arguments.
func misuse(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s", err, cmd.UseLine())
}

// arguments makes a check of a command's arguments fail as misuse.
func arguments(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return misuse(cmd, err)
		}
		return nil
	}
}
