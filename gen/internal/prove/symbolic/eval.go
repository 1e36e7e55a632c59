package symbolic

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math/big"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A scope is what the expressions of a spec read in one place.
type scope struct {
	machine machine
	event   *model.Event
	args    value
	// allowsOverflow is whether the spec waives that here.
	allowsOverflow bool
	// splits is how often an unfollowed value may be split by the rows that can have set its operands.
	splits int
}

// An evaluator turns one of the spec's expressions into terms. It is copied for a
// part that is evaluated only on a condition, and for the body of a helper.
type evaluator struct {
	*System
	scope
	expr *typecheck.Expr
	// reached is the condition that the part at hand is evaluated, unless something has panicked.
	reached *smt.Term
	risks   *risks

	// Inside a helper, call is the part of expr that has led there, and params has the arguments.
	call   ast.Expr
	params map[types.Object]value
	depth  int
}

// evaluate returns the value of an expression as a type, and notes what can go wrong in it.
func (s *System) evaluate(expr *model.Expr, as types.Type, in scope, reached *smt.Term, r *risks) value {
	e := evaluator{System: s, scope: in, expr: s.spec.Expr(expr, in.event), reached: reached, risks: r}
	return e.as(s.shapeOf(as), e.expr.Syntax)
}

// holds is evaluate for a condition.
func (s *System) holds(expr *model.Expr, in scope, reached *smt.Term, r *risks) *smt.Term {
	return s.evaluate(expr, types.Typ[types.Bool], in, reached, r).term()
}

// as evaluates n where a value of some shape is wanted.
func (e evaluator) as(want *shape, n ast.Expr) value {
	if e.spec.Info.Types[n].IsNil() {
		return e.zero(want)
	}
	return e.assignable(want, e.value(n))
}

// assignable converts a value as an assignment does.
func (s *System) assignable(want *shape, v value) value {
	switch {
	case v.isLike(want) || v.kind == handle && want.kind == handle && types.IsInterface(v.goType):
		return value{want, v.terms}
	case types.IsInterface(want.goType):
		return want.of(s.True, s.identityOf("as an interface "+v.goType.String(), v))
	default:
		return s.sameAnswer("as "+want.goType.String(), want, v)
	}
}

func (e evaluator) shapeAt(n ast.Expr) *shape { return e.shapeOf(e.spec.Info.TypeOf(n)) }

func (e evaluator) value(n ast.Expr) value {
	e.spend()
	if known := e.spec.Info.Types[n].Value; known != nil {
		return e.constant(e.shapeAt(n), known)
	}
	if v, ok := e.read(n); ok {
		return v
	}
	switch n := n.(type) {
	case *ast.ParenExpr:
		return e.value(n.X)
	case *ast.SelectorExpr:
		return e.selector(n)
	case *ast.StarExpr:
		return e.target(n, e.value(n.X), e.shapeAt(n))
	case *ast.UnaryExpr:
		return e.unary(n)
	case *ast.BinaryExpr:
		return e.binary(n)
	case *ast.CallExpr:
		return e.callOf(n)
	case *ast.CompositeLit:
		return e.literal(n)
	case *ast.IndexExpr:
		return e.index(n)
	case *ast.SliceExpr:
		return e.slice(n)
	default:
		return e.skip(n)
	}
}

func (e evaluator) constant(sh *shape, known constant.Value) value {
	switch sh.kind {
	case boolean:
		return sh.of(e.Bool(constant.BoolVal(known)))
	case integer:
		n, _ := new(big.Int).SetString(constant.ToInt(known).ExactString(), 10)
		return sh.of(e.Big(n))
	case text:
		return e.text(sh, constant.StringVal(known))
	default:
		return e.sameAnswer(sh.goType.String()+" "+known.ExactString(), sh)
	}
}

// read returns the value of a helper's parameter, of data.x or of event.x.
func (e evaluator) read(n ast.Node) (value, bool) {
	switch n := n.(type) {
	case *ast.Ident:
		v, ok := e.params[e.spec.Info.Uses[n]]
		return v, ok
	case *ast.SelectorExpr:
		input, _ := n.X.(*ast.Ident)
		// The inputs are the parameters of the function that the expression was checked in.
		object := e.spec.Info.Uses[input]
		if e.call != nil || object == nil || object.Pos() >= e.expr.Syntax.Pos() {
			break
		}
		switch input.Name {
		case goexpr.Data:
			return e.field(e.machine, e.fieldsByGoName[n.Sel.Name]), true
		case goexpr.Event:
			return e.args.member(n.Sel.Name), true
		}
	}
	return value{}, false
}

// selector follows a member of a struct, also through embedded ones and pointers.
func (e evaluator) selector(n *ast.SelectorExpr) value {
	field, ok := e.spec.Info.Uses[n.Sel].(*types.Var)
	if !ok || !field.IsField() {
		return e.skip(n)
	}
	outer := e.value(n.X)
	_, path, _ := types.LookupFieldOrMethod(outer.goType, true, field.Pkg(), field.Name())
	v := outer
	for _, index := range path {
		if target, ok := v.goType.Underlying().(*types.Pointer); ok {
			v = e.target(n, v, e.shapeOf(target.Elem()))
		}
		m, ok := v.find(v.goType.Underlying().(*types.Struct).Field(index).Name())
		if !ok {
			return e.guess(n, "."+field.Name(), outer)
		}
		v = v.at(m)
	}
	return v
}

// target returns what a pointer points to.
func (e evaluator) target(n ast.Expr, p value, sh *shape) value {
	e.risk(source.Panic, n, "can follow a nil pointer", e.Not(e.isSet(p)))
	if m, ok := p.find(""); ok {
		return p.at(m)
	}
	return e.guessAs(sh, n, "*", p)
}

func (e evaluator) unary(n *ast.UnaryExpr) value {
	x := e.value(n.X)
	switch {
	case n.Op == token.NOT:
		return x.of(e.Not(x.term()))
	case n.Op == token.ADD:
		return x
	case n.Op == token.AND:
		return e.pointerTo(e.shapeAt(n), x)
	case x.kind != integer:
		return e.guess(n, n.Op.String(), x)
	case n.Op == token.SUB:
		return e.wrapped(n, x.shape, e.Neg(x.term()))
	default:
		// The complement is the sum of the two ends of the range, less the number.
		return x.of(e.Sub(e.Add(e.Big(x.parts[0].low), e.Big(x.parts[0].high)), x.term()))
	}
}

func (s *System) pointerTo(sh *shape, target value) value {
	p := s.anyValue(sh)
	p.terms[0] = s.True
	if m, ok := sh.find(""); ok {
		return p.with(m, target)
	}
	return p
}

// when returns the evaluator for a part that is reached only on a condition.
func (e evaluator) when(condition *smt.Term) evaluator {
	e.reached = e.And(e.reached, condition)
	return e
}

func (e evaluator) binary(n *ast.BinaryExpr) value {
	switch n.Op {
	case token.LAND:
		x := e.value(n.X).term()
		return e.shapeAt(n).of(e.And(x, e.when(x).value(n.Y).term()))
	case token.LOR:
		x := e.value(n.X).term()
		return e.shapeAt(n).of(e.Or(x, e.when(e.Not(x)).value(n.Y).term()))
	case token.EQL:
		return e.shapeAt(n).of(e.equality(n))
	case token.NEQ:
		return e.shapeAt(n).of(e.Not(e.equality(n)))
	}
	x, y := e.value(n.X), e.value(n.Y)
	switch {
	case n.Op.Precedence() == token.LSS.Precedence():
		return e.shapeAt(n).of(e.order(n, x, y))
	case x.kind == integer && y.kind == integer:
		return e.arithmetic(n, x, y.term())
	case x.kind == text:
		isEmpty := func(v value) *smt.Term { return e.Equal(v.term(), e.Int(0)) }
		joined := x.of(e.Add(x.term(), y.term()), e.guessPart(n, "+", x, y))
		return e.choose(isEmpty(x), y, e.choose(isEmpty(y), x, joined))
	default:
		return e.guess(n, n.Op.String(), x, y)
	}
}

func (e evaluator) equality(n *ast.BinaryExpr) *smt.Term {
	left, right := n.X, n.Y
	if e.spec.Info.Types[left].IsNil() {
		left, right = right, left
	}
	x := e.value(left)
	if e.spec.Info.Types[right].IsNil() {
		if x.kind == opaque {
			return e.guess(n, "is nil", x).term()
		}
		return e.Not(e.isSet(x))
	}
	y := e.value(right)
	if !x.isExact() || !y.isExact() {
		return e.guess(n, "==", x, y).term()
	}
	e.noteComparison(x, y)
	return e.equal(x, y)
}

func (e evaluator) order(n *ast.BinaryExpr, x, y value) *smt.Term {
	if n.Op == token.GTR || n.Op == token.GEQ {
		x, y = y, x
	}
	isStrict := n.Op == token.LSS || n.Op == token.GTR
	e.noteComparison(x, y)
	switch {
	case x.kind == integer && isStrict:
		return e.Less(x.term(), y.term())
	case x.kind == integer:
		return e.AtMost(x.term(), y.term())
	case isStrict:
		return e.guess(n, "<", x, y).term()
	case x.kind == text:
		return e.Not(e.guess(n, "<", y, x).term())
	default:
		// With NaN about, x <= y is not the opposite of y < x.
		return e.guess(n, "<=", x, y).term()
	}
}
