// Package frozen_test holds later releases to what earlier ones generated. Each
// folder here has a spec, the files that a release generated from it, and a
// program that uses them. Nothing in those folders is ever edited or generated
// again: their own tests show that old output works with today's runtime.
package frozen_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

func TestOldProgramsWorkWithNewOutput(t *testing.T) {
	specs, err := filepath.Glob("*/*.yaml")
	if err != nil || len(specs) == 0 {
		t.Fatal("no frozen specs:", err)
	}
	for _, spec := range specs {
		dir := scratch.Module(t)
		if err := os.CopyFS(dir, os.DirFS(filepath.Dir(spec))); err != nil {
			t.Fatal(err)
		}
		scratch.Go(t, dir, "tool", "fsmgen", "generate", "--tests", filepath.Base(spec))
		scratch.Go(t, dir, "vet")
		if out := scratch.Go(t, dir, "test", "-v", "-vet=off", scratch.Unoptimised); !strings.Contains(out, "--- PASS: Example") {
			t.Errorf("%s: the program did not run:\n%s", spec, out)
		}
	}
}
