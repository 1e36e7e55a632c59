// Package gopkg reads the Go package that generated files will join, and
// type-checks it together with files that are not on disk yet. The go command
// decides which files are in it and what it may import.
//
// It knows nothing of state machines, and imports golang.org/x/tools.
package gopkg

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"os"
	"slices"
	"strconv"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// Options say which package to load.
type Options struct {
	// Dir need not exist.
	Dir string
	// Name is the package's name, or empty to work it out.
	Name string
	// Tags are build tags, beyond those that the go command already has.
	Tags []string
	// Replaced names the files in Dir that are about to be written.
	Replaced []string
	// Imports are the paths that those files may import.
	Imports []string
}

// A Package is a directory's Go package, less the files about to be replaced.
type Package struct {
	Name string
	// Declared has the place of each package-level name and, as "Type.Name",
	// each method. It includes tests and the files that this build leaves out.
	Declared map[string]token.Position
	// Files are those in this build, without tests.
	Files []*ast.File
	// BuildFlags make the go command see the same build.
	BuildFlags []string

	fset    *token.FileSet
	goarch  string
	imports *imports
}

// Load reads a package and what it imports. Syntax errors go to report. An
// import that the go command refuses is no error here: see [Package.Importable].
func Load(options Options, report *source.Report) (*Package, error) {
	command, err := newGoCommand(options)
	if err != nil {
		return nil, err
	}
	found, err := command.listDirectory()
	if err != nil {
		return nil, err
	}
	p := &Package{fset: token.NewFileSet(), goarch: command.goarch, BuildFlags: command.flags, Declared: map[string]token.Position{}}
	if p.Files, err = p.parseFiles(found.built, report); err != nil {
		return nil, err
	}
	others, err := p.parseFiles(found.others, &source.Report{})
	if err != nil {
		return nil, err
	}
	if p.Name, err = p.chooseName(options, others); err != nil {
		return nil, err
	}
	for _, file := range slices.Concat(p.Files, others) {
		if file.Name.Name == p.Name {
			p.declare(file)
		}
	}
	if slices.Contains(importsOf(p.Files), "C") {
		translated, err := command.listAfterCgo()
		if err != nil {
			return nil, err
		}
		if p.Files, err = p.parseFiles(translated, report); err != nil {
			return nil, err
		}
	}
	p.imports, err = loadImports(command, p.fset, append(importsOf(p.Files), options.Imports...), found.forbidden)
	return p, err
}

// parseFiles keeps what it can read of a file with a syntax error, which it
// reports. It leaves out a file that has no package clause.
func (p *Package) parseFiles(paths []string, report *source.Report) ([]*ast.File, error) {
	var files []*ast.File
	for _, path := range paths {
		src, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(p.fset, path, src, parser.SkipObjectResolution|parser.ParseComments)
		if syntax, ok := errors.AsType[scanner.ErrorList](err); ok {
			at := source.NewFile(path, string(src)).At(syntax[0].Pos.Line, syntax[0].Pos.Column)
			report.Errorf(at, source.Syntax, "the output package does not parse: %s", syntax[0].Msg)
		}
		if file.Name.Name != "" {
			files = append(files, file)
		}
	}
	return files, nil
}

func importsOf(files []*ast.File) []string {
	var paths []string
	for _, file := range files {
		for _, spec := range file.Imports {
			if path, err := strconv.Unquote(spec.Path.Value); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func sameDirectory(a, b string) bool {
	first, err := os.Stat(a)
	second, other := os.Stat(b)
	return err == nil && other == nil && os.SameFile(first, second)
}
