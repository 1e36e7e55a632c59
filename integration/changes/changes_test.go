// Package changes_test holds fsmgen diff to what generated code and SQL stores really do
// with random specs that are edited at random.
package changes_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/integration/internal/traffic"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/randomspec"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

const (
	fsmkit = "github.com/fsmkit/fsmkit"
	// batch is a module path from which traffic may be imported.
	batch     = fsmkit + "/integration/batch"
	batchSize = 15
)

func TestWhatDiffPassesWorks(t *testing.T) {
	long.Only(t)
	var output string
	var checked, kept, refused int
	numbers := randomspec.Numbers(1)
	for numbers := range slices.Chunk(numbers, batchSize) {
		var pairs []*pair
		for _, number := range numbers {
			pairs = append(pairs, drawPair(t, number))
		}
		dir := newModule(t)
		pairs = generate(t, dir, pairs)
		output += run(t, dir, pairs)
		for _, p := range pairs {
			checked, kept, refused = checked+1, kept+len(p.kept), refused+p.refused
		}
	}
	tally, _, err := traffic.ParseTallies(output)
	t.Logf("%d pairs, with %d edits passed and %d refused: %+v", checked, kept, refused, tally)
	if err != nil || checked*4 < len(numbers)*3 {
		t.Errorf("%d of %d pairs were checked: %v", checked, len(numbers), err)
	}
	counts := []int{kept, refused, tally.Loaded}
	if len(numbers) >= batchSize {
		counts = append(counts, tally.Replayed, tally.SharedMoves, tally.UnknownDeadlinesKept, tally.ClocksStarted)
	}
	if slices.Contains(counts, 0) {
		t.Error("the pairs leave something untested")
	}
}

// newModule returns the directory of one that has this module's dependencies, and this module.
func newModule(t *testing.T) string {
	t.Setenv("GOWORK", "off")
	dir := t.TempDir()
	here, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(here, name))
		if err != nil {
			t.Fatal(err)
		}
		scratch.Write(t, filepath.Join(dir, name), regexp.MustCompile(`=> \S+`).ReplaceAllFunc(text, func(target []byte) []byte {
			return fmt.Appendf(nil, "=> %q", filepath.Join(here, string(target[len("=> "):])))
		}))
	}
	scratch.Go(t, dir, "mod", "edit", "-module", batch, "-require", fsmkit+"/integration@v0.0.0", "-replace", fsmkit+"/integration="+here)
	return dir
}

// generate writes the packages older and newer. It returns the pairs without those in which
// an edit has made an error that shows only beside Go.
func generate(t *testing.T, dir string, pairs []*pair) []*pair {
	for _, side := range []string{"older", "newer"} {
		for done := false; !done && len(pairs) > 0; {
			var machines []*spec.Machine
			for _, p := range pairs {
				machines = append(machines, map[string]version{"older": p.older, "newer": p.newer}[side].machine)
			}
			files, findings, err := gen.Generate(gen.Options{Dir: filepath.Join(dir, side)}, machines...)
			if err != nil {
				t.Fatal(err)
			}
			done = true
			for _, f := range slices.DeleteFunc(findings, func(f spec.Finding) bool { return f.Warning }) {
				t.Logf("left out: %v", f)
				pairs, done = slices.DeleteFunc(pairs, func(p *pair) bool { return p.file() == f.File }), false
			}
			if !done && len(pairs) == len(machines) {
				t.Fatal("no pair is to blame")
			}
			for _, file := range files {
				scratch.Write(t, file.Path, file.Content)
			}
			scratch.Write(t, filepath.Join(dir, side, "specs.go"), specsFile(side, files))
		}
	}
	return pairs
}

var definition = regexp.MustCompile(`(?m)^var (\S+?0*(\d+))Machine\b`)

// specsFile opens the stores beside the machines, where their generic code is compiled already.
func specsFile(side string, files []gen.File) []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "package %s\nimport (%q; %q; %q; %q)\n", side, "context", "database/sql", fsmkit+"/fsm/store/sqlstore", fsmkit+"/integration/internal/traffic")
	for _, file := range files {
		for _, match := range definition.FindAllSubmatch(file.Content, -1) {
			fmt.Fprintf(&b, `var Spec%[2]s = traffic.Spec{Definition: %[1]sMachine, New: New%[1]s, Restore: Restore%[1]s,
				Open: func(ctx context.Context, db *sql.DB, options sqlstore.Options) (any, error) {
					return sqlstore.Open(ctx, db, sqlstore.SQLite, %[1]sMachine, options)
				}}
				`, match[1], match[2])
		}
	}
	return b.Bytes()
}

// run checks the pairs, and returns the output.
func run(t *testing.T, dir string, pairs []*pair) string {
	var b bytes.Buffer
	fmt.Fprintf(&b, "package batch\nimport (\"testing\"; %q; %q; %q)\n", batch+"/older", batch+"/newer", fsmkit+"/integration/internal/traffic")
	for _, p := range pairs {
		fmt.Fprintf(&b, "func TestPair%[1]d(t *testing.T) { traffic.Check(t, older.Spec%[1]d, newer.Spec%[1]d, %#[2]v, %[1]d) }\n", p.number, p.claims)
	}
	scratch.Write(t, filepath.Join(dir, "pairs_test.go"), b.Bytes())
	cmd := exec.CommandContext(t.Context(), "go", "test", "-vet=off", scratch.Unoptimised)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		_, rest, _ := traffic.ParseTallies(string(output))
		t.Errorf("%v\n%s", err, rest)
	}
	for _, p := range pairs {
		if bytes.Contains(output, fmt.Appendf(nil, "FAIL: TestPair%d ", p.number)) {
			for name, text := range map[string][]byte{"old": p.older.text, "new": p.newer.text} {
				scratch.Write(t, filepath.Join(t.ArtifactDir(), name+"_"+p.file()), text)
			}
			t.Errorf("diff claims %+v of these edits: %s\nrepeat with -specs 1 -first-spec %d, and add -artifacts to keep the two specs", p.claims, strings.Join(p.kept, ", "), p.number)
		}
	}
	return string(output)
}
