package property_test

import (
	"os/exec"
	"testing"

	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

const (
	modulePath = "github.com/fsmkit/fsmkit"
)

// newModule returns the directory of a module, "scratch", that uses this checkout.
func newModule(t *testing.T) string {
	t.Helper()
	t.Setenv("GOWORK", "off")
	return scratch.Module(t)
}

func goCommand(t *testing.T, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// A failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
