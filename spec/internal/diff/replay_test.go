package diff_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

// TestVerdictsMatchGeneratedCode compiles both specs of each pair, stores what
// the old machine can do, and has the new one load and replay it. That must
// fail exactly where the pair is said to break.
func TestVerdictsMatchGeneratedCode(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles two machines for each pair")
	}
	pairs := slices.DeleteFunc(readPairs(t), func(p pair) bool {
		return p.breaks() && bytes.Contains(p.Comment, []byte("Loading and replaying do not show this."))
	})
	dir := scratch.Module(t)
	generate(t, filepath.Join(dir, "before"), pairs, 0)
	generate(t, filepath.Join(dir, "after"), pairs, 1)

	driver, err := os.ReadFile("testdata/replay.go")
	if err != nil {
		t.Fatal(err)
	}
	scratch.Write(t, filepath.Join(dir, "replay.go"), driver)
	main := "package main\n\nimport (\n\"scratch/after\"\n\"scratch/before\"\n)\n\nfunc main() {\n"
	for i := range pairs {
		main += fmt.Sprintf("try(before.P%[1]dMachine, after.P%[1]dMachine, before.NewP%[1]d, after.NewP%[1]d)\n", i)
	}
	scratch.Write(t, filepath.Join(dir, "main.go"), []byte(main+"}\n"))

	// Optimising so many machines would take most of the time.
	outcomes := strings.Split(strings.TrimSpace(scratch.Go(t, dir, "run", "-gcflags=scratch/...=-N -l -dwarf=false", ".")), "\n")
	if len(outcomes) != len(pairs) {
		t.Fatalf("want a line for each of %d pairs, got %q", len(pairs), outcomes)
	}
	for i, p := range pairs {
		if t.Logf("%s: %s", p.name, outcomes[i]); (outcomes[i] != "ok") != p.breaks() {
			t.Errorf("%s: breaking is %t, but the generated code says: %s", p.name, p.breaks(), outcomes[i])
		}
	}
}

var (
	machineLine = regexp.MustCompile(`(?m)^machine: .*`)
	typeName    = regexp.MustCompile(`\b(Colour|Hue|Box|Crate)`)
)

// generate compiles one side of every pair into one package, which is far
// quicker than a package each. It numbers the machines and their types.
func generate(t *testing.T, dir string, pairs []pair, side int) {
	t.Helper()
	var machines []*spec.Machine
	for i, p := range pairs {
		text := machineLine.ReplaceAll(p.Files[side].Data, fmt.Appendf(nil, "machine: p%d", i))
		text = typeName.ReplaceAll(text, fmt.Appendf(nil, "${1}%d", i))
		machines = append(machines, parse(t, txtar.File{Name: p.name, Data: text}))
	}
	files, findings, err := gen.Generate(gen.Options{Dir: dir}, machines...)
	if err != nil || len(files) == 0 {
		t.Fatal(err, findings)
	}
	for _, file := range files {
		scratch.Write(t, file.Path, file.Content)
	}
}
