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
	// number is the value of right, if that is a constant written out.
	number constant.Value
}

// state returns that of in, whose op is isTrue, or of not_in, whose op is NOT, or else nil.
func (c *Condition) state() *model.State {
	if c.left[0].Text != "in" {
		return nil
	}
	return c.left[0].State
}

// isTrue is the operator of a term that has none.
const isTrue = token.ILLEGAL

// opposites has the operators that cannot both hold on the same operands. The first of
// each list is the negation.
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

// mirrors has the comparisons that say the same of swapped operands.
var mirrors = map[token.Token]token.Token{
	token.EQL: token.EQL, token.NEQ: token.NEQ,
	token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ,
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
	c := Condition{op: token.NOT, left: Code{{Text: "in", State: s}}}
	if active {
		c.op = isTrue
	}
	return c
}

// Done returns the condition that a state is done.
func Done(s *model.State) Condition {
	return Condition{op: isTrue, left: Code{{Text: "done", State: s}}}
}

// Equal returns the condition that two values are equal.
func Equal(left, right Code) Condition { return comparison(token.EQL, left, right) }

// comparison puts a constant on the right.
func comparison(op token.Token, left, right Code) Condition {
	c := Condition{op: op, left: left, right: right, number: number(right)}
	if c.number == nil && !right.isConstant() {
		if n := number(left); n != nil || left.isConstant() {
			return Condition{op: mirrors[op], left: right, right: left, number: n}
		}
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
			return []Condition{comparison(node.Op, code(node.X), code(node.Y))}
		}
	case *ast.UnaryExpr:
		if node.Op == token.NOT {
			return []Condition{{op: token.NOT, left: code(node.X)}}
		}
	}
	return []Condition{{op: isTrue, left: code(node)}}
}

// Exclusive reports whether two lists of conditions from one spec cannot hold at once.
func Exclusive(a, b []Condition) bool {
	for i := range a {
		for j := 0; a[i].state() != nil && j < len(b); j++ {
			if b[j].state() != nil && (rulesOut(&a[i], &b[j]) || rulesOut(&b[j], &a[i])) {
				return true
			}
		}
	}
	return (&Renames{}).Exclusive(a, b)
}

// rulesOut reports whether a is that a state is active, and b cannot then hold.
func rulesOut(a, b *Condition) bool {
	if b.op == token.NOT {
		return a.op == isTrue && a.state().Implies(b.state())
	}
	return a.op == isTrue && !model.Together(a.state(), b.state())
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
		if constant.Compare(a.number, token.EQL, b.number) {
			return slices.Contains(opposites[a.op], b.op)
		}
		return isBelow(a, b) || isBelow(b, a)
	}
	// One thing cannot equal two constants. An enum value may equal a string.
	return a.op == token.EQL && b.op == token.EQL && a.right.isConstant() && b.right.isConstant() &&
		token.IsIdentifier(a.right[0].Text) == token.IsIdentifier(b.right[0].Text) && !r.Merged[b.right[0].Text]
}

// isBelow reports whether every number that low allows is less than every one
// that high does, as with x <= 10 and x > 100.
func isBelow(low, high *Condition) bool {
	return (low.op == token.EQL || low.op == token.LSS || low.op == token.LEQ) &&
		(high.op == token.EQL || high.op == token.GTR || high.op == token.GEQ) &&
		isLess(low.number, high.number)
}

// negation returns the condition that fails where c holds. On NaN both may fail, but
// then so does every comparison that could contradict the negation.
func (c *Condition) negation() *Condition {
	not := *c
	not.op = opposites[c.op][0]
	return &not
}

// OldImplyNew reports whether each new condition follows from one of the old, so that
// the new hold whenever the old do.
func (r *Renames) OldImplyNew(older, newer []Condition) bool {
	return allFollow(newer, older, func(b, a *Condition) bool { return r.contradict(a, b.negation()) })
}

// NewImplyOld reports whether each old condition follows from one of the new, so that
// the old hold whenever the new do.
func (r *Renames) NewImplyOld(older, newer []Condition) bool {
	return allFollow(older, newer, func(a, b *Condition) bool { return r.contradict(a.negation(), b) })
}

// Equivalent reports whether the old conditions and the new imply each other.
func (r *Renames) Equivalent(older, newer []Condition) bool {
	return r.OldImplyNew(older, newer) && r.NewImplyOld(older, newer)
}

func allFollow(some, others []Condition, follows func(one, other *Condition) bool) bool {
next:
	for i := range some {
		for j := range others {
			if follows(&some[i], &others[j]) {
				continue next
			}
		}
		return false
	}
	return true
}
