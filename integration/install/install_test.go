// Package install_test installs fsmkit outside the checkout, as a user would.
package install_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

const (
	fsmkit  = "github.com/fsmkit/fsmkit"
	fsmgen  = fsmkit + "/cmd/fsmgen"
	fsmplay = fsmkit + "/console/cmd/fsmplay"
	release = "v0.1.0"
)

// TestInstall uses go get, as if fsmkit were published.
func TestInstall(t *testing.T) {
	long.Only(t)
	// A cache of its own keeps these made-up versions out of the real one, which
	// serves the dependencies instead.
	realCache := strings.TrimSpace(scratch.Go(t, ".", "env", "GOMODCACHE"))
	proxies := fileURL(filepath.Join(realCache, "cache", "download")) + "," + strings.TrimSpace(scratch.Go(t, ".", "env", "GOPROXY"))
	t.Setenv("GOFLAGS", "-modcacherw")
	t.Setenv("GOSUMDB", "off")
	clone, tagged := newRelease(t)

	t.Run("module zip", func(t *testing.T) {
		t.Setenv("GOMODCACHE", t.TempDir())
		t.Setenv("GOPROXY", newProxy(t, clone, tagged)+","+proxies)
		t.Setenv("GOVCS", "*:off")
		getRelease(t)
	})

	t.Run("git URL", func(t *testing.T) {
		t.Setenv("GOMODCACHE", t.TempDir())
		t.Setenv("GOPROXY", proxies)
		t.Setenv("GOPRIVATE", fsmkit)
		t.Setenv("GIT_CONFIG_COUNT", "1")
		t.Setenv("GIT_CONFIG_KEY_0", "url."+fileURL(clone)+".insteadOf")
		t.Setenv("GIT_CONFIG_VALUE_0", "https://"+fsmkit)
		getRelease(t)
		t.Run("a commit without a tag", func(t *testing.T) { get(t, "main") })
	})
}

// get installs a version of each module.
func get(t *testing.T, version string) {
	dir := newDoor(t)
	scratch.Go(t, dir, "get", "-tool", fsmgen+"@"+version)
	useGenerator(t, dir)
	required := scratch.Go(t, dir, "list", "-m", "-f", "{{.Version}}", fsmkit)
	if got := scratch.Go(t, dir, "tool", "fsmgen", "version"); got != "fsmgen "+required {
		t.Errorf("the tool says %q, but the module requires %q", got, required)
	}

	t.Run("optional modules", func(t *testing.T) {
		for _, module := range optional {
			scratch.Go(t, dir, "get", fsmkit+"/"+module+"@"+version)
		}
		scratch.Go(t, dir, "get", "-tool", fsmplay+"@"+version)
		importOptional(t, dir)
		// This finds every import and embedded file. Compiling is left to TestScript,
		// since the build cache has nothing for a new module cache.
		scratch.Go(t, dir, "list", "-deps", ".", "tool")
	})
}

// newDoor returns a module with a spec and a program, which requires nothing yet.
func newDoor(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/door")))
	scratch.Go(t, dir, "mod", "init", "example.com/door")
	return dir
}

// useGenerator goes from a door that has the tool to a program that runs and is tested.
func useGenerator(t *testing.T, dir string) {
	scratch.Go(t, dir, "generate")
	scratch.Go(t, dir, "mod", "tidy")
	runDoor(t, dir)
	if out := scratch.Go(t, dir, "test", "-v"); !strings.Contains(out, "--- PASS") {
		t.Errorf("the generated tests did not run:\n%s", out)
	}
	graph := scratch.Go(t, dir, "mod", "graph")
	for _, heavy := range []string{"sqlite", "pgx", "modelcontextprotocol", "looplab", "riverqueue", "opentelemetry", "dagro"} {
		if strings.Contains(graph, heavy) {
			t.Errorf("a user of the generator gets %s:\n%s", heavy, graph)
		}
	}
}

func runDoor(t *testing.T, dir string) {
	if got, want := scratch.Go(t, dir, "run", "."), "<nil>\ndoor: cannot open in state open (allowed: close)\n"; got != want {
		t.Errorf("the program printed %q, want %q", got, want)
	}
}

func importOptional(t *testing.T, dir string) {
	text := []byte("package main\n")
	for _, module := range optional {
		text = fmt.Appendf(text, "import _ %q\n", fsmkit+"/"+module)
	}
	scratch.Write(t, filepath.Join(dir, "optional.go"), text)
	scratch.Go(t, dir, "mod", "tidy")
}
