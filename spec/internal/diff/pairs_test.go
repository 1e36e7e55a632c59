package diff_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/internal/testkit/golden"
	"github.com/fsmkit/fsmkit/spec"
	"github.com/fsmkit/fsmkit/spec/internal/diff"
)

// A pair is testdata/RULE.txtar or testdata/RULE.CASE.txtar, which holds an old
// spec, a new one and the changes. The rule "none" stands for no change at all.
type pair struct {
	name, path string
	rule       source.Rule
	*txtar.Archive
}

func (p pair) breaks() bool { return slices.Contains(diff.BreakingRules, p.rule) }

func readPairs(t *testing.T) []pair {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var pairs []pair
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		rule, _, _ := strings.Cut(name, ".")
		pairs = append(pairs, pair{name, path, source.Rule(rule), archive})
	}
	return pairs
}

func parse(t *testing.T, file txtar.File) *spec.Machine {
	t.Helper()
	m, findings := spec.Parse(file.Name, file.Data)
	for _, finding := range findings {
		if !finding.Warning {
			t.Fatal(finding)
		}
	}
	return m
}

func compare(t *testing.T, before, after txtar.File) []spec.Change {
	t.Helper()
	changes, err := spec.Diff(parse(t, before), parse(t, after))
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

// The file's name gives the verdict, so rewriting the goldens cannot change it.
func TestPairs(t *testing.T) {
	for _, p := range readPairs(t) {
		t.Run(p.name, func(t *testing.T) {
			changes := compare(t, p.Files[0], p.Files[1])
			if p.rule == "none" && len(changes) > 0 {
				t.Errorf("want no change, got %v", changes)
			}
			if p.rule != "none" && !slices.ContainsFunc(changes, func(c spec.Change) bool { return c.Rule == string(p.rule) }) {
				t.Errorf("no change has the rule %s: %v", p.rule, changes)
			}
			if breaks := slices.ContainsFunc(changes, func(c spec.Change) bool { return c.Breaking }); breaks != p.breaks() {
				t.Errorf("breaking is %t, want %t: %v", breaks, p.breaks(), changes)
			}
			p.Files[2].Data = nil
			for _, change := range changes {
				p.Files[2].Data = fmt.Appendln(p.Files[2].Data, change)
			}
			golden.Check(t, p.path, txtar.Format(p.Archive))
		})
	}
}

func TestASpecIsTheSameAsItself(t *testing.T) {
	tasks, err := os.ReadFile("../../../tasks.yaml")
	if err != nil {
		t.Fatal(err)
	}
	files := []txtar.File{{Name: "tasks.yaml", Data: tasks}}
	for _, p := range readPairs(t) {
		files = append(files, p.Files[:2]...)
	}
	for _, file := range files {
		if changes := compare(t, file, file); len(changes) > 0 {
			t.Errorf("%s\ndiffers from itself: %v", file.Data, changes)
		}
	}
}

func TestEveryRuleHasAPairAndIsDocumented(t *testing.T) {
	docs, err := os.ReadFile("../../../docs/changing-a-spec.md")
	if err != nil {
		t.Fatal(err)
	}
	pairs := readPairs(t)
	for _, rule := range slices.Concat(diff.BreakingRules, diff.HarmlessRules) {
		if !slices.ContainsFunc(pairs, func(p pair) bool { return p.rule == rule }) {
			t.Errorf("%s has no pair of specs", rule)
		}
		if !strings.Contains(string(docs), "\n| `"+string(rule)+"` |") {
			t.Errorf("%s is not in the docs", rule)
		}
	}
}
