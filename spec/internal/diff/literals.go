package diff

import (
	"go/ast"
	"maps"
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

// checkBackfilledMembers looks for a new member that stored values are loaded with, and that is
// zero where a replay makes the struct itself.
func (c *comparison) checkBackfilledMembers(newer *model.Type, matches map[*model.Field]*model.Field) {
	older := slices.Collect(maps.Values(matches))
	for _, b := range newer.Fields {
		if nonZero(c.backfills[b], b) != nil && !slices.Contains(older, b) && movesMake(c.after, newer.Go) {
			c.reportf(b.Pos, setChanged, "field %q of type %s is backfilled in stored values, but not in those that moves make, so histories may replay to another value; leave out the backfill, or allow this", b.Text, newer.Go)
		}
	}
}

// movesMake reports whether a move may make a struct, by a literal or as the zero of an optional field.
func movesMake(m *model.Machine, goType string) bool {
	names := func(expr *model.Expr) bool {
		return expr != nil && slices.ContainsFunc(expr.Identifiers(), func(id *ast.Ident) bool { return id.Name == goType })
	}
	isMade := func(f *model.Field) bool { return names(f.Start) || f.Optional && names(f.Type) }
	return slices.ContainsFunc(m.States, func(s *model.State) bool { return slices.ContainsFunc(s.Fields, isMade) }) ||
		slices.ContainsFunc(m.Rows, func(row *model.Row) bool {
			return slices.ContainsFunc(row.Set, func(set model.Assign) bool { return names(set.Expr) })
		})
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
