package goexpr

import "go/ast"

// A Selector is "x.name" where the expression does not itself declare x: a
// field of [Data] or [Event], or a member of a package or of a variable.
type Selector struct {
	X, Name string
	Node    *ast.SelectorExpr
}

// Selector returns n as a Selector, if it is one.
func (e *Expr) Selector(n ast.Node) (Selector, bool) {
	if sel, ok := n.(*ast.SelectorExpr); ok {
		if x, ok := sel.X.(*ast.Ident); ok && e.IsFree(x) {
			return Selector{x.Name, e.Source(sel.Sel.Pos(), sel.Sel.End()), sel}, true
		}
	}
	return Selector{}, false
}

// Reads returns the selectors on x, in order.
func (e *Expr) Reads(x string) []Selector {
	var found []Selector
	for n := range ast.Preorder(e.Node) {
		if sel, ok := e.Selector(n); ok && sel.X == x {
			found = append(found, sel)
		}
	}
	return found
}

// Identifiers returns the identifiers other than those that follow a dot.
func (e *Expr) Identifiers() []*ast.Ident {
	var found []*ast.Ident
	members := map[*ast.Ident]bool{}
	for n := range ast.Preorder(e.Node) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			members[n.Sel] = true
		case *ast.Ident:
			if !members[n] {
				found = append(found, n)
			}
		}
	}
	return found
}

// BareInput returns a use of [Data] or [Event] as a whole, if there is one.
func (e *Expr) BareInput() (bare *ast.Ident) {
	ast.PreorderStack(e.Node, nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if !ok || bare != nil || !e.IsFree(id) || id.Name != Data && id.Name != Event {
			return true
		}
		if len(stack) > 0 {
			switch parent := stack[len(stack)-1].(type) {
			case *ast.SelectorExpr:
				return true
			case *ast.KeyValueExpr:
				if parent.Key == id {
					return true
				}
			}
		}
		bare = id
		return true
	})
	return bare
}

// IsFree reports whether id refers to something outside the expression.
func (e *Expr) IsFree(id *ast.Ident) bool { return !e.local[id] }
