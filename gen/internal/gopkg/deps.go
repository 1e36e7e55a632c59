package gopkg

import (
	"errors"
	"fmt"
	"go/importer"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Load asks the go command about paths and about the package's own imports. A
// path that it cannot provide is no error here: see [Package.Importable].
func (p *Package) Load(paths []string) error {
	paths = append(p.imports(), paths...)
	slices.Sort(paths)
	dir, err := filepath.Abs(p.dir)
	if err != nil {
		return err
	}
	for !exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	config := &packages.Config{
		Dir:  dir,
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedExportFile,
	}
	listed, err := packages.Load(config, slices.Compact(paths)...)
	if err != nil {
		return fmt.Errorf("listing the imports of the output package: %w", err)
	}
	p.listed = map[string]*packages.Package{}
	for _, pkg := range listed {
		p.listed[pkg.ID] = pkg
	}
	p.importer = importer.ForCompiler(p.fset, "gc", p.exportData)
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Importable returns the name of the package at path, or why the output package
// cannot import it.
func (p *Package) Importable(path string) (name string, err error) {
	pkg := p.listed[path]
	if pkg == nil {
		return "", errors.New("the go command does not know it")
	}
	self, _ := os.Stat(p.dir)
	for dep := range packages.Postorder([]*packages.Package{pkg}) {
		if dir, err := os.Stat(dep.Dir); err == nil && self != nil && os.SameFile(self, dir) {
			return "", errors.New("it is, or imports, the output package, which makes a cycle")
		}
	}
	if _, err := p.importer.Import(path); err != nil {
		return "", err
	}
	if pkg.Name == "main" {
		return "", errors.New("it is a program, not a library")
	}
	if !p.sees(pkg) {
		return "", errors.New("it is internal to another tree")
	}
	return pkg.Name, nil
}

// sees applies Go's rule for internal packages.
func (p *Package) sees(pkg *packages.Package) bool {
	elements := strings.Split(pkg.PkgPath, "/")
	root := pkg.Dir
	for _, element := range slices.Backward(elements) {
		if root = filepath.Dir(root); element == "internal" {
			abs, _ := filepath.Abs(p.dir)
			below, err := filepath.Rel(root, abs)
			return err == nil && filepath.IsLocal(below)
		}
	}
	return true
}

// exportData opens what the compiler wrote about a package.
func (p *Package) exportData(path string) (io.ReadCloser, error) {
	pkg := p.listed[path]
	if pkg == nil || pkg.ExportFile == "" {
		return nil, buildError(pkg)
	}
	return os.Open(pkg.ExportFile)
}

func buildError(pkg *packages.Package) error {
	if pkg != nil {
		for dep := range packages.Postorder([]*packages.Package{pkg}) {
			if len(dep.Errors) > 0 {
				return errors.New(strings.Join(strings.Fields(dep.Errors[0].Msg), " "))
			}
		}
	}
	return errors.New("it does not build")
}
