package diff_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
	"github.com/fsmkit/fsmkit/spec/internal/diff"
)

// TestVerdictsMatchGeneratedCode compiles both specs of each pair, stores what the old
// machine can do, and has the new one load and replay it, and the old load what the new can
// do. None of that may fail if it passes the diff, and what the pair is said to break must.
func TestVerdictsMatchGeneratedCode(t *testing.T) {
	long.Only(t)
	var pairs []pair
	for _, p := range readPairs(t) {
		if p.breaks() == "" || !bytes.Contains(p.Comment, []byte("Loading and replaying do not show this.")) {
			pairs = append(pairs, p)
		}
	}
	dir := scratch.Module(t)
	// Many pairs share a spec.
	var specs []string
	number := func(file txtar.File) int {
		if !slices.Contains(specs, string(file.Data)) {
			specs = append(specs, string(file.Data))
		}
		return slices.Index(specs, string(file.Data))
	}
	var calls string
	for _, p := range pairs {
		calls += fmt.Sprintf("try(sides[%d], sides[%d])\n", number(p.Files[0]), number(p.Files[1]))
	}
	// One package of them all would take the compiler gigabytes.
	var imports, lists string
	for first := 0; first < len(specs); first += batchSize {
		name := fmt.Sprint("batch", first)
		generate(t, filepath.Join(dir, name), specs[first:min(first+batchSize, len(specs))], first)
		imports, lists = imports+fmt.Sprintf("import %q\n", "scratch/"+name), lists+name+".Specs, "
	}
	scratch.Write(t, filepath.Join(dir, "main.go"), fmt.Appendf(nil, "package main\n%svar sides = sidesOf(%s)\nfunc main() {\n%s}\n", imports, lists, calls))
	driver, err := os.ReadFile("testdata/replay.go")
	if err != nil {
		t.Fatal(err)
	}
	scratch.Write(t, filepath.Join(dir, "replay.go"), driver)

	outcomes := strings.Split(strings.TrimSpace(scratch.Go(t, dir, "run", scratch.Unoptimised, ".")), "\n")
	if len(outcomes) != len(pairs) {
		t.Fatalf("want a line for each of %d pairs, got %q", len(pairs), outcomes)
	}
	for i, p := range pairs {
		var failures map[string]string
		if err := json.Unmarshal([]byte(outcomes[i]), &failures); err != nil {
			t.Fatal(err)
		}
		if failures["panic"] != "" {
			t.Errorf("%s: %s", p.name, failures["panic"])
		}
		if bytes.Contains(p.Comment, []byte("It gives up the difference between two names.")) && strings.Contains(failures[diff.Rolling], "comes back as") {
			delete(failures, diff.Rolling)
		}
		for kind, options := range modes {
			if failures[kind] != "" && p.passes(t, options) {
				t.Errorf("%s passes with %+v, but the generated code says: %s", p.name, options, failures[kind])
			}
		}
		// A value that loads with something missing shows in the replay.
		if kind := p.breaks(); kind != "" && failures[kind] == "" && (kind != diff.Values || failures[diff.Histories] == "") {
			t.Errorf("%s is said to break %s, but the generated code says: %q", p.name, kind, failures)
		}
	}
}

var (
	machineLine = regexp.MustCompile(`(?m)^machine: .*`)
	typeName    = regexp.MustCompile(`\b(Colour|Hue|Box|Crate|Span)`)
)

const batchSize = 20

// generate writes a package whose Specs has the definition and the constructor of each, with no
// type that an importer would instantiate again. It numbers the machines and their types from first.
func generate(t *testing.T, dir string, specs []string, first int) {
	t.Helper()
	var machines []*spec.Machine
	var list string
	for i, source := range specs {
		text := machineLine.ReplaceAll([]byte(source), fmt.Appendf(nil, "machine: p%d", first+i))
		text = typeName.ReplaceAll(text, fmt.Appendf(nil, "${1}%d", first+i))
		machines = append(machines, parse(t, txtar.File{Name: "spec.yaml", Data: text}))
		list += fmt.Sprintf("{P%[1]dMachine, NewP%[1]d},\n", first+i)
	}
	files, findings, err := gen.Generate(gen.Options{Dir: dir}, machines...)
	if err != nil || len(files) == 0 {
		t.Fatal(err, findings)
	}
	for _, file := range files {
		scratch.Write(t, file.Path, file.Content)
	}
	scratch.Write(t, filepath.Join(dir, "specs.go"), fmt.Appendf(nil, "package %s\nvar Specs = [][2]any{\n%s}\n", filepath.Base(dir), list))
}
