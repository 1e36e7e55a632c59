package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fsmkit/fsmkit"
	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/spec"
)

// starter declares no types, whose names have no prefix, so that one package
// can have any number of starters.
const starter = `machine: %s

# Fields that every state has.
data:
  attempts: int

initial: pending

states:
  pending:
  running:
  done: {final: true}
  failed:
    final: true
    data: {reason: string} # only in this state; filled from the argument of that name

events:
  start:
  retry:
  finish:
  fail:
    args: {reason: string}

# Guards and the values in set are Go expressions.
transitions:
  - from: pending
    event: start
    to: running
    set: {attempts: data.attempts + 1}

  - from: running
    event: retry
    to: pending
    guard:
      if: data.attempts < 3
      else: there are no attempts left

  - {from: running, event: finish, to: done}
  - {from: any, event: fail, to: failed}
`

// starterName needs no quoting in a file name, in YAML or on a go:generate line.
var starterName = regexp.MustCompile(`^\pL[\pL\pM\p{Nd}_-]*$`)

func initCommand() *cobra.Command {
	var task bool
	cmd := &cobra.Command{
		Use:   "init [--task] NAME",
		Short: "Write a starter spec, NAME.yaml, and a Go file that generates from it",
		Args: arguments(func(cmd *cobra.Command, names []string) error {
			if task {
				return cobra.MaximumNArgs(1)(cmd, names)
			}
			return cobra.ExactArgs(1)(cmd, names)
		}),
		RunE: func(cmd *cobra.Command, names []string) error {
			if len(names) == 0 {
				names = []string{"task"}
			}
			if !starterName.MatchString(names[0]) {
				return misuse(cmd, fmt.Errorf("%q is not a machine's name: start with a letter, and go on with letters, digits, _ and -", names[0]))
			}
			text := fmt.Sprintf(starter, names[0])
			if task {
				text = strings.Replace(fsmkit.TaskSpec, "machine: task", "machine: "+names[0], 1)
			}
			files, err := starterFiles(cmd, names[0], text)
			if err != nil {
				return err
			}
			if err := create(files); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "wrote %s and %s; now run: go generate\n%s", files[0].Path, files[1].Path, toolAdvice())
			return err
		},
	}
	cmd.Flags().BoolVar(&task, "task", false, "write a copy of the supervisor's tasks.yaml, to edit; NAME is task by default")
	return cmd
}

// toolAdvice says what is missing if the go:generate line would not find fsmgen.
func toolAdvice() string {
	if tools, _ := exec.Command("go", "list", "-e", "tool").Output(); bytes.Contains(tools, []byte("/cmd/fsmgen")) {
		return ""
	}
	return "that needs a go.mod with fsmgen as a tool; fsmkit's README says how to add it\n"
}

// starterFiles compiles the starter in memory. That names the package, and
// shows that go generate will succeed.
func starterFiles(cmd *cobra.Command, name, text string) ([]gen.File, error) {
	yaml := gen.File{Path: name + ".yaml", Content: []byte(text)}
	if err := checkAbsent(yaml.Path); err != nil {
		return nil, err
	}
	machine, findings := spec.Parse(yaml.Path, yaml.Content)
	generated, more, err := gen.Generate(gen.Options{}, machine)
	if err != nil {
		return nil, err
	}
	if err := printFindings(cmd, append(findings, more...), false); err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "a machine named %s would not compile here, so nothing was written\n", name)
		return nil, err
	}
	output := generated[0]
	// It would be the output of another spec, for a machine of the same name.
	if err := checkAbsent(output.Path); err != nil {
		return nil, err
	}
	parsed, err := parser.ParseFile(token.NewFileSet(), output.Path, output.Content, parser.PackageClauseOnly)
	if err != nil {
		return nil, err
	}
	// The suffix keeps a name such as job_linux or load_test from meaning anything to Go.
	return []gen.File{yaml, {
		Path:    strings.TrimSuffix(output.Path, "_fsm.go") + "_generate.go",
		Content: fmt.Appendf(nil, "package %s\n\n//go:generate go tool fsmgen generate %s\n", parsed.Name.Name, yaml.Path),
	}}, nil
}

func checkAbsent(path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, fmt.Errorf("%s already exists, so nothing was written", path))
	}
	return nil
}

// create writes new files: all of them, or none.
func create(files []gen.File) error {
	if len(files) == 0 {
		return nil
	}
	file, err := os.OpenFile(files[0].Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return cmp.Or(checkAbsent(files[0].Path), err)
	}
	_, err = file.Write(files[0].Content)
	err = cmp.Or(err, file.Close())
	if err == nil {
		err = create(files[1:])
	}
	if err != nil {
		return errors.Join(err, os.Remove(files[0].Path))
	}
	return nil
}
