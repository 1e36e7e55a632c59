package install_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/integration/internal/tools"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

// TestScript installs every module as the README does, with scripts/install.
func TestScript(t *testing.T) {
	long.Only(t)
	tools.Need(t, "sh", "install a POSIX shell")
	repository := newRepository(t)
	// With one path for both copies, the second finds the first's packages in the build cache.
	clone := filepath.Join(t.TempDir(), "My Downloads", "fsmkit")

	t.Run("source zip", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "fsmkit.zip")
		run(t, repository, "git", "archive", "-o", file, "main")
		archive, err := zip.OpenReader(file)
		must(t, err)
		defer archive.Close()
		must(t, os.CopyFS(clone, archive))
		installFrom(t, clone)
	})
	must(t, os.RemoveAll(clone))

	t.Run("git URL", func(t *testing.T) {
		run(t, repository, "git", "clone", fileURL(repository), clone)
		installFrom(t, clone)
		if changed := run(t, clone, "git", "status", "--porcelain", "--ignored"); changed != "" {
			t.Errorf("the clone has changed:\n%s", changed)
		}
	})
}

func installFrom(t *testing.T, clone string) {
	dir := newDoor(t)
	run(t, dir, filepath.Join(clone, "scripts", "install"))
	if mod := scratch.Go(t, dir, "mod", "edit", "-print"); strings.Count(mod, "=>") != 1+len(optional) {
		t.Errorf("the script replaces other modules than the root and %v:\n%s", optional, mod)
	}
	useGenerator(t, dir)

	// The steps of docs/simulator.md come first, since they must work with no import.
	scratch.Go(t, dir, "mod", "edit", "-tool", fsmplay)
	scratch.Go(t, dir, "mod", "tidy")
	if page := simulate(t, dir); !strings.Contains(page, "TestDoorScenario") {
		t.Errorf("the simulator offers no Go test of the door:\n%s", page)
	}

	importOptional(t, dir)
	runDoor(t, dir)
}

// simulate returns the page of fsmplay, once that has compiled the spec.
func simulate(t *testing.T, dir string) string {
	cmd := exec.Command("go", "tool", "fsmplay", "door.yaml")
	cmd.Dir, cmd.Stderr = dir, t.Output()
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	defer func() {
		// The go command passes an interrupt on to its tool. A kill would leave that running.
		must(t, cmd.Process.Signal(os.Interrupt))
		must(t, cmd.Wait())
	}()
	address, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	for ; ; time.Sleep(100 * time.Millisecond) {
		response, err := http.Get(strings.TrimSpace(address))
		must(t, err)
		page, err := io.ReadAll(response.Body)
		must(t, errors.Join(err, response.Body.Close()))
		if !bytes.Contains(page, []byte("Compiling")) {
			return string(page)
		}
	}
}
