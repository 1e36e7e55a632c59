// Package gopkg reads the Go package that generated files will join, and
// type-checks it together with files that are not on disk yet. It knows
// nothing of state machines.
package gopkg

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A Package is a directory's Go package, less the files about to be replaced.
type Package struct {
	Name string
	// Declared has the place of each package-level name and, as "Type.Name",
	// each method. It includes tests and files for other platforms.
	Declared map[string]token.Position

	dir      string
	fset     *token.FileSet
	files    []*ast.File // those in this platform's build
	listed   map[string]*packages.Package
	importer types.Importer
}

// Read parses the package in dir, which need not exist. If name is empty, it is
// that of the files there, or else of the directory. The files named in
// replaced count only for that. Syntax errors go to report.
func Read(dir, name string, replaced []string, report *source.Report) (*Package, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	p := &Package{dir: dir, fset: token.NewFileSet(), Declared: map[string]token.Position{}}
	var others []*ast.File
	var fallback string
	for _, entry := range entries {
		base := entry.Name()
		if entry.IsDir() || !strings.HasSuffix(base, ".go") || strings.ContainsAny(base[:1], "._") {
			continue
		}
		src, err := os.ReadFile(filepath.Join(dir, base))
		if err != nil {
			return nil, err
		}
		built, _ := build.Default.MatchFile(dir, base)
		isTest := strings.HasSuffix(base, "_test.go")
		file, err := parser.ParseFile(p.fset, filepath.Join(dir, base), src, parser.SkipObjectResolution)
		if built && (fallback == "" || !isTest) && file.Name.Name != "" {
			fallback = strings.TrimSuffix(file.Name.Name, "_test")
		}
		switch syntax, _ := errors.AsType[scanner.ErrorList](err); {
		case slices.Contains(replaced, base):
		case !built || isTest:
			others = append(others, file)
		case len(syntax) > 0:
			at := source.NewFile(filepath.Join(dir, base), string(src)).At(syntax[0].Pos.Line, syntax[0].Pos.Column)
			report.Errorf(at, source.Syntax, "the output package does not parse: %s", syntax[0].Msg)
		default:
			p.files = append(p.files, file)
		}
	}
	if err := p.chooseName(name, fallback); err != nil {
		return nil, err
	}
	for _, file := range slices.Concat(p.files, others) {
		if file.Name.Name == p.Name {
			p.declare(file)
		}
	}
	return p, nil
}

func (p *Package) chooseName(given, fallback string) error {
	switch {
	case given != "":
		p.Name = given
	case len(p.files) > 0:
		p.Name = p.files[0].Name.Name
	case fallback != "":
		p.Name = fallback
	default:
		abs, err := filepath.Abs(p.dir)
		if err != nil {
			return err
		}
		if p.Name = filepath.Base(abs); !token.IsIdentifier(p.Name) {
			p.Name = strings.ReplaceAll(goname.Snake(p.Name), "_", "")
		}
		if !token.IsIdentifier(p.Name) {
			p.Name = "fsm" + p.Name // a keyword, or it starts with a digit
		}
	}
	if !token.IsIdentifier(p.Name) || p.Name == "_" {
		return fmt.Errorf("%q is not a Go package name", p.Name)
	}
	for _, file := range p.files {
		if file.Name.Name != p.Name {
			return fmt.Errorf("cannot write package %s beside %s, which is in package %s", p.Name, p.fset.File(file.Pos()).Name(), file.Name.Name)
		}
	}
	return nil
}

func (p *Package) declare(file *ast.File) {
	for _, decl := range file.Decls {
		for name, pos := range Declares(decl) {
			if name != "_" && name != "init" {
				p.Declared[name] = p.fset.Position(pos)
			}
		}
	}
}

// Declares returns the names in a declaration, with a method as "Type.Name".
func Declares(decl ast.Decl) map[string]token.Pos {
	names := map[string]token.Pos{}
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		name := decl.Name.Name
		if decl.Recv != nil && len(decl.Recv.List) == 1 {
			for n := range ast.Preorder(decl.Recv.List[0].Type) {
				if receiver, ok := n.(*ast.Ident); ok {
					name = receiver.Name + "." + name
					break
				}
			}
		}
		names[name] = decl.Name.Pos()
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names[spec.Name.Name] = spec.Name.Pos()
			case *ast.ValueSpec:
				for _, id := range spec.Names {
					names[id.Name] = id.Pos()
				}
			}
		}
	}
	return names
}

// imports returns the paths that the package's own files import.
func (p *Package) imports() []string {
	var paths []string
	for _, file := range p.files {
		for _, spec := range file.Imports {
			if path, err := strconv.Unquote(spec.Path.Value); err == nil && path != "C" {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
