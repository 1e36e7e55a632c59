// Package scratch makes throwaway modules for tests that compile generated
// code. It imports only the standard library.
package scratch

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const fsmkit = "github.com/fsmkit/fsmkit"

// Unoptimised is a flag of the go command for the packages under its directory. Optimising
// machines takes most of a test's time, and tests only the Go compiler.
const Unoptimised = "-gcflags=./...=-N -l -dwarf=false"

var root = sync.OnceValues(func() (string, error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", fsmkit).Output()
	return string(bytes.TrimSpace(dir)), err
})

// Init makes dir the module "scratch", which uses this checkout and the same
// versions of its dependencies, so it needs no network.
func Init(dir string) error {
	checkout, err := root()
	if err != nil {
		return fmt.Errorf("finding the checkout: %w", err)
	}
	mod, err := os.ReadFile(filepath.Join(checkout, "go.mod"))
	if err != nil {
		return err
	}
	sum, err := os.ReadFile(filepath.Join(checkout, "go.sum"))
	if err != nil {
		return err
	}
	mod = bytes.Replace(mod, []byte(fsmkit), []byte("scratch"), 1)
	mod = fmt.Appendf(mod, "\nrequire %[1]s v0.0.0\n\nreplace %[1]s => %[2]q\n\ntool %[1]s/cmd/fsmgen\n", fsmkit, checkout)
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), mod, 0o666); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "go.sum"), sum, 0o666)
}

// Module returns a temporary directory on which Init has been called.
func Module(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	if err := Init(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Write writes a file and the directories above it.
func Write(t testing.TB, path string, content []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
}

// Go runs the go command in dir, and fails the test if it fails.
func Go(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %v: %v\n%s", args, err, out)
	}
	return string(out)
}
