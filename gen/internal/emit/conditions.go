package emit

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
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

// joinAll joins the conditions that are not empty. With none, it is empty too.
func joinAll(op token.Token, conditions ...condition) (all condition) {
	for _, c := range conditions {
		switch {
		case c.snippet == nil:
		case all.snippet == nil:
			all = c
		default:
			all = join(all, op, c)
		}
	}
	return all
}

// comparison returns "left op right".
func comparison(left string, op token.Token, right string) condition {
	return condition{text(left + " " + op.String() + " " + right), op.Precedence()}
}

// holds returns the condition that a route's source is done, if the row asks for
// that, and that all its guards hold.
func (e *emitter) holds(route *model.Route, in inputs) condition {
	var all []condition
	if route.Row.Done {
		all = append(all, e.isDone(route.Source))
	}
	// Two comparisons of one field could make a test that go vet calls suspect.
	compared := route.Row.Done
	for _, guard := range route.Row.Guards {
		if guard.State != nil && compared {
			all = append(all, e.isWithin(e.n.Receiver, guard.State, !guard.Not))
		} else {
			all, compared = append(all, e.guardHolds(guard, in)), compared || guard.State != nil
		}
	}
	return joinAll(token.LAND, all...)
}

func (e *emitter) guardHolds(guard model.Guard, in inputs) condition {
	if guard.State != nil {
		return e.isActive(guard.State, !guard.Not)
	}
	return e.condition(guard.If, in)
}

func (e *emitter) guardFails(guard model.Guard, in inputs) condition {
	if guard.State != nil {
		return e.isActive(guard.State, guard.Not)
	}
	return e.fails(guard.If, in)
}

// isActive returns the condition that s is active, or that it is not.
func (e *emitter) isActive(s *model.State, active bool) condition {
	return e.isActiveIn(e.n.Receiver, s, active)
}

// isActiveIn is isActive for any machine.
func (e *emitter) isActiveIn(machine string, s *model.State, active bool) condition {
	anchor := s.Anchor()
	if !anchor.IsLeaf() && !anchor.Parallel {
		return e.isWithin(machine, s, active)
	}
	op := token.NEQ
	if active {
		op = token.EQL
	}
	return comparison(e.holderOf(machine, anchor.Region()), op, e.n.StateValue(anchor))
}

// isWithin is isActive by way of the table, which also serves for a parent.
func (e *emitter) isWithin(machine string, s *model.State, active bool) condition {
	anchor := s.Anchor()
	call := e.n.Table + ".In(uint16(" + e.holderOf(machine, anchor.Region()) + "), uint16(" + e.n.StateValue(anchor) + "))"
	if !active {
		call = "!" + call
	}
	return condition{text(call), token.UnaryPrec}
}

// isDone returns the condition that s is active and done.
func (e *emitter) isDone(s *model.State) condition {
	var regions, finals []condition
	for _, child := range s.Children {
		if s.Parallel {
			regions = append(regions, e.isDone(child))
		} else if child.Final {
			finals = append(finals, e.isActive(child, true))
		}
	}
	return joinAll(token.LAND, append(regions, joinAll(token.LOR, finals...))...)
}

// holderOf returns the field of a region in a machine, or for the root its state.
func (e *emitter) holderOf(machine string, region *model.State) string {
	if region.IsRoot() {
		return machine + "." + names.StateField
	}
	return machine + "." + names.DataField + "." + region.Field.Go
}

// condition returns expr with the type bool.
func (e *emitter) condition(expr *model.Expr, in inputs) condition {
	c := e.translate(expr, in).condition(expr.Node)
	if e.typed.Expr(expr, in.event).NamedBool {
		return condition{append(text("bool"), c.parenthesized()...), token.UnaryPrec}
	}
	return c
}

// breaks returns the condition that a machine with some data breaks an invariant. If it is known
// that a row has just been taken, that may settle whether the invariant's state is active.
func (e *emitter) breaks(invariant *model.Invariant, machine string, data inputs, taken *model.Row) condition {
	fails, isElsewhere := e.fails(invariant.Expr, data), func(s *model.State) bool { return !s.Implies(invariant.State) }
	switch {
	case invariant.State.IsRoot():
		return fails
	case taken != nil && taken.To != nil && !isElsewhere(taken.To):
		return fails
	case taken != nil && taken.To == nil && !taken.Any && !slices.ContainsFunc(taken.From, isElsewhere):
		return fails
	default:
		return join(e.isActiveIn(machine, invariant.State, true), token.LAND, fails)
	}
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
