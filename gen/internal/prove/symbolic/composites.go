package symbolic

import (
	"go/ast"
	"go/types"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

func (e evaluator) literal(n *ast.CompositeLit) value {
	sh := e.shapeAt(n)
	if len(n.Elts) == 0 && sh.kind != collection && sh.kind != pointer {
		return e.zero(sh)
	}
	if sh.kind == record {
		return e.structLiteral(n, sh)
	}
	isKeyed := false
	for _, element := range n.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			e.operands(pair.Key, pair.Value)
			isKeyed = true
		} else {
			e.operands(element)
		}
	}
	if sh.kind != collection || isKeyed && len(n.Elts) > 0 {
		return e.guess(n, sourceOf(n), e.inputsIn(n)...)
	}
	return sh.of(e.Int(len(n.Elts)), e.True, e.identityOf(sourceOf(n), e.inputsIn(n)...))
}

func (e evaluator) structLiteral(n *ast.CompositeLit, sh *shape) value {
	v := e.zero(sh)
	for i, element := range n.Elts {
		name := sh.goType.Underlying().(*types.Struct).Field(i).Name()
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			name, element = pair.Key.(*ast.Ident).Name, pair.Value
		}
		if m, ok := sh.find(name); ok {
			v = v.with(m, e.as(m.shape, element))
		} else {
			v.terms[len(v.terms)-1] = e.identityOf("with "+name, append(e.operands(element), v)...)
		}
	}
	return v
}

// length returns that of a string, a slice, a map or an array, or else nil.
func (e evaluator) length(v value) *smt.Term {
	if v.kind == text || v.kind == collection {
		return v.term()
	}
	t := v.goType.Underlying()
	if target, ok := t.(*types.Pointer); ok {
		t = target.Elem().Underlying()
	}
	if array, ok := t.(*types.Array); ok {
		return e.Int(int(array.Len()))
	}
	return nil
}

const outOfRange = "can be out of range"

func (e evaluator) index(n *ast.IndexExpr) value {
	if e.spec.Info.Types[n.Index].IsType() {
		return e.skip(n) // an instance of a generic function
	}
	x := e.value(n.X)
	if keyed, ok := x.goType.Underlying().(*types.Map); ok {
		element := e.guess(n, "[]", x, e.as(e.shapeOf(keyed.Key()), n.Index))
		return e.choose(e.Equal(x.term(), e.Int(0)), e.zero(element.shape), element)
	}
	i := e.value(n.Index)
	if x.kind == pointer {
		e.risk(source.Panic, n, outOfRange, e.Not(e.isSet(x)))
	}
	e.risk(source.Panic, n, outOfRange, e.Not(e.And(e.AtMost(e.Int(0), i.term()), e.Less(i.term(), e.length(x)))))
	return e.guess(n, "[]", x, i)
}

func (e evaluator) slice(n *ast.SliceExpr) value {
	x := e.value(n.X)
	bound := func(part ast.Expr, otherwise *smt.Term) value {
		if part == nil {
			return e.shapeOf(types.Typ[types.Int]).of(otherwise)
		}
		return e.value(part)
	}
	low, high := bound(n.Low, e.Int(0)), bound(n.High, e.length(x))
	most := bound(n.Max, high.term())
	isInOrder := e.And(e.AtMost(e.Int(0), low.term()), e.AtMost(low.term(), high.term()), e.AtMost(high.term(), most.term()))
	isPastEnd := e.Less(e.length(x), most.term())
	if x.kind == collection && !isPastEnd.IsFalse() {
		// A slice may have room past its length.
		isPastEnd = e.And(isPastEnd, e.sameAnswer("is past the capacity", e.shapeOf(types.Typ[types.Bool]), x, most).term())
	}
	if x.kind == pointer {
		isPastEnd = e.Or(isPastEnd, e.Not(e.isSet(x)))
	}
	e.risk(source.Panic, n, outOfRange, e.Or(e.Not(isInOrder), isPastEnd))
	length := e.Sub(high.term(), low.term())
	switch sh := e.shapeAt(n); x.kind {
	case text:
		return e.choose(e.Equal(length, x.term()), x, sh.of(length, e.guessPart(n, "[:]", x, low, high)))
	case collection:
		return sh.of(length, e.isSet(x), e.identityOf("[:]", x, low, high, most))
	default:
		return sh.of(length, e.True, e.identityOf("[:]", x, low, high, most))
	}
}
