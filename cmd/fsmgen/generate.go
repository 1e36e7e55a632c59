package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/fsmkit/fsmkit/gen"
)

func generateCommand() *cobra.Command {
	var options gen.Options
	var checkOnly bool
	var headerFile string
	cmd := &cobra.Command{
		Use:   "generate [flags] SPEC...",
		Short: "Write the Go files for specs",
		Args:  arguments(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if headerFile != "" {
				header, err := os.ReadFile(headerFile)
				if err != nil {
					return fmt.Errorf("reading the header: %w", err)
				}
				options.Header = string(header)
			}
			files, findings, err := compile(paths, options)
			if err := cmp.Or(err, printFindings(cmd, findings, false)); err != nil {
				return err
			}
			if checkOnly {
				return reportStale(cmd.ErrOrStderr(), files)
			}
			return write(files)
		},
	}
	packageFlags(cmd, &options)
	cmd.Flags().StringVar(&options.BuildConstraint, "build-constraint", "", "put a //go:build line with this `EXPR` on the files")
	cmd.Flags().StringVar(&headerFile, "header", "", "put the text of this `FILE`, such as a licence, at the top of the files")
	cmd.Flags().StringVar(&options.Package, "package", "", "the package's `NAME` (default: the one in DIR, else DIR's name)")
	cmd.Flags().BoolVar(&options.Tests, "tests", false, "also write a test file for each machine")
	cmd.Flags().BoolVar(&checkOnly, "check", false, "write nothing, and fail with a diff if the files are stale")
	return cmd
}

// packageFlags adds the flags that say how to read the output package.
func packageFlags(cmd *cobra.Command, options *gen.Options) {
	cmd.Flags().StringVarP(&options.Dir, "output", "o", ".", "the `DIR` of the output package")
	cmd.Flags().StringVar(&options.Tags, "tags", "", "a comma-separated `LIST` of build tags to read it with, beyond those in GOFLAGS")
}
