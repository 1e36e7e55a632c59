// Package long tells the quick run of the tests from the one with the slow cases.
package long

import (
	"os"
	"testing"
)

// Wanted reports whether the slow cases are to be run.
func Wanted() bool { return os.Getenv("FSMKIT_LONG") == "1" }

// Only skips a slow test unless it is wanted.
func Only(t testing.TB) {
	t.Helper()
	if !Wanted() {
		t.Skip("set FSMKIT_LONG=1 to run it")
	}
}
