package gen_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/format"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/testkit/golden"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

// generateWithTests unpacks an archive under root, and generates the specs in
// each of its directories.
func generateWithTests(t *testing.T, archivePath, root string) {
	t.Helper()
	// Most of these specs are too small to have a way out of each state, and
	// two have a field that cannot be saved on purpose.
	generateFiles(t, filesIn(t, archivePath), root, func(f spec.Finding) bool {
		return f.Rule != "dead-end" && (f.Rule != "unsavable-field" || f.File != "fine/handles.yaml" && f.File != "fine/mailbox.yaml")
	})
}

func filesIn(t *testing.T, archivePath string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile(archivePath)
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func generateFiles(t *testing.T, archived []txtar.File, root string, unexpected func(spec.Finding) bool) {
	t.Helper()
	packages := map[string][]*spec.Machine{}
	for _, file := range archived {
		if path.Ext(file.Name) != ".yaml" {
			scratch.Write(t, filepath.Join(root, file.Name), file.Data)
			continue
		}
		m, findings := spec.Parse(file.Name, file.Data)
		if slices.ContainsFunc(findings, unexpected) {
			t.Fatal(findings)
		}
		packages[path.Dir(file.Name)] = append(packages[path.Dir(file.Name)], m)
	}
	for dir, machines := range packages {
		files, findings, err := gen.Generate(gen.Options{Dir: filepath.Join(root, dir), Tests: true}, machines...)
		if err != nil || slices.ContainsFunc(findings, unexpected) || len(files) != 2*len(machines) {
			t.Fatalf("%s: got %d files, %v, %v", dir, len(files), findings, err)
		}
		for _, file := range files {
			if formatted, err := format.Source(file.Content); err != nil || !bytes.Equal(formatted, file.Content) {
				t.Errorf("gofmt would change %s (%v)", file.Path, err)
			}
			scratch.Write(t, file.Path, file.Content)
		}
	}
}

type outcome struct{ verdict, log string }

// noise is what varies with the machine, or with any change to generated code.
var noise = regexp.MustCompile(`(?m)^ *(=== |--- ).*\n|\w+_test\.go:\d+: | \(\S+\.go:\d+\)`)

// goTest runs all tests in dir, and returns each one's outcome by "package.Name".
func goTest(t *testing.T, dir string, flags ...string) map[string]outcome {
	t.Helper()
	cmd := exec.Command("go", append([]string{"test", "-json", "./..."}, flags...)...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "RAPID_") })
	out, _ := cmd.CombinedOutput() // some tests are meant to fail
	outcomes := map[string]outcome{}
	for line := range bytes.Lines(out) {
		var event struct{ Action, Package, Test, Output string }
		if err := json.Unmarshal(line, &event); err != nil || event.Action == "build-fail" {
			t.Fatalf("go test:\n%s", out)
		}
		if event.Test != "" {
			name := path.Base(event.Package) + "." + event.Test
			outcomes[name] = outcome{event.Action, outcomes[name].log + noise.ReplaceAllString(event.Output, "")}
		}
	}
	return outcomes
}

func TestGeneratedTests(t *testing.T) {
	long.Only(t)
	t.Parallel()
	dir := scratch.Module(t)
	generateWithTests(t, "testdata/tests.txtar", dir)
	generateWithTests(t, "testdata/awkward.txtar", filepath.Join(dir, "awkward"))
	outcomes := goTest(t, dir)

	t.Run("verdicts and logs", func(t *testing.T) {
		var got bytes.Buffer
		for _, name := range slices.Sorted(maps.Keys(outcomes)) {
			o := outcomes[name]
			if strings.HasPrefix(name, "awkward.") {
				continue // other tests own those specs
			}
			if planted := strings.HasPrefix(name, "bugs."); planted != (o.verdict == "fail") {
				t.Errorf("%s: %s\n%s", name, o.verdict, o.log)
			}
			fmt.Fprintf(&got, "%s: %s\n%s\n", name, o.verdict, o.log)
		}
		golden.Check(t, "testdata/tests.golden", got.Bytes())
	})
	t.Run("planted bugs", func(t *testing.T) {
		for name, wants := range map[string][]string{
			"Credit":   {"invariant under_limit fails", "(events: 1)", "CreditEventBorrow{Amount: 25000}"},
			"Seats":    {"invariant not_oversold fails", "for range 12346 {"},
			"Post":     {"invariant fits fails", `strings.Repeat("a", 65536)`},
			"Gap":      {"stuck in state crashed", "(events: 3)"},
			"Shortcut": {"claim {to: shipped, only_through: paying} fails", "(events: 2)"},
			"Drain":    {"invariant has_work fails", "(events: 1)"},
			"Ballot":   {"a refused move changes nothing", "vote changes data.Voted"},
			"Tally":    {"a move changes nothing in place", "add changes data.Counts", "(events: 2)"},
			"Bill":     {"integer divide by zero", "BillEventSplit{Guests: 0}", "go test -run '^TestBillSpec$'"},
		} {
			for _, want := range wants {
				if log := outcomes["bugs.Test"+name+"Spec"].log; !strings.Contains(log, want) {
					t.Errorf("the failure of %s lacks %q:\n%s", name, want, log)
				}
			}
		}
	})
	t.Run("awkward specs run", func(t *testing.T) {
		for _, name := range []string{"Engine", "Fetch", "Lamp", "ReviewRequest", "Vault"} {
			if o := outcomes["awkward.Test"+name+"Spec"]; o.verdict != "pass" {
				t.Errorf("%s: got %+v", name, o)
			}
		}
	})
}

const doorSpec = `
machine: door
initial: closed
states: [closed]
transitions: [{from: closed, event: knock, to: closed}]
`

func generateDoor(dir string, tests bool) ([]gen.File, []spec.Finding, error) {
	m, _ := spec.Parse("door.yaml", []byte(doorSpec))
	return gen.Generate(gen.Options{Dir: dir, Package: "p", Tests: tests}, m)
}

func TestTestsDoNotChangeTheMachineOrThemselves(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	without, _, _ := generateDoor(dir, false)
	first, _, _ := generateDoor(dir, true)
	if len(without) != 1 || len(first) != 2 || !bytes.Equal(without[0].Content, first[0].Content) {
		t.Fatalf("got %d files without tests and %d with, or the machine differs", len(without), len(first))
	}
	for _, file := range first {
		scratch.Write(t, file.Path, file.Content)
	}
	second, findings, err := generateDoor(dir, true)
	if len(second) != 2 || filepath.Base(second[1].Path) != "door_fsm_test.go" || !bytes.Equal(first[1].Content, second[1].Content) {
		t.Errorf("the second run differs: %v, %v, %s", findings, err, second)
	}
}

func TestHandWrittenTestFileIsKept(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	scratch.Write(t, filepath.Join(dir, "door_fsm_test.go"), []byte("package p\n"))
	if files, _, err := generateDoor(dir, true); len(files) > 0 || err == nil || !strings.Contains(err.Error(), "door_fsm_test.go has no generated-code header") {
		t.Errorf("got %d files and %v", len(files), err)
	}
	if _, _, err := generateDoor(dir, false); err != nil {
		t.Errorf("without tests: %v", err)
	}
}

func TestSuiteNameClashIsReported(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	scratch.Write(t, filepath.Join(dir, "own_test.go"), []byte("package p\n\nvar DoorTests int\n"))
	files, findings, err := generateDoor(dir, true)
	if len(files) > 0 || err != nil || len(findings) != 1 || !strings.Contains(findings[0].Message, "DoorTests, which is already declared") {
		t.Errorf("got %d files, %v, %v", len(files), findings, err)
	}
}
