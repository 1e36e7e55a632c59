package gopkg

import (
	"go/ast"
	"go/token"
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
