// Package spec reads and checks the YAML specs of state machines.
//
// It knows no output format: package gen turns what it reads into Go and
// diagrams, and checks the types in its expressions. It imports yaml.v3,
// golang.org/x/text and this module's internal packages.
package spec

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/resolve"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/analyse"
	"github.com/fsmkit/fsmkit/spec/internal/read"
	"github.com/fsmkit/fsmkit/spec/internal/use"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

// A Machine is a spec that has been read. Get one from [Load] or [Parse].
type Machine model.Handle

// A Finding is an error or a warning at a place in a file. Its fields are
// File, Line, Column (both from 1), Warning, Rule and Message, and its String
// method adds the source line and a caret.
type Finding = source.Finding

// Load reads the spec in a file. The error is for I/O only; see [Parse].
func Load(path string) (*Machine, []Finding, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the spec: %w", err)
	}
	defer file.Close()
	src, err := io.ReadAll(io.LimitReader(file, yamltree.MaxBytes+1))
	if err != nil {
		return nil, nil, fmt.Errorf("reading the spec: %w", err)
	}
	m, findings := Parse(path, src)
	return m, findings, nil
}

// Parse reads a spec and returns all its findings, sorted, with filename as
// their file. The specs that it uses are read from disk, relative to filename.
//
// If some are errors, the Machine holds what could be read. Nothing can be
// generated from it, but package gen can still find its type errors.
func Parse(filename string, src []byte) (*Machine, []Finding) {
	var report source.Report
	m, used := compile(filename, src, &report)
	if m == nil {
		m = &model.Machine{}
	}
	m.Broken, m.Files = report.Failed(), append([]string{filename}, used...)
	return (*Machine)(model.Wrap(m)), report.Findings()
}

// Files returns the name of the spec's file, and then the paths of the specs that it uses,
// directly or not. A used spec that could not be read is listed too, so that a watcher can
// notice when it appears.
func (m *Machine) Files() []string { return slices.Clone((*model.Handle)(m).Machine().Files) }

// compile runs the stages in order. Each sees only what the one before returned.
// It returns nil for a file that is not a spec at all, or is too large.
func compile(filename string, src []byte, report *source.Report) (m *model.Machine, used []string) {
	tree := yamltree.Load(filename, src, report)
	if tree != nil {
		tree, used = use.Expand(tree, check, report)
	}
	if tree == nil {
		return nil, used
	}
	return check(tree, report), used
}

// check runs the stages for a tree in which nothing is used.
func check(tree *yamltree.Node, report *source.Report) *model.Machine {
	m := read.Machine(tree, report)
	if m == nil || !resolve.Table(m, report) {
		return nil
	}
	analyse.Machine(m, report)
	return m
}
