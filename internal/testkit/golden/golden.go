// Package golden compares a test's output with a file. With FSMKIT_UPDATE=1 in
// the environment it rewrites the file instead.
package golden

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

// Updating reports whether golden files are being rewritten.
func Updating() bool { return os.Getenv("FSMKIT_UPDATE") == "1" }

// Check fails the test with a diff unless the file at path holds got.
func Check(t testing.TB, path string, got []byte) {
	t.Helper()
	if Updating() {
		if err := os.WriteFile(path, got, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if changes := diff.Diff(path, want, "got", got); changes != nil {
		t.Errorf("%s\nIf the change is right, run the test again with FSMKIT_UPDATE=1.", changes)
	}
}
