package diff_test

import (
	"bytes"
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

func (p pair) breaks() string {
	if bytes.Contains(p.Comment, []byte("It breaks histories too.")) {
		return diff.Histories
	}
	return diff.Rules[p.rule]
}

// modes has the options that fail on each kind of break, and on none that is milder.
var modes = map[string]spec.DiffOptions{diff.Values: {Values: true}, diff.Histories: {}, diff.Rolling: {Values: true, Rolling: true}}

func (p pair) passes(t *testing.T, options spec.DiffOptions) bool {
	t.Helper()
	return !slices.ContainsFunc(compare(t, p.Files[0], p.Files[1], options), func(c spec.Change) bool { return c.Breaking })
}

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

func compare(t *testing.T, before, after txtar.File, options spec.DiffOptions) []spec.Change {
	t.Helper()
	changes, err := spec.DiffWith(parse(t, before), parse(t, after), options)
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

// The file's name gives the verdict, so rewriting the goldens cannot change it.
func TestPairs(t *testing.T) {
	for _, p := range readPairs(t) {
		t.Run(p.name, func(t *testing.T) {
			changes := compare(t, p.Files[0], p.Files[1], spec.DiffOptions{Rolling: p.breaks() == diff.Rolling})
			if p.rule == "none" && len(changes) > 0 {
				t.Errorf("want no change, got %v", changes)
			}
			if p.rule != "none" && !slices.ContainsFunc(changes, func(c spec.Change) bool { return c.Rule == string(p.rule) }) {
				t.Errorf("no change has the rule %s: %v", p.rule, changes)
			}
			if p.passes(t, modes[p.breaks()]) != (p.breaks() == "") || p.passes(t, modes[diff.Values]) != (p.breaks() != diff.Values) {
				t.Errorf("want the worst change to break %q: %v", p.breaks(), changes)
			}
			if bytes.Contains(p.Comment, []byte("It can be rolled out.")) && !p.passes(t, modes[diff.Rolling]) {
				t.Errorf("it cannot be rolled out: %v", compare(t, p.Files[0], p.Files[1], modes[diff.Rolling]))
			}
			if got := slices.ContainsFunc(changes, func(c spec.Change) bool { return c.Upgrade }); got != bytes.Contains(p.Comment, []byte("It needs an Upgrade.")) {
				t.Errorf("Upgrade is %t: %v", got, changes)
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
		if changes := compare(t, file, file, spec.DiffOptions{Rolling: true}); len(changes) > 0 {
			t.Errorf("%s\ndiffers from itself: %v", file.Data, changes)
		}
	}
}

func TestEveryRuleHasAPairAndIsDocumented(t *testing.T) {
	docs, err := os.ReadFile("../../../docs/diff.md")
	if err != nil {
		t.Fatal(err)
	}
	pairs := readPairs(t)
	for rule := range diff.Rules {
		if !slices.ContainsFunc(pairs, func(p pair) bool { return p.rule == rule }) {
			t.Errorf("%s has no pair of specs", rule)
		}
		if !strings.Contains(string(docs), "\n| `"+string(rule)+"` |") {
			t.Errorf("%s is not in the docs", rule)
		}
	}
}
