package goexpr

import (
	"go/ast"
	"go/token"
	"go/types"
)

// localNames returns the identifiers that expr declares, and their uses.
func localNames(fset *token.FileSet, expr ast.Expr) map[*ast.Ident]bool {
	local := map[*ast.Ident]bool{}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Scopes: map[ast.Node]*types.Scope{}}
	ast.PreorderStack(expr, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			// The checker may have skipped it along with an undefined operand.
			if info.Scopes[n.Type] == nil {
				findScopes(fset, n, info)
			}
		case *ast.Field:
			for _, name := range n.Names {
				local[name] = true
			}
		case *ast.Ident:
			if _, declares := info.Defs[n]; declares || inScope(n, stack, info) {
				local[n] = true
			}
		}
		return true
	})
	return local
}

// findScopes type-checks a function by itself. Every name from outside it is
// undefined there, so the errors mean nothing.
func findScopes(fset *token.FileSet, function *ast.FuncLit, info *types.Info) {
	blank := &ast.ValueSpec{Names: []*ast.Ident{ast.NewIdent("_")}, Values: []ast.Expr{function}}
	file := &ast.File{Name: ast.NewIdent("p"), Decls: []ast.Decl{&ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{blank}}}}
	config := types.Config{Error: func(error) {}}
	_, _ = config.Check("p", fset, []*ast.File{file}, info)
}

// inScope reports whether one of the functions around id has declared its name.
func inScope(id *ast.Ident, around []ast.Node, info *types.Info) bool {
	for _, n := range around {
		if function, ok := n.(*ast.FuncLit); ok {
			n = function.Type
		}
		if scope := info.Scopes[n]; scope != nil && scope.Lookup(id.Name) != nil {
			if _, object := scope.LookupParent(id.Name, id.Pos()); object != nil && object.Pkg() != nil {
				return true
			}
		}
	}
	return false
}
