// Package condition compares the expressions of specs by their text, without
// their types. It tells whether one list of conditions implies another, or
// excludes it. Where it cannot tell, the answer is no.
//
// It imports only internal/compiler and the standard library.
package condition

import (
	"go/ast"
	"go/constant"
	"go/token"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A Condition is one of the terms that && joins in a guard or an invariant.
type Condition struct {
	// op is a comparison between left and right. Without a right, it is NOT or
	// isTrue.
	op          token.Token
	left, right Code
	// number is the value of right, if that is an integer written out.
	number constant.Value
	// state is set for in, whose op is isTrue, and for not_in, whose op is NOT.
	state *model.State
}

// isTrue is the operator of a term that has none.
const isTrue = token.ILLEGAL

// opposites has the operators that cannot both hold on the same operands.
var opposites = map[token.Token][]token.Token{
	isTrue:    {token.NOT},
	token.NOT: {isTrue},
	token.EQL: {token.NEQ, token.LSS, token.GTR},
	token.NEQ: {token.EQL},
	token.LSS: {token.GEQ, token.GTR, token.EQL},
	token.GTR: {token.LEQ, token.LSS, token.EQL},
	token.LEQ: {token.GTR},
	token.GEQ: {token.LSS},
}

// Split returns the conditions of an expression. The event may be nil.
func Split(m *model.Machine, event *model.Event, expr *model.Expr) []Condition {
	return terms(expr.Node, func(part ast.Expr) Code { return tokenize(m, event, expr, part) })
}

// Guards returns all that must hold for a row to take an event.
func Guards(m *model.Machine, event *model.Event, row *model.Row) []Condition {
	var all []Condition
	for _, guard := range row.Guards {
		if guard.If != nil {
			all = append(all, Split(m, event, guard.If)...)
		} else {
			all = append(all, In(guard.State, !guard.Not))
		}
	}
	return all
}

// In returns the condition that a state is active, or that it is not.
func In(s *model.State, active bool) Condition {
	c := Condition{op: token.NOT, left: Code{{Text: "in"}, {Text: s.Text}}, state: s}
	if active {
		c.op = isTrue
	}
	return c
}

func terms(node ast.Expr, code func(ast.Expr) Code) []Condition {
	switch node := ast.Unparen(node).(type) {
	case *ast.BinaryExpr:
		if node.Op == token.LAND {
			return append(terms(node.X, code), terms(node.Y, code)...)
		}
		if opposites[node.Op] != nil {
			return []Condition{{op: node.Op, left: code(node.X), right: code(node.Y), number: number(node.Y)}}
		}
	case *ast.UnaryExpr:
		if node.Op == token.NOT {
			return []Condition{{op: token.NOT, left: code(node.X)}}
		}
	}
	return []Condition{{op: isTrue, left: code(node)}}
}

// number returns the value of an integer literal, with its sign, or else nil. Two
// fractions are not compared, since both may round to one float.
func number(node ast.Expr) constant.Value {
	switch node := ast.Unparen(node).(type) {
	case *ast.BasicLit:
		if node.Kind == token.INT {
			return constant.MakeFromLiteral(node.Value, node.Kind, 0)
		}
	case *ast.UnaryExpr:
		if value := number(node.X); value != nil && node.Op == token.SUB {
			return constant.UnaryOp(token.SUB, value, 0)
		}
	}
	return nil
}

// Exclusive reports whether two lists of conditions from one spec cannot hold at once.
func Exclusive(a, b []Condition) bool {
	for i := range a {
		for j := 0; a[i].state != nil && j < len(b); j++ {
			if b[j].state != nil && (rulesOut(&a[i], &b[j]) || rulesOut(&b[j], &a[i])) {
				return true
			}
		}
	}
	return (&Renames{}).Exclusive(a, b)
}

// rulesOut reports whether a is that a state is active, and b cannot then hold.
func rulesOut(a, b *Condition) bool {
	if b.op == token.NOT {
		return a.op == isTrue && a.state.Implies(b.state)
	}
	return a.op == isTrue && !model.Together(a.state, b.state)
}

// Exclusive reports whether the old conditions and the new cannot hold at once.
func (r *Renames) Exclusive(older, newer []Condition) bool {
	for i := range older {
		for j := range newer {
			if r.contradict(&older[i], &newer[j]) {
				return true
			}
		}
	}
	return false
}

func (r *Renames) contradict(a, b *Condition) bool {
	switch {
	case !r.Same(a.left, b.left):
		return false
	case r.Same(a.right, b.right):
		return slices.Contains(opposites[a.op], b.op)
	case a.number != nil && b.number != nil:
		return isBelow(a, b) || isBelow(b, a)
	}
	// One thing cannot equal two constants. An enum value may equal a string.
	isConstant := func(c Code) bool { return len(c) == 1 && c[0].constant }
	return a.op == token.EQL && b.op == token.EQL && isConstant(a.right) && isConstant(b.right) &&
		token.IsIdentifier(a.right[0].Text) == token.IsIdentifier(b.right[0].Text) && !r.Merged[b.right[0].Text]
}

// isBelow reports whether every number that low allows is less than every one
// that high does, as with x <= 10 and x > 100.
func isBelow(low, high *Condition) bool {
	return (low.op == token.EQL || low.op == token.LSS || low.op == token.LEQ) &&
		(high.op == token.EQL || high.op == token.GTR || high.op == token.GEQ) &&
		constant.Compare(low.number, token.LSS, high.number)
}

// OldImplyNew reports whether each new condition is among the old, so that the
// new hold whenever the old do.
func (r *Renames) OldImplyNew(older, newer []Condition) bool {
	return allAmong(newer, older, func(b, a *Condition) bool { return r.sameCondition(a, b) })
}

// NewImplyOld reports whether each old condition is among the new, so that the
// old hold whenever the new do.
func (r *Renames) NewImplyOld(older, newer []Condition) bool {
	return allAmong(older, newer, r.sameCondition)
}

// Equivalent reports whether the old conditions and the new are the same, in any order.
func (r *Renames) Equivalent(older, newer []Condition) bool {
	return r.OldImplyNew(older, newer) && r.NewImplyOld(older, newer)
}

func (r *Renames) sameCondition(a, b *Condition) bool {
	return a.op == b.op && r.Same(a.right, b.right) && r.Same(a.left, b.left)
}

func allAmong(some, others []Condition, same func(one, other *Condition) bool) bool {
next:
	for i := range some {
		for j := range others {
			if same(&some[i], &others[j]) {
				continue next
			}
		}
		return false
	}
	return true
}
