package gopkg

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
)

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

// FileOf returns the file that declares an object of this package or of one that
// it imports, or nil if there is none to read.
func (p *Package) FileOf(object types.Object) *ast.File {
	for _, file := range p.Files {
		if file.FileStart <= object.Pos() && object.Pos() < file.FileEnd {
			return file
		}
	}
	pkg := p.imports.listed[object.Pkg().Path()]
	if pkg == nil {
		return nil
	}
	// With -trimpath, the compiler does not record the directory.
	path := filepath.Join(pkg.Dir, filepath.Base(p.Position(object.Pos()).Filename))
	file, _ := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	return file
}
