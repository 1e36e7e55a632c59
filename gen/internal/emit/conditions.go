package emit

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A condition is a boolean expression, with the precedence of its outermost
// operator.
type condition struct {
	snippet
	precedence int
}

// clause returns c for an if statement. gofmt drops the parentheses unless a
// composite literal needs them.
func (c condition) clause() jen.Code { return c.parenthesized().code() }

func (c condition) operand(precedence int) snippet {
	if c.precedence < precedence {
		return c.parenthesized()
	}
	return c.snippet
}

func join(a condition, op token.Token, b condition) condition {
	p := op.Precedence()
	return condition{slices.Concat(a.operand(p), text(op.String()), b.operand(p)), p}
}

// holds returns the condition that all the guards hold.
func (e *emitter) holds(guards []model.Guard, in inputs) condition {
	all := e.condition(guards[0].If, in)
	for _, guard := range guards[1:] {
		all = join(all, token.LAND, e.condition(guard.If, in))
	}
	return all
}

// condition returns expr with the type bool.
func (e *emitter) condition(expr *model.Expr, in inputs) condition {
	c := e.translate(expr, in).condition(expr.Node)
	if e.typed.Expr(expr, in.event).NamedBool {
		return condition{append(text("bool"), c.parenthesized()...), token.UnaryPrec}
	}
	return c
}

// fails returns the condition that expr does not hold.
func (e *emitter) fails(expr *model.Expr, in inputs) condition {
	return e.translate(expr, in).negation(expr.Node, e.typed.Expr(expr, in.event).Floats)
}

func (t translation) condition(n ast.Expr) condition {
	n = ast.Unparen(n)
	if binary, ok := n.(*ast.BinaryExpr); ok {
		return condition{t.node(n), binary.Op.Precedence()}
	}
	return condition{t.node(n), token.UnaryPrec}
}

var opposites = map[token.Token]token.Token{
	token.LAND: token.LOR, token.LOR: token.LAND,
	token.EQL: token.NEQ, token.NEQ: token.EQL,
	token.LSS: token.GEQ, token.GEQ: token.LSS,
	token.GTR: token.LEQ, token.LEQ: token.GTR,
}

// negation writes "not n" as a person would. With NaN about, x >= y is not the
// opposite of x < y, so there the comparison is kept.
func (t translation) negation(n ast.Expr, floats bool) condition {
	switch n := ast.Unparen(n).(type) {
	case *ast.UnaryExpr:
		if n.Op == token.NOT {
			return t.condition(n.X)
		}
	case *ast.BinaryExpr:
		switch opposite := opposites[n.Op]; {
		case n.Op == token.LAND || n.Op == token.LOR:
			return join(t.negation(n.X, floats), opposite, t.negation(n.Y, floats))
		case n.Op == token.GTR && t.isLength(n.X) && t.expr.Source(n.Y.Pos(), n.Y.End()) == "0":
			return condition{append(t.node(n.X), text("== 0")...), token.EQL.Precedence()}
		case n.Op == token.EQL || n.Op == token.NEQ || !floats:
			return condition{slices.Concat(t.node(n.X), text(opposite.String()), t.node(n.Y)), opposite.Precedence()}
		}
	}
	return condition{append(text("!"), t.condition(n).operand(token.UnaryPrec)...), token.UnaryPrec}
}

func (t translation) isLength(n ast.Expr) bool {
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return false
	}
	path, name := t.callee(call)
	return path == "" && name == "len"
}
