// Package gen turns specs into Go, tests, diagrams and JSON Schemas, and proves them.
//
// It knows no YAML, and writes no files but temporary ones. It imports spec, jennifer and
// golang.org/x/tools, and runs the go command to learn about imports.
package gen

import (
	"cmp"
	"fmt"
	"go/build/constraint"
	"path/filepath"

	"github.com/fsmkit/fsmkit/gen/internal/emit"
	"github.com/fsmkit/fsmkit/gen/internal/gopkg"
	"github.com/fsmkit/fsmkit/gen/internal/layout"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/gen/internal/testvalues"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/gen/internal/vet"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec"
)

// Options say where generated code is to go.
type Options struct {
	// Dir is the directory of the output package, which need not exist yet.
	// The default is the current one.
	Dir string
	// Package is its name. The default is that of the Go files in Dir, or else
	// Dir's own name.
	Package string
	// Tests adds a test file for each machine, which runs package fsmtest on it.
	Tests bool
	// Tags are build tags to read the package with, separated by commas. They add
	// to those that the go command has from GOFLAGS.
	Tags string
	// BuildConstraint, such as "linux && !race", goes on a //go:build line in
	// every file.
	BuildConstraint string
	// Header, such as a licence, goes at the top of every file. It is Go comments,
	// or else plain text, which is made into one.
	Header string
}

// A File is generated code, and the path that it is meant for.
type File struct {
	Path    string
	Content []byte
}

// Generate compiles machines into one package. It type-checks the result with
// the files that are already there, and returns what it finds beyond what
// [spec.Parse] found, sorted. If either found an error, there are no files.
//
// The error is for what is no fault of a spec: I/O, the go command, a bad
// option, or a file in the way that was not generated.
func Generate(options Options, machines ...*spec.Machine) ([]File, []spec.Finding, error) {
	c := newCompilation(options, machines...)
	header, err := headerComment(options.Header)
	if err != nil {
		return nil, nil, err
	}
	files, err := c.run()
	for i := range files {
		files[i].Content = append([]byte(header), files[i].Content...)
	}
	return files, c.report.Findings(), err
}

func newCompilation(options Options, machines ...*spec.Machine) *compilation {
	c := &compilation{options: options, dir: cmp.Or(options.Dir, ".")}
	for _, handle := range machines {
		m := (*model.Handle)(handle).Machine()
		c.broken = c.broken || m.Broken
		if len(m.States) > 0 {
			c.machines = append(c.machines, m)
		}
	}
	declareTypesOnce(c.machines)
	return c
}

// A compilation is one run of Generate.
type compilation struct {
	options  Options
	dir      string
	machines []*model.Machine
	// broken is whether a spec already had errors.
	broken bool
	report source.Report
	// pkg, units and typed are set once the specs have passed their checks.
	pkg   *gopkg.Package
	units []emit.Unit
	typed []*typecheck.Spec
}

// run takes the machines through the stages. Each reads only what earlier ones made.
func (c *compilation) run() ([]File, error) {
	if len(c.machines) == 0 {
		return nil, nil
	}
	buildLine, err := parseConstraint(c.options.BuildConstraint)
	if err != nil {
		return nil, err
	}
	units := c.layOut(buildLine)
	if c.report.Failed() {
		return nil, nil
	}
	pkg, err := c.loadPackage()
	if err != nil {
		return nil, err
	}
	dropDeclaredTypes(c.machines, pkg)
	scope := names.NewScope(pkg.Declared, &c.report)
	c.chooseNames(units, pkg, scope)

	drafts, err := render(units, func(_ int, u emit.Unit) ([]byte, error) { return emit.Draft(u) })
	if err != nil {
		return nil, err
	}
	typed, err := typecheck.Specs(pkg, drafts, &c.report)
	if err != nil {
		return nil, err
	}
	vet.Specs(pkg, typed, &c.report)
	if c.broken || c.report.Failed() {
		return nil, nil
	}
	c.pkg, c.units, c.typed = pkg, units, typed

	outputs, err := render(units, func(i int, u emit.Unit) ([]byte, error) { return emit.Go(u, typed[i]) })
	if err != nil {
		return nil, err
	}
	if err := typecheck.Output(pkg, outputs, scope, &c.report); err != nil || c.report.Failed() {
		return nil, err
	}
	files := c.files(outputs, fileName)
	if !c.options.Tests {
		return files, nil
	}
	tests, err := render(units, func(i int, u emit.Unit) ([]byte, error) { return emit.Tests(u, testvalues.Infer(typed[i])) })
	if err != nil {
		return nil, err
	}
	return append(files, c.files(tests, testFileName)...), nil
}

// parseConstraint returns nil for no text.
func parseConstraint(text string) (expr constraint.Expr, err error) {
	if text == "" {
		return nil, nil
	}
	if expr, err = constraint.Parse("//go:build " + text); err != nil {
		return nil, fmt.Errorf("%q is not a build constraint: %w", text, err)
	}
	return expr, nil
}

// render writes one file for each unit.
func render(units []emit.Unit, write func(i int, u emit.Unit) ([]byte, error)) ([]typecheck.Input, error) {
	rendered := make([]typecheck.Input, len(units))
	for i, u := range units {
		src, err := write(i, u)
		if err != nil {
			return nil, err
		}
		rendered[i] = typecheck.Input{Machine: u.Machine, Names: u.Names, Source: src}
	}
	return rendered, nil
}

func (c *compilation) files(rendered []typecheck.Input, name func(*model.Machine) string) []File {
	files := make([]File, len(rendered))
	for i, r := range rendered {
		files[i] = File{filepath.Join(c.dir, name(r.Machine)), r.Source}
	}
	return files
}

// layOut arranges the methods of each machine, and reports those that are too large.
func (c *compilation) layOut(buildLine constraint.Expr) []emit.Unit {
	units := make([]emit.Unit, len(c.machines))
	for i, m := range c.machines {
		units[i] = emit.Unit{Machine: m, Constraint: buildLine}
		if !m.Broken {
			units[i].Methods = layout.Methods(m)
			layout.CheckSize(units[i].Methods, &c.report)
		}
	}
	return units
}

func (c *compilation) chooseNames(units []emit.Unit, pkg *gopkg.Package, scope *names.Scope) {
	for i, u := range units {
		units[i].Package, units[i].Names = pkg.Name, scope.Claim(u.Machine)
	}
	for _, u := range units {
		scope.Complete(u.Machine, u.Names, pkg.Importable)
	}
	for _, u := range units {
		if !u.Machine.Broken {
			scope.ClaimMoves(u.Machine, u.Names, u.Methods)
		}
		if c.options.Tests {
			scope.ClaimTests(u.Machine, u.Names)
		}
	}
}
