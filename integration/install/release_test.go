package install_test

import (
	"bytes"
	"flag"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

var compileCommands = flag.Bool("compile", false, "let go install compile a release's commands, and not only plan to")

// newRelease returns a clone that scripts/release has tagged, and whose branch has gone on since.
// It also returns the directories of the modules that were tagged.
func newRelease(t *testing.T) (clone string, dirs []string) {
	clone = t.TempDir()
	run(t, clone, "git", "clone", "--config", "user.name=test", "--config", "user.email=test@example.com", "--config", "commit.gpgsign=false", newRepository(t), ".")
	script := filepath.Join(clone, "scripts", "release")
	head := run(t, clone, "git", "rev-parse", "HEAD")
	printed := run(t, clone, script, release)
	if run(t, clone, "git", "rev-parse", "HEAD") != head || run(t, clone, "git", "status", "--porcelain") != "" {
		t.Error("the release has changed the branch or its files")
	}
	tags := strings.Fields(run(t, clone, "git", "tag"))
	for _, tag := range tags {
		dirs = append(dirs, path.Dir(tag))
		if !strings.Contains(printed, " "+tag) {
			t.Errorf("%s is not in the command %s", tag, printed)
		}
	}
	if len(tags) != 1+len(optional) {
		t.Errorf("the tags are %v, and the optional modules %v", tags, optional)
	}

	refuses := func(version, why string) {
		if out, err := exec.Command(script, version).CombinedOutput(); err == nil || !strings.Contains(string(out), why) {
			t.Errorf("%s: got %v and %s, want %q", version, err, out, why)
		}
	}
	refuses(release, "exists")
	refuses("v2.0.0", "v0 or v1")
	scratch.Write(t, filepath.Join(clone, "later.txt"), nil)
	refuses("v0.2.0", "not committed")
	run(t, clone, "git", "add", ".")
	run(t, clone, "git", "commit", "-m", "Go on")
	return clone, dirs
}

// newProxy returns the URL of a module proxy that has what the tags of a release have.
func newProxy(t *testing.T, clone string, dirs []string) string {
	proxy := t.TempDir()
	for _, dir := range dirs {
		m, tag := module.Version{Path: path.Join(fsmkit, dir), Version: release}, path.Join(dir, release)
		var archive bytes.Buffer
		must(t, zip.CreateFromVCS(&archive, m, clone, tag, strings.TrimPrefix(dir, ".")))
		for name, content := range map[string][]byte{
			release + ".zip":  archive.Bytes(),
			release + ".mod":  []byte(run(t, clone, "git", "show", tag+":"+path.Join(dir, "go.mod"))),
			release + ".info": []byte(`{"Version":"` + release + `"}`),
			"list":            []byte(release + "\n"),
		} {
			scratch.Write(t, filepath.Join(proxy, m.Path, "@v", name), content)
		}
	}
	return fileURL(proxy)
}

// getRelease installs each optional module alone, and both commands.
func getRelease(t *testing.T) {
	for _, name := range optional {
		dir := t.TempDir()
		scratch.Go(t, dir, "mod", "init", "example.com/alone")
		scratch.Write(t, filepath.Join(dir, "alone.go"), fmt.Appendf(nil, "package alone\nimport _ %q\n", fsmkit+"/"+name))
		scratch.Go(t, dir, "get", fsmkit+"/"+name+"@"+release)
		scratch.Go(t, dir, "list", "-deps", ".")
		if got := scratch.Go(t, dir, "list", "-m", fsmkit); got != fsmkit+" "+release+"\n" {
			t.Errorf("%s brings %s", name, got)
		}
	}
	bin := t.TempDir()
	t.Setenv("GOBIN", bin)
	for _, command := range []string{fsmgen, fsmplay} {
		// The build cache has nothing for a new module cache, so compiling takes minutes.
		scratch.Go(t, bin, "install", fmt.Sprint("-n=", !*compileCommands), command+"@"+release)
		if *compileCommands {
			run(t, bin, filepath.Join(bin, path.Base(command)), "--help")
		}
	}
}
