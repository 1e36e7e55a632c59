package gopkg

import (
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// imports holds the packages that the output package imports, or may.
type imports struct {
	types.Importer
	outputDir string
	// listed has them by path, and also what they import in turn.
	listed    map[string]*packages.Package
	forbidden map[string]error
}

func loadImports(command *goCommand, fset *token.FileSet, paths []string, forbidden map[string]error) (*imports, error) {
	slices.Sort(paths)
	paths = slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "C" })
	const mode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedExportFile
	roots, err := packages.Load(command.config(mode), paths...)
	if err != nil {
		return nil, fmt.Errorf("listing the imports of the output package: %w", err)
	}
	im := &imports{outputDir: command.absDir, listed: map[string]*packages.Package{}, forbidden: forbidden}
	im.Importer = importer.ForCompiler(fset, "gc", im.exportData)
	for pkg := range packages.Postorder(roots) {
		im.listed[pkg.ID] = pkg
	}
	for _, pkg := range roots {
		if err := im.read(pkg, command.release); err != nil {
			return nil, err
		}
	}
	return im, nil
}

// read loads the types of a package that has compiled. The format changes with
// Go's releases, and the importer panics on one that is newer than itself.
func (im *imports) read(pkg *packages.Package, release string) (err error) {
	if pkg.ExportFile == "" {
		return nil
	}
	defer func() {
		if cause := recover(); cause != nil || err != nil {
			err = fmt.Errorf("this fsmgen was built by %s, and cannot read what the go command, %s, compiled for package %s; "+
				"build it again with that Go, or run it as \"go tool fsmgen\", which sees to that", runtime.Version(), release, pkg.ID)
		}
	}()
	_, err = im.Import(pkg.ID)
	return err
}

// exportData opens what the compiler wrote about a package.
func (im *imports) exportData(path string) (io.ReadCloser, error) {
	pkg := im.listed[path]
	if pkg == nil {
		return nil, errors.New("the go command does not know it")
	}
	if pkg.ExportFile != "" {
		return os.Open(pkg.ExportFile)
	}
	for dep := range packages.Postorder([]*packages.Package{pkg}) {
		if len(dep.Errors) > 0 {
			return nil, errors.New(oneLine(dep.Errors[0].Msg))
		}
	}
	return nil, errors.New("it does not build")
}

// Importable returns the name of the package at path, or why the output package
// cannot import it.
func (p *Package) Importable(path string) (name string, err error) {
	im := p.imports
	if pkg := im.listed[path]; pkg != nil {
		for dep := range packages.Postorder([]*packages.Package{pkg}) {
			if sameDirectory(dep.Dir, im.outputDir) {
				return "", errors.New("it is, or imports, the output package, which makes a cycle")
			}
		}
	}
	imported, err := im.Import(path)
	switch {
	case err != nil && (strings.Contains(err.Error(), "-mod=vendor") || strings.Contains(err.Error(), "vendor/modules.txt")):
		return "", fmt.Errorf("it is not vendored, and the go command vendors only what Go files import; "+
			"add import _ %q to a Go file of the package, then run go mod tidy and go mod vendor (in a workspace, go work vendor)", path)
	case err != nil:
		return "", err
	default:
		return imported.Name(), im.forbidden[path]
	}
}
