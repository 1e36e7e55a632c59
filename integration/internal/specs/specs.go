// Package specs finds the specs in this repository, for tests that must hold
// for them all. It imports spec and txtar.
package specs

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fsmkit/fsmkit/spec"
)

// A Spec is a file that parses without an error.
type Spec struct {
	// Name is its path from the root, and then its name in an archive.
	Name    string
	Text    []byte
	Machine *spec.Machine
}

// All returns the specs under root, those in txtar archives included.
func All(t *testing.T, root string) []Spec {
	t.Helper()
	var all []Spec
	add := func(name string, text []byte) {
		if path.Ext(name) != ".yaml" {
			return
		}
		m, findings := spec.Parse(name, text)
		if !slices.ContainsFunc(findings, func(f spec.Finding) bool { return !f.Warning }) {
			all = append(all, Spec{name, text, m})
		}
	}
	files := os.DirFS(root)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch ext := path.Ext(name); {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case ext != ".yaml" && ext != ".txtar":
			return nil
		}
		text, err := fs.ReadFile(files, name)
		add(name, text)
		for _, file := range txtar.Parse(text).Files {
			add(name+"/"+file.Name, file.Data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(all, func(s Spec) bool { return s.Name == "tasks.yaml" }) {
		t.Fatalf("%s has no valid tasks.yaml, so it is not the repository's root", root)
	}
	return all
}
