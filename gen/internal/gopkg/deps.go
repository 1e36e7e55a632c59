package gopkg

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

// dependencies imports packages from the go command's export data.
type dependencies struct {
	fset   *token.FileSet
	listed map[string]*packages.Package
	read   map[string]*types.Package
}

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
	p.deps = &dependencies{fset: p.fset, listed: map[string]*packages.Package{}, read: map[string]*types.Package{}}
	for _, pkg := range listed {
		p.deps.listed[pkg.ID] = pkg
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Importable returns the name of the package at path, or why the output package
// cannot import it.
func (p *Package) Importable(path string) (name string, err error) {
	pkg := p.deps.listed[path]
	if pkg == nil {
		return "", errors.New("the go command does not know it")
	}
	self, _ := os.Stat(p.dir)
	for dep := range packages.Postorder([]*packages.Package{pkg}) {
		if dir, err := os.Stat(dep.Dir); err == nil && self != nil && os.SameFile(self, dir) {
			return "", errors.New("it is, or imports, the output package, which makes a cycle")
		}
	}
	if _, err := p.deps.Import(path); err != nil {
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

// Import implements [types.Importer].
func (d *dependencies) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if pkg := d.read[path]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	listed := d.listed[path]
	if listed == nil || listed.ExportFile == "" {
		return nil, buildError(listed)
	}
	file, err := os.Open(listed.ExportFile)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := gcexportdata.NewReader(file)
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(data, d.fset, d.read, path)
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
