package diagram_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/randomspec"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

// awkward has what random specs lack: enums and Go names in guards, and comments in expressions.
const awkward = `
machine: awkward
imports: [time]
types: {Size: [small, large], Box: {size: Size}}
data: {box: Box, left_over: bool, right: {type: bool, go: Other}, term: time.Duration}
initial: a
states:
  a: {timeout: {after: "2 * /* twice */ data.term", event: stop}}
  in b: {timeout: {after: 1d12h, event: stop}}
  c: {final: true}
transitions:
  - {from: a, event: sort, to: in b, guard: data.box.Size == SizeSmall}
  - {from: a, event: sort, to: c, guard: data.box.Size == SizeLarge}
  - {from: a, event: pick, to: in b, guard: data.Other}
  - {from: a, event: pick, to: c, guard: '!data.right'}
  - {from: in b, event: pick, to: a, guard: data.LeftOver}
  - {from: in b, event: pick, to: c, guard: '!data.Other'}
  - {from: a, event: mark, set: {right: true, left_over: false}}
  - {from: any, event: stop, to: c}
`

func TestGeneratedCodeGivesThePictureOfItsSpec(t *testing.T) {
	long.Only(t)
	tasks, err := os.ReadFile("../../../tasks.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var machines []*spec.Machine
	for _, text := range [][]byte{tasks, []byte(awkward)} {
		m, _ := spec.Parse("spec.yaml", text)
		machines = append(machines, m)
	}
	for _, number := range []int{1, 2, 3, 4, 6, 8, 10, 11} {
		machines = append(machines, randomspec.Parse(t, randomspec.Draw(number, randomspec.Statechart), spec.Parse))
	}
	for i, got := range redrawn(t, machines) {
		want, err := gen.Diagram(gen.DiagramOptions{Format: gen.DiagramDOT}, machines[i])
		if err != nil {
			t.Fatal(err)
		}
		if changes := diff.Diff("spec", want, "generated code", []byte(got)); changes != nil {
			t.Errorf("machine %d:\n%s", i, changes)
		}
	}
}

// redrawn compiles the machines, and returns what the program draws of each.
func redrawn(t *testing.T, machines []*spec.Machine) []string {
	const fsmkit = "github.com/fsmkit/fsmkit"
	t.Setenv("GOWORK", "off")
	dir := scratch.Module(t)
	scratch.Go(t, dir, "mod", "edit", "-module", fsmkit+"/gen/pictures")
	files, findings, err := gen.Generate(gen.Options{Dir: dir, Package: "main"}, machines...)
	if err != nil || len(files) == 0 {
		t.Fatal(err, findings)
	}
	for _, file := range files {
		scratch.Write(t, file.Path, file.Content)
	}
	var main bytes.Buffer
	fmt.Fprintf(&main, "package main\nimport %q\nfunc show(dot []byte) { print(string(dot), `\f`) }\nfunc main() {\n", fsmkit+"/gen/internal/diagram")
	for _, m := range machines {
		fmt.Fprintf(&main, "show(diagram.DOT(%sMachine.Plain().Table))\n", (*model.Handle)(m).Machine().Go)
	}
	scratch.Write(t, filepath.Join(dir, "main.go"), append(main.Bytes(), '}'))
	return strings.Split(scratch.Go(t, dir, "run", scratch.Unoptimised, "-ldflags=-s", "."), "\f")[:len(machines)]
}
