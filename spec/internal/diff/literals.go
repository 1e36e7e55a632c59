package diff

import (
	"go/ast"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// checkOrder looks for literals that go by the order of a struct's members, if
// that has changed: the same words then mean another value.
func (c *comparison) checkOrder(older, newer *model.Type, matches map[*model.Field]*model.Field) {
	if slices.EqualFunc(older.Fields, newer.Fields, func(a, b *model.Field) bool { return matches[a] == b }) {
		return
	}
	for expr := range c.after.Exprs() {
		if hasUnkeyed(expr, newer.Go) {
			c.reportf(expr.Pos, setChanged, "the fields of %s are in another order, so this literal may replay to another value; name its fields", newer.Go)
		}
	}
}

// hasUnkeyed reports whether expr may have a literal of the type without field
// names. One that leaves out its type could be of any type that expr mentions.
func hasUnkeyed(expr *model.Expr, goType string) bool {
	isType := func(id *ast.Ident) bool { return id != nil && id.Name == goType }
	for n := range ast.Preorder(expr.Node) {
		literal, ok := n.(*ast.CompositeLit)
		if !ok || len(literal.Elts) == 0 {
			continue
		}
		_, keyed := literal.Elts[0].(*ast.KeyValueExpr)
		name, _ := literal.Type.(*ast.Ident)
		if !keyed && (isType(name) || literal.Type == nil && slices.ContainsFunc(expr.Identifiers(), isType)) {
			return true
		}
	}
	return false
}
