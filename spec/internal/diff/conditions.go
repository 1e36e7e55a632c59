package diff

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A condition is one of the terms that && joins in a guard or an invariant.
type condition struct {
	// op is a comparison between left and right, or else NOT or ILLEGAL for a
	// left that must be false or true.
	op          token.Token
	left, right phrase
}

type conditionKey struct {
	expr  *model.Expr
	event *model.Event
}

// opposites has the operators that cannot both hold on the same operands.
var opposites = map[token.Token][]token.Token{
	token.ILLEGAL: {token.NOT},
	token.NOT:     {token.ILLEGAL},
	token.EQL:     {token.NEQ, token.LSS, token.GTR},
	token.NEQ:     {token.EQL},
	token.LSS:     {token.GEQ, token.GTR, token.EQL},
	token.GTR:     {token.LEQ, token.LSS, token.EQL},
	token.LEQ:     {token.GTR},
	token.GEQ:     {token.LSS},
}

// split returns the conditions of an expression. The event may be nil.
func (c *comparison) split(m *model.Machine, event *model.Event, expr *model.Expr) []condition {
	key := conditionKey{expr, event}
	if c.conditions[key] == nil {
		c.conditions[key] = terms(expr.Node, func(part ast.Expr) phrase { return spell(m, event, expr, part) })
	}
	return c.conditions[key]
}

func terms(node ast.Expr, spell func(ast.Expr) phrase) []condition {
	switch node := ast.Unparen(node).(type) {
	case *ast.BinaryExpr:
		if node.Op == token.LAND {
			return slices.Concat(terms(node.X, spell), terms(node.Y, spell))
		}
		if opposites[node.Op] != nil {
			return []condition{{op: node.Op, left: spell(node.X), right: spell(node.Y)}}
		}
	case *ast.UnaryExpr:
		if node.Op == token.NOT {
			return []condition{{op: token.NOT, left: spell(node.X)}}
		}
	}
	return []condition{{left: spell(node)}}
}

// guards returns all that must hold for a row to take an event.
func (c *comparison) guards(m *model.Machine, event *model.Event, row *model.Row) []condition {
	var all []condition
	for _, guard := range row.Guards {
		all = append(all, c.split(m, event, guard.If)...)
	}
	return all
}

func (c *comparison) sameCondition(a, b condition) bool {
	return a.op == b.op && c.same(a.left, b.left) && c.same(a.right, b.right)
}

// keptFrom reports whether each new condition is among the old, so that the new
// hold whenever the old do.
func (c *comparison) keptFrom(older, newer []condition) bool {
	return every(newer, func(b condition) bool {
		return slices.ContainsFunc(older, func(a condition) bool { return c.sameCondition(a, b) })
	})
}

// keptIn reports whether each old condition is among the new, so that the old
// hold whenever the new do.
func (c *comparison) keptIn(older, newer []condition) bool {
	return every(older, func(a condition) bool {
		return slices.ContainsFunc(newer, func(b condition) bool { return c.sameCondition(a, b) })
	})
}

// exclusive reports whether the old conditions and the new cannot hold at once.
func (c *comparison) exclusive(older, newer []condition) bool {
	return slices.ContainsFunc(older, func(a condition) bool {
		return slices.ContainsFunc(newer, func(b condition) bool { return c.contradict(a, b) })
	})
}

func (c *comparison) contradict(a, b condition) bool {
	if !c.same(a.left, b.left) {
		return false
	}
	if c.same(a.right, b.right) {
		return slices.Contains(opposites[a.op], b.op)
	}
	// One thing cannot equal two constants. An enum value may equal a string.
	isConstant := func(p phrase) bool { return len(p) == 1 && p[0].constant }
	return a.op == token.EQL && b.op == token.EQL && isConstant(a.right) && isConstant(b.right) &&
		token.IsIdentifier(a.right[0].text) == token.IsIdentifier(b.right[0].text) && !c.merged[b.right[0].text]
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
