package api_test

import (
	"os/exec"
	"strings"
	"testing"
)

// Go compiles the methods of a generic type again in each package that can reach it. A count
// that jumps means that a generic type has come out from behind its interface.
func TestAUsersPackageCompilesFewFunctions(t *testing.T) {
	for dir, limit := range map[string]int{"names": 160, "opens": 520} {
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			archive := goOutput(t, "list", "-export", "-f", "{{.Export}}", "./testdata/"+dir)
			functions := strings.Count(goOutput(t, "tool", "nm", archive), " T ")
			if functions == 0 || functions > limit {
				t.Errorf("the package compiles %d functions, want 1 to %d; go tool nm %s lists them", functions, limit, archive)
			}
		})
	}
}

func goOutput(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Stderr = t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatalf("go %s: %v", strings.Join(args, " "), err)
	}
	return strings.TrimSpace(string(output))
}
