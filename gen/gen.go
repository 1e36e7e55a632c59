// Package gen turns specs into Go, tests and diagrams.
//
// It knows no YAML, and writes no files. It imports spec, jennifer and
// golang.org/x/tools, and runs the go command to learn about imports.
package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/build/constraint"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/gen/internal/emit"
	"github.com/fsmkit/fsmkit/gen/internal/gopkg"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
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
	c := &compilation{options: options, dir: cmp.Or(options.Dir, ".")}
	for _, handle := range machines {
		m := (*model.Handle)(handle).Machine()
		c.broken = c.broken || m.Broken
		if len(m.States) > 0 {
			c.units = append(c.units, &emit.Unit{Machine: m})
		}
	}
	files, err := c.run()
	return files, c.report.Findings(), err
}

// A compilation is one run of Generate.
type compilation struct {
	options Options
	dir     string
	units   []*emit.Unit
	// broken is whether a spec already had errors.
	broken bool
	report source.Report
	pkg    *gopkg.Package
	scope  *names.Scope
}

func (c *compilation) run() ([]File, error) {
	if len(c.units) == 0 {
		return nil, nil
	}
	if text := c.options.BuildConstraint; text != "" {
		expr, err := constraint.Parse("//go:build " + text)
		if err != nil {
			return nil, fmt.Errorf("%q is not a build constraint: %w", text, err)
		}
		for _, u := range c.units {
			u.Constraint = expr
		}
	}
	if err := c.readPackage(); err != nil {
		return nil, err
	}
	c.chooseNames()
	if err := typecheck.Specs(c.pkg, c.units, &c.report); err != nil || c.broken || c.report.Failed() {
		return nil, err
	}
	var files []File
	var sources [][]byte
	for _, u := range c.units {
		src, err := emit.Go(u)
		if err != nil {
			return nil, err
		}
		files, sources = append(files, File{filepath.Join(c.dir, fileName(u.Machine)), src}), append(sources, src)
	}
	if err := typecheck.Output(c.pkg, c.units, sources, c.scope, &c.report); err != nil || c.report.Failed() {
		return nil, err
	}
	return c.addTests(files)
}

func (c *compilation) addTests(files []File) ([]File, error) {
	if !c.options.Tests {
		return files, nil
	}
	for _, u := range c.units {
		src, err := emit.Tests(u)
		if err != nil {
			return nil, err
		}
		files = append(files, File{filepath.Join(c.dir, testFileName(u.Machine)), src})
	}
	return files, nil
}

func fileName(m *model.Machine) string { return names.FileStem(m) + "_fsm.go" }

func testFileName(m *model.Machine) string { return names.FileStem(m) + "_fsm_test.go" }

func (c *compilation) readPackage() (err error) {
	var replaced []string
	imports := slices.Clone(names.Support)
	for _, u := range c.units {
		name := fileName(u.Machine)
		if i := slices.Index(replaced, name); i >= 0 && c.units[i].Machine.Go != u.Machine.Go {
			other := c.units[i].Machine
			c.report.Errorf(u.Machine.Pos, source.NameClash, "machine %q and machine %q at %s would both be written to %s; rename one", u.Machine.Text, other.Text, other.Pos, name)
		}
		replaced = append(replaced, name)
		for _, imported := range u.Machine.Imports {
			imports = append(imports, imported.Path)
		}
	}
	if c.options.Tests {
		for _, u := range c.units {
			replaced = append(replaced, testFileName(u.Machine))
		}
	}
	for _, name := range replaced {
		if err := checkReplaceable(filepath.Join(c.dir, name)); err != nil {
			return err
		}
	}
	c.pkg, err = gopkg.Load(gopkg.Options{
		Dir: c.dir, Name: c.options.Package, Replaced: replaced, Imports: imports,
		Tags: strings.FieldsFunc(c.options.Tags, func(r rune) bool { return r == ',' || r == ' ' }),
	}, &c.report)
	return err
}

// generatedHeader is Go's convention, allowing for what an editor may add.
var generatedHeader = regexp.MustCompile(`\A\x{feff}?(?:(?://.*)?\r?\n)*// Code generated .* DO NOT EDIT\.\r?\n`)

func checkReplaceable(path string) error {
	old, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !generatedHeader.Match(old):
		return fmt.Errorf("%s has no generated-code header, so it will not be overwritten; move it away, or rename the machine", path)
	default:
		return nil
	}
}

func (c *compilation) chooseNames() {
	c.scope = names.NewScope(c.pkg.Declared, &c.report)
	for _, u := range c.units {
		u.Package, u.Names = c.pkg.Name, c.scope.Claim(u.Machine)
	}
	for _, u := range c.units {
		c.scope.Complete(u.Machine, u.Names, c.pkg.Importable)
	}
	if c.options.Tests {
		for _, u := range c.units {
			c.scope.ClaimTests(u.Machine, u.Names)
		}
	}
}
