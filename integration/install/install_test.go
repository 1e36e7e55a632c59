// Package install_test installs fsmkit outside the checkout, as a user would.
package install_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

const (
	fsmkit = "github.com/fsmkit/fsmkit"
	fsmgen = fsmkit + "/cmd/fsmgen"
)

var release = module.Version{Path: fsmkit, Version: "v0.1.0"}

func TestInstall(t *testing.T) {
	archive := moduleZip(t)
	// A cache of its own keeps these made-up versions out of the real one, which
	// serves the dependencies instead.
	realCache := strings.TrimSpace(scratch.Go(t, ".", "env", "GOMODCACHE"))
	proxies := fileURL(filepath.Join(realCache, "cache", "download")) + "," + strings.TrimSpace(scratch.Go(t, ".", "env", "GOPROXY"))
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-modcacherw")
	t.Setenv("GOSUMDB", "off")

	t.Run("module zip", func(t *testing.T) {
		t.Setenv("GOPROXY", fileURL(proxyOf(t, archive))+","+proxies)
		useAsTool(t, release.Version)

		bin := t.TempDir()
		t.Setenv("GOBIN", bin)
		scratch.Go(t, bin, "install", fsmgen+"@"+release.Version)
		if got := run(t, bin, filepath.Join(bin, "fsmgen"), "version"); got != "fsmgen v0.1.0\n" {
			t.Errorf("the installed command says %q", got)
		}
	})

	t.Run("git URL", func(t *testing.T) {
		if _, err := exec.LookPath("git"); err != nil {
			t.Skip("git is not installed")
		}
		clone := repositoryOf(t, archive)
		t.Setenv("GOPROXY", proxies)
		t.Setenv("GOPRIVATE", fsmkit)
		t.Setenv("GIT_CONFIG_COUNT", "1")
		t.Setenv("GIT_CONFIG_KEY_0", "url."+fileURL(clone)+".insteadOf")
		t.Setenv("GIT_CONFIG_VALUE_0", "https://"+fsmkit)
		useAsTool(t, "main")
	})
}

// useAsTool goes from an empty module to a program that runs and is tested.
func useAsTool(t *testing.T, version string) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/door")); err != nil {
		t.Fatal(err)
	}
	scratch.Go(t, dir, "mod", "init", "example.com/door")
	scratch.Go(t, dir, "get", "-tool", fsmgen+"@"+version)
	scratch.Go(t, dir, "generate")
	scratch.Go(t, dir, "mod", "tidy")
	if got, want := scratch.Go(t, dir, "run", "."), "<nil>\ndoor: cannot open in state open (allowed: close)\n"; got != want {
		t.Errorf("the program printed %q, want %q", got, want)
	}
	if out := scratch.Go(t, dir, "test", "-v"); !strings.Contains(out, "--- PASS") {
		t.Errorf("the generated tests did not run:\n%s", out)
	}
	required := scratch.Go(t, dir, "list", "-m", "-f", "{{.Version}}", fsmkit)
	if got := scratch.Go(t, dir, "tool", "fsmgen", "version"); got != "fsmgen "+required {
		t.Errorf("the tool says %q, but the module requires %q", got, required)
	}
	graph := scratch.Go(t, dir, "mod", "graph")
	for _, heavy := range []string{"sqlite", "pgx", "modelcontextprotocol", "looplab"} {
		if strings.Contains(graph, heavy) {
			t.Errorf("a user of the generator gets %s:\n%s", heavy, graph)
		}
	}
}

// moduleZip packs the checkout as a module proxy would, without nested modules.
func moduleZip(t *testing.T) string {
	var archive bytes.Buffer
	if err := zip.CreateFromDir(&archive, release, "../.."); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "fsmkit.zip")
	scratch.Write(t, path, archive.Bytes())
	return path
}

func proxyOf(t *testing.T, archive string) string {
	proxy := t.TempDir()
	versions := filepath.Join(proxy, fsmkit, "@v")
	for from, extension := range map[string]string{archive: ".zip", "../../go.mod": ".mod"} {
		content, err := os.ReadFile(from)
		if err != nil {
			t.Fatal(err)
		}
		scratch.Write(t, filepath.Join(versions, release.Version+extension), content)
	}
	scratch.Write(t, filepath.Join(versions, release.Version+".info"), []byte(`{"Version":"`+release.Version+`"}`))
	scratch.Write(t, filepath.Join(versions, "list"), []byte(release.Version+"\n"))
	return proxy
}

func repositoryOf(t *testing.T, archive string) string {
	dir := filepath.Join(t.TempDir(), "clone")
	if err := zip.Unzip(dir, release, archive); err != nil {
		t.Fatal(err)
	}
	// In a git worktree .git is a file, which the zip keeps. It would lead the
	// commands below to the real repository.
	if err := os.RemoveAll(filepath.Join(dir, ".git")); err != nil {
		t.Fatal(err)
	}
	run(t, dir, "git", "init", "--initial-branch=main")
	run(t, dir, "git", "add", ".")
	run(t, dir, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "-m", "Import")
	return dir
}

func fileURL(path string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/") }

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return string(out)
}
