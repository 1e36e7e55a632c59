package symbolic

import (
	"go/ast"
	"go/token"
	"math/big"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// arithmetic applies a binary operator to two integers, as Go does.
func (e evaluator) arithmetic(n *ast.BinaryExpr, left value, y *smt.Term) value {
	x := left.term()
	switch n.Op {
	case token.ADD:
		return e.wrapped(n, left.shape, e.Add(x, y))
	case token.SUB:
		return e.wrapped(n, left.shape, e.Sub(x, y))
	case token.MUL:
		return e.wrapped(n, left.shape, e.Mul(x, y))
	case token.QUO, token.REM:
		return e.divide(n, left, y)
	case token.SHL, token.SHR:
		return e.shift(n, left, y)
	}
	both := e.commonBits(left.shape, x, y)
	switch n.Op {
	case token.AND:
		return left.of(both)
	case token.AND_NOT:
		return left.of(e.Sub(x, both))
	case token.OR:
		return left.of(e.Sub(e.Add(x, y), both))
	default:
		return left.of(e.Sub(e.Add(x, y), e.Mul(both, e.Int(2))))
	}
}

// wrapped returns an exact result as an integer type holds it, and notes that the two may differ.
func (e evaluator) wrapped(n ast.Expr, sh *shape, exact *smt.Term) value {
	low, high := e.Big(sh.parts[0].low), e.Big(sh.parts[0].high)
	e.risk(source.Overflow, n, "can wrap round", e.Not(e.Within(exact, low, high)))
	size := e.Big(powerOfTwo(bitsOf(sh.goType)))
	// A solver finds a comparison easier than a remainder, and after one addition that is enough.
	result := e.If(e.Less(high, exact), e.Sub(exact, size), e.If(e.Less(exact, low), e.Add(exact, size), exact))
	if !e.Within(exact, e.Sub(low, size), e.Add(high, size)).IsTrue() {
		result = e.If(e.Within(exact, low, high), exact, e.Add(low, e.Mod(e.Sub(exact, low), size)))
	}
	e.unwrapped[result] = exact
	return sh.of(result)
}

// divide rounds towards zero.
func (e evaluator) divide(n *ast.BinaryExpr, left value, y *smt.Term) value {
	x, zero := left.term(), e.Int(0)
	e.risk(source.Panic, n, "can divide by zero", e.Equal(y, zero))
	negatedIf := func(condition, t *smt.Term) *smt.Term { return e.If(condition, e.Neg(t), t) }
	if n.Op == token.REM {
		return left.of(negatedIf(e.Less(x, zero), e.Mod(e.Abs(x), e.Abs(y))))
	}
	quotient := negatedIf(e.Less(y, zero), negatedIf(e.Less(x, zero), e.Div(e.Abs(x), e.Abs(y))))
	// Only the least number, divided by -1, does not fit.
	wraps := e.And(e.Equal(x, e.Big(left.parts[0].low)), e.Equal(y, e.Int(-1)))
	e.risk(source.Overflow, n, "can wrap round", wraps)
	return left.of(e.If(wraps, x, quotient))
}

func (e evaluator) shift(n *ast.BinaryExpr, left value, count *smt.Term) value {
	e.risk(source.Panic, n, "can shift by a negative count", e.Less(count, e.Int(0)))
	by := func(bits int) *smt.Term {
		if n.Op == token.SHL {
			return e.Mul(left.term(), e.Big(powerOfTwo(bits)))
		}
		return e.Div(left.term(), e.Big(powerOfTwo(bits)))
	}
	// A count past the width gives the same as the width.
	width := bitsOf(left.goType)
	result := by(width)
	for bits := width - 1; bits >= 0; bits-- {
		if isCount := e.Equal(count, e.Int(bits)); !isCount.IsFalse() {
			result = e.If(isCount, by(bits), result)
		}
	}
	if n.Op == token.SHR {
		return left.of(result)
	}
	return e.wrapped(n, left.shape, result)
}

// commonBits returns x & y.
func (s *System) commonBits(sh *shape, x, y *smt.Term) *smt.Term {
	sum, width := s.Int(0), bitsOf(sh.goType)
	for i := range width {
		weight := powerOfTwo(i)
		has := func(t *smt.Term) *smt.Term { return s.Equal(s.Mod(s.Div(t, s.Big(weight)), s.Int(2)), s.Int(1)) }
		both := s.And(has(x), has(y))
		if i == width-1 && sh.parts[0].low.Sign() < 0 {
			weight = new(big.Int).Neg(weight)
		}
		sum = s.Add(sum, s.If(both, s.Big(weight), s.Int(0)))
	}
	return sum
}
