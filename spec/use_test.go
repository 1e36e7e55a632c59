package spec_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fsmkit/fsmkit/internal/testkit/golden"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

// enterUses makes the files of testdata/uses.txtar the current directory.
func enterUses(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/uses.txtar")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for _, file := range archive.Files {
		scratch.Write(t, file.Name, file.Data)
	}
	t.Chdir("module")
}

func load(t *testing.T, path string) (*spec.Machine, []spec.Finding) {
	t.Helper()
	m, findings, err := spec.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return m, findings
}

func changesBetween(t *testing.T, before, after *spec.Machine) []spec.Change {
	t.Helper()
	changes, err := spec.Diff(before, after)
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

func TestAUseIsTheSameAsWrittenOut(t *testing.T) {
	enterUses(t)
	paths, _ := filepath.Glob("same/*.written.yaml")
	if len(paths) == 0 {
		t.Fatal("no pairs")
	}
	for _, path := range paths {
		written, findings := load(t, path)
		used, more := load(t, strings.Replace(path, ".written", "", 1))
		if findings = append(findings, more...); len(findings) > 0 {
			t.Fatal(findings)
		}
		if changes := append(changesBetween(t, written, used), changesBetween(t, used, written)...); len(changes) > 0 {
			t.Errorf("%s: %v", path, changes)
		}
	}
}

func TestDiffSeesAnEditOfTheUsedFile(t *testing.T) {
	enterUses(t)
	before, _ := load(t, "same/nested.yaml")
	if got, want := before.Files(), []string{filepath.FromSlash("same/nested.yaml"), filepath.FromSlash("same/twice.yaml"), "retry.yaml"}; !slices.Equal(got, want) {
		t.Errorf("it has read %q, want %q", got, want)
	}
	src, _ := os.ReadFile("retry.yaml")
	scratch.Write(t, "retry.yaml", bytes.ReplaceAll(src, []byte("gave_up"), []byte("lost")))
	after, _ := load(t, "same/nested.yaml")
	got := fmt.Sprint(changesBetween(t, before, after))
	for _, want := range []string{"retry.yaml:4:", `breaking: state "job_clone_gave_up" is gone`, `state "job_upload_gave_up" is gone`, "(used at " + filepath.FromSlash("same/twice.yaml:5:")} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
}

func TestRenamingTheStateThatUsesASpecBreaksNothing(t *testing.T) {
	enterUses(t)
	before, _ := load(t, "same/twice.yaml")
	src, _ := os.ReadFile("same/twice.yaml")
	renamed := strings.Replace(strings.ReplaceAll(string(src), "clone", "fetch"), "fetch: {", "fetch: {was: clone, ", 1)
	after, _ := spec.Parse("same/twice.yaml", []byte(renamed))
	changes := changesBetween(t, before, after)
	if len(changes) == 0 || slices.ContainsFunc(changes, func(c spec.Change) bool { return c.Breaking }) {
		t.Errorf("got %v", changes)
	}
}

func TestFindingsInUses(t *testing.T) {
	var got bytes.Buffer
	t.Run("load", func(t *testing.T) {
		enterUses(t)
		if err := os.Symlink("../outside.yaml", "link.yaml"); err != nil {
			t.Skip(err)
		}
		paths, _ := filepath.Glob("bad/*.yaml")
		for _, path := range paths {
			_, findings := load(t, path)
			fmt.Fprintln(&got, "==", path)
			for _, finding := range findings {
				fmt.Fprintln(&got, finding)
			}
		}
	})
	if got.Len() > 0 {
		golden.Check(t, "testdata/uses.golden", got.Bytes())
	}
}

func TestUsesThatMultiplyStopAtTheLimits(t *testing.T) {
	t.Chdir(t.TempDir())
	scratch.Write(t, "0.yaml", []byte("machine: m\ninitial: a\nstates: [a]\ndoc: "+strings.Repeat("a", 1000)))
	for level := 1; level <= 20; level++ {
		text := "machine: m\ninitial: a\nstates:\n"
		for _, name := range "abcdefghij" {
			text += fmt.Sprintf("  %c: {use: %d.yaml}\n", name, level-1)
		}
		scratch.Write(t, fmt.Sprint(level, ".yaml"), []byte(text))
	}
	if _, findings := load(t, "20.yaml"); len(findings) != 1 || findings[0].Rule != "limit" {
		t.Errorf("got %d findings: %.500v", len(findings), findings)
	}
}
