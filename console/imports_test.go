package console_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// A program that mounts the console gains no compiler, and no library that works or writes
// files before main. Check a library for that before adding it here.
func TestTheConsoleLinksOnlyTheRuntimeAndALayoutLibrary(t *testing.T) {
	allowed := regexp.MustCompile(`^github\.com/(d2lang/dagro|fsmkit/fsmkit/((console|fsm)(/.*)?|internal/picture))$`)
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output()
	if err != nil || len(out) == 0 {
		t.Fatal("go list:", err)
	}
	for path := range strings.FieldsSeq(string(out)) {
		if !allowed.MatchString(path) || strings.Contains(path, "river") {
			t.Errorf("the console links %s", path)
		}
	}
}
