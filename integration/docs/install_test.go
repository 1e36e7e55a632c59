package docs_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/internal/testkit/long"
)

// optionalModules returns the directories of the nested modules that are for users.
func optionalModules(t *testing.T) (dirs []string) {
	err := fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case file == "examples" || file == "integration" || entry.Name() == "testdata":
			return fs.SkipDir
		case path.Base(file) == "go.mod" && file != "go.mod":
			dirs = append(dirs, path.Dir(file))
		}
		return nil
	})
	if err != nil || len(dirs) == 0 {
		t.Fatal("no optional modules:", err)
	}
	return dirs
}

func TestOptionalModulesAreOffered(t *testing.T) {
	for _, dir := range optionalModules(t) {
		if !strings.Contains(read(t, "README.md"), "| `"+dir+"` |") {
			t.Errorf("the README does not list %s", dir)
		}
		if !strings.Contains(read(t, "scripts/install"), " /"+dir) {
			t.Errorf("scripts/install does not know %s", dir)
		}
	}
}

// The README says that an import and go mod tidy add an optional module.
func TestOptionalModulesInstall(t *testing.T) {
	long.Only(t)
	t.Parallel()
	for _, dir := range optionalModules(t) {
		t.Run(dir, func(t *testing.T) {
			follow(t, t.TempDir(), []block{
				{run: true, text: `go mod init example.com/shop; "$FSMKIT"/scripts/install`},
				{title: "shop.go", text: fmt.Sprintf("package shop\n\nimport _ %q\n", "github.com/fsmkit/fsmkit/"+dir)},
				{run: true, text: "go mod tidy; go build"},
			})
		})
	}
}

func TestInstallLeavesTheCloneAlone(t *testing.T) {
	follow(t, t.TempDir(), []block{
		{run: true, text: `go mod init github.com/fsmkit/fsmkit/examples 2>/dev/null; "$FSMKIT"/scripts/install`},
		{language: "text", text: "run this in your own module, not in fsmkit's\n"},
	})
}
