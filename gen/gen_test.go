package gen_test

import (
	"bytes"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/internal/testkit/golden"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

// compileArchive unpacks an archive into a module and generates its specs there.
func compileArchive(t *testing.T, path string) (dir string, files []gen.File, findings []spec.Finding) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	dir = scratch.Module(t)
	var machines []*spec.Machine
	for _, file := range archive.Files {
		if filepath.Ext(file.Name) != ".yaml" {
			scratch.Write(t, filepath.Join(dir, file.Name), file.Data)
			continue
		}
		m, found := spec.Parse(file.Name, file.Data)
		machines, findings = append(machines, m), append(findings, found...)
	}
	files, found, err := gen.Generate(gen.Options{Dir: dir}, machines...)
	if err != nil {
		t.Fatal(err)
	}
	findings = append(findings, found...)
	source.Sort(findings)
	return dir, files, findings
}

func TestFindingsBesideGo(t *testing.T) {
	t.Parallel()
	dir, files, findings := compileArchive(t, "testdata/findings.txtar")
	if len(files) > 0 {
		t.Errorf("got %d files for specs with errors", len(files))
	}
	var got bytes.Buffer
	for _, finding := range findings {
		// The go command's own words for a missing package vary.
		text, _, _ := strings.Cut(finding.Message, ": package no/such/package is not")
		finding.Message = strings.ReplaceAll(text, dir+string(filepath.Separator), "")
		fmt.Fprintln(&got, finding)
	}
	golden.Check(t, "testdata/findings.golden", got.Bytes())
}

func TestAwkwardSpecsCompileAndRun(t *testing.T) {
	t.Parallel()
	dir, files, findings := compileArchive(t, "testdata/awkward.txtar")
	if len(findings) > 0 {
		t.Fatal(findings)
	}
	for _, file := range files {
		if formatted, err := format.Source(file.Content); err != nil || !bytes.Equal(formatted, file.Content) {
			t.Errorf("gofmt would change %s (%v)", file.Path, err)
		}
		scratch.Write(t, file.Path, file.Content)
	}
	scratch.Go(t, dir, "generate") // would run a directive that escaped from text
	scratch.Go(t, dir, "vet")
	if out := scratch.Go(t, dir, "test", "-v", "-vet=off", scratch.Unoptimised); !strings.Contains(out, "--- PASS: TestTextStaysText") {
		t.Errorf("the tests did not run:\n%s", out)
	}
}

func TestAwkwardChartsCompileAndRun(t *testing.T) {
	t.Parallel()
	dir, files, findings := compileArchive(t, "testdata/charts.txtar")
	if len(files) == 0 {
		t.Fatal(findings)
	}
	for _, file := range files {
		scratch.Write(t, file.Path, file.Content)
	}
	scratch.Go(t, dir, "vet")
	if out := scratch.Go(t, dir, "test", "-v", "-vet=off", scratch.Unoptimised); !strings.Contains(out, "--- PASS: TestRowsThatAreTakenTogether") {
		t.Errorf("the tests did not run:\n%s", out)
	}
}

func TestAChartCanBeGeneratedBeforeTheModuleHasTheRuntime(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"order", "build"} {
		generateText(t, readFile(t, "../fsm/internal/testmachines/"+name+".yaml"))
	}
}

// generateText generates one spec for an empty directory outside any module.
func generateText(t *testing.T, src []byte) []byte {
	t.Helper()
	m, findings := spec.Parse("tasks.yaml", src)
	files, found, err := gen.Generate(gen.Options{Dir: t.TempDir(), Package: "generated"}, m)
	if findings = append(findings, found...); err != nil || len(findings) > 0 {
		t.Fatal(err, findings)
	}
	return files[0].Content
}

func TestBackfillsNeedNoRuntimeToBeGenerated(t *testing.T) {
	t.Parallel()
	if got := generateText(t, readFile(t, "../fsm/internal/testmachines/changed/parcel.yaml")); !bytes.Contains(got, []byte("Changes()")) {
		t.Errorf("the output has no changes:\n%s", got)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestTheSameSpecSavedAnotherWayGivesTheSameBytes(t *testing.T) {
	t.Parallel()
	tasks, want := string(readFile(t, "../tasks.yaml")), readFile(t, "../generated/task_fsm.go")
	var wide strings.Builder
	for line := range strings.Lines(tasks) {
		wide.WriteString("    " + strings.TrimSuffix(line, "\n") + "\n")
	}
	for name, src := range map[string]string{
		"as it is":                     tasks,
		"Windows":                      "\ufeff" + strings.ReplaceAll(tasks, "\n", "\r\n"),
		"indented, in a YAML document": "%YAML 1.1\n---\n# The task.\n\n" + wide.String() + "...\n",
	} {
		if got := generateText(t, []byte(src)); !bytes.Equal(got, want) {
			t.Errorf("%s: the output differs from generated/task_fsm.go", name)
		}
	}
}

func TestAnchorsAndMergesGiveTheSameBytes(t *testing.T) {
	t.Parallel()
	const head = "machine: door\ndata: {locked: bool}\ninitial: closed\nstates: [closed, open]\ntransitions:\n"
	plain := generateText(t, []byte(head+`
  - {from: closed, event: open, to: open, guard: {if: "!data.locked", else: locked}}
  - {from: closed, event: kick, to: open, guard: {if: "!data.locked", else: locked}}
  - {from: open, event: close, to: closed, guard: {if: "!data.locked", else: locked}}`))
	anchored := generateText(t, []byte(head+`
-   &opening
    from: &shut closed
    event: open
    to: open
    guard: &free {if: "!data.locked", else: locked}
-   <<: *opening
    event: kick
-   {from: open, event: close, to: *shut, guard: *free}`))
	if !bytes.Equal(plain, anchored) {
		t.Error("the outputs differ")
	}
}

func TestBrokenMachineGivesNoFiles(t *testing.T) {
	t.Parallel()
	good, _ := spec.Parse("good.yaml", []byte("machine: good\ninitial: a\nstates: [a]"))
	broken, findings := spec.Parse("broken.yaml", []byte("machine: ["))
	files, _, err := gen.Generate(gen.Options{Dir: t.TempDir(), Package: "out"}, good, broken)
	if err != nil || len(files) > 0 || !slices.ContainsFunc(findings, func(f spec.Finding) bool { return !f.Warning }) {
		t.Errorf("got %d files, %v and %v", len(files), err, findings)
	}
}

// One run takes all the copies, which differ only in a number in their names.
func TestAHundredRendersGiveTheSameBytes(t *testing.T) {
	long.Only(t)
	t.Parallel()
	const text = `machine: copy%d
views: true
imports: [time, strings, slices]
data: {names: "[]string", wait: time.Duration}
initial: up
states:
  up: {initial: a, states: [a, b], data: {x: int, y: int}, timeout: {after: data.wait, event: stop}}
  down: {final: true}
events: {add: {args: {name: string}}, flip: , stop: }
transitions:
  - {from: any, event: add, guard: 'strings.HasPrefix(event.name, "n")', set: {names: "slices.Insert(data.names, 0, event.name)"}}
  - {from: [a, b], event: flip, to: b, set: {x: data.y, y: data.x}}
  - {from: up, event: stop, to: down}
`
	const first = 700
	machines := make([]*spec.Machine, 100)
	for i := range machines {
		machines[i], _ = spec.Parse("copy.yaml", fmt.Appendf(nil, text, first+i))
	}
	files, findings, err := gen.Generate(gen.Options{Dir: t.TempDir(), Package: "out", Tests: true}, machines...)
	if err != nil || len(files) != 2*len(machines) {
		t.Fatal(len(files), findings, err)
	}
	distinct := map[string]bool{}
	for _, file := range files {
		number := filepath.Base(file.Path)[len("copy"):][:3]
		distinct[strings.ReplaceAll(string(file.Content), "opy"+number, "opy")] = true
	}
	if len(distinct) != 2 {
		t.Errorf("got %d different files, want the code and its test", len(distinct))
	}
}
