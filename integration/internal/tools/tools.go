// Package tools skips a test that needs a program which is not installed. With
// FSMKIT_REQUIRE_TOOLS=1 the test fails instead. It imports only the standard library.
package tools

import (
	"os"
	"os/exec"
	"testing"
)

// Need asks for a program on the path. The remedy says how to get it.
func Need(t *testing.T, program, remedy string) {
	t.Helper()
	_, err := exec.LookPath(program)
	stopIf(t, err, remedy)
}

// NeedNode asks for Node.js, and for the npm packages of the test's directory.
func NeedNode(t *testing.T) {
	t.Helper()
	Need(t, "node", "install Node.js")
	_, err := os.Stat("node_modules")
	stopIf(t, err, "run npm ci in the test's directory")
}

func stopIf(t *testing.T, absent error, remedy string) {
	t.Helper()
	if absent == nil {
		return
	}
	if os.Getenv("FSMKIT_REQUIRE_TOOLS") == "1" {
		t.Fatalf("%v; %s", absent, remedy)
	}
	t.Skipf("%v; %s", absent, remedy)
}
