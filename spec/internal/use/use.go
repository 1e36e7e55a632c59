// Package use writes out the specs that a spec uses, so that no later stage knows of them.
//
// A used file is first checked as a spec of its own. Its tree is then copied into the state
// that uses it, under new names. The package imports yamltree and internal/compiler.
package use

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

type (
	node  = yamltree.Node
	entry = yamltree.Entry
)

// A Checker reads, resolves and analyses a tree that has no uses. It may return nil after an error.
type Checker func(*yamltree.Node, *source.Report) *model.Machine

// Expand returns a spec's tree with its uses written out, or nil if it has reported why it
// cannot. It also returns the paths of the files that it has tried to read.
func Expand(root *yamltree.Node, check Checker, report *source.Report) (expanded *yamltree.Node, files []string) {
	path := filepath.Clean(root.Pos.File.Name)
	x := &expander{check: check, top: path, open: []string{path}, parts: map[string]*part{}}
	expanded = x.expand(root, report)
	return expanded, x.files
}

// An expander holds what all the files of one spec share.
type expander struct {
	check Checker
	top   string
	// open has the files that are being expanded, each used by the one before.
	open  []string
	files []string
	// parts has nil for a file whose errors have been reported.
	parts map[string]*part
	// values and text count all that has been copied.
	values, text int
}

// A part is a used spec, with its own uses written out.
type part struct {
	tree    *node
	machine *model.Machine
}

// load returns the spec that the key "use" names, or nil after an error.
func (x *expander) load(use *node, report *source.Report) *part {
	if use.Kind == yamltree.Bad {
		return nil
	}
	if use.Kind != yamltree.Scalar || use.Text == "" || strings.HasPrefix(use.Text, "/") || strings.Contains(use.Text, `\`) || filepath.IsAbs(use.Text) {
		report.Errorf(use.Pos, source.BadValue, "use is the path of a spec, relative to this file and with forward slashes, as in parts/retry.yaml")
		return nil
	}
	path := filepath.Join(filepath.Dir(use.Pos.File.Name), use.Text)
	if i := slices.Index(x.open, path); i >= 0 {
		report.Errorf(use.Pos, source.BadUse, "a spec cannot be inside itself: %s uses %s", strings.Join(x.open[i:], " uses "), path)
		return nil
	}
	if found, known := x.parts[path]; known {
		return found
	}
	x.files, x.parts[path] = append(x.files, path), nil
	src, err := x.read(path)
	if err != nil {
		report.Errorf(use.Pos, source.BadUse, "cannot use %s: %v", path, err)
		return nil
	}
	// Its warnings are left out, since each use earns them again if they still hold.
	var own source.Report
	defer report.AddErrors(&own, use.Pos)
	x.open = append(x.open, path)
	defer func() { x.open = x.open[:len(x.open)-1] }()
	tree := yamltree.Load(path, src, &own)
	if tree != nil {
		tree = x.expand(tree, &own)
	}
	if tree == nil {
		return nil
	}
	m := x.check(tree, &own)
	if !own.Failed() {
		x.parts[path] = &part{tree, m}
	}
	return x.parts[path]
}

// read refuses a file outside the module of the outermost spec, also by way of a link.
func (x *expander) read(path string) ([]byte, error) {
	dir, err := filepath.Abs(filepath.Dir(x.top))
	if err != nil {
		return nil, err
	}
	bound, what := moduleOf(dir), "the spec's Go module"
	if bound == "" {
		bound, what = dir, "the spec's directory, which is in no Go module"
	}
	whole, _ := filepath.Abs(path) // it fails only where the call above has
	inside, err := filepath.Rel(bound, whole)
	if err != nil || !filepath.IsLocal(inside) {
		return nil, fmt.Errorf("it is outside %s", what)
	}
	src, err := readIn(bound, inside)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, cause.Err
	}
	return src, err
}

// moduleOf returns the nearest directory with a go.mod, from dir upwards, or nothing.
func moduleOf(dir string) string {
	if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
		return dir
	}
	if parent := filepath.Dir(dir); parent != dir {
		return moduleOf(parent)
	}
	return ""
}

func readIn(dir, name string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, yamltree.MaxBytes+1))
}

// full reports whether the uses have grown past the limits on a spec.
func (x *expander) full() bool { return x.values > yamltree.MaxValues || x.text > yamltree.MaxText }
