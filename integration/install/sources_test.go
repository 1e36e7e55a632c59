package install_test

import (
	"bytes"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/fsmkit/fsmkit/integration/internal/tools"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

const checkout = "../.."

// newProxy returns the URL of a module proxy that has a release of each module.
func newProxy(t *testing.T) string {
	proxy := t.TempDir()
	for _, dir := range append([]string{"."}, optional...) {
		m := module.Version{Path: path.Join(fsmkit, dir), Version: release}
		var archive bytes.Buffer
		must(t, zip.CreateFromDir(&archive, m, filepath.Join(checkout, dir)))
		mod, err := os.ReadFile(filepath.Join(checkout, dir, "go.mod"))
		must(t, err)
		for name, content := range map[string][]byte{
			release + ".zip":  archive.Bytes(),
			release + ".mod":  mod,
			release + ".info": []byte(`{"Version":"` + release + `"}`),
			"list":            []byte(release + "\n"),
		} {
			scratch.Write(t, filepath.Join(proxy, m.Path, "@v", name), content)
		}
	}
	return fileURL(proxy)
}

// newRepository returns the directory of a bare repository, whose branch main has
// the checkout as it is now, without what git ignores.
func newRepository(t *testing.T) string {
	tools.Need(t, "git", "install git")
	dir := t.TempDir()
	run(t, dir, "git", "init", "--bare", "--initial-branch=main")
	git := []string{"--git-dir", dir, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
	run(t, checkout, "git", append(git, "add", ".")...)
	run(t, checkout, "git", append(git, "commit", "-m", "Import")...)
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

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
