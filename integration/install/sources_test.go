package install_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/integration/internal/tools"
)

const checkout = "../.."

// optional has the directories of the modules that a user adds to the root.
var optional = findOptional()

func findOptional() (dirs []string) {
	_ = fs.WalkDir(os.DirFS(checkout), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			panic(err)
		case file == "examples" || file == "integration" || entry.Name() == "testdata":
			return fs.SkipDir
		case entry.Name() == "go.mod" && file != "go.mod":
			dirs = append(dirs, path.Dir(file))
		}
		return nil
	})
	return dirs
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
