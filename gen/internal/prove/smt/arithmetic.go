package smt

import (
	"math/big"
	"slices"
)

// Add returns x + y.
func (b *Builder) Add(x, y *Term) *Term {
	if x.value != nil {
		x, y = y, x
	}
	low, high := new(big.Int).Add(x.low, y.low), new(big.Int).Add(x.high, y.high)
	switch {
	case x.value != nil:
		return b.Big(low)
	case y.value != nil && y.value.Sign() == 0:
		return x
	default:
		return b.apply("+", low, high, x, y)
	}
}

// Neg returns -x.
func (b *Builder) Neg(x *Term) *Term { return b.Mul(x, b.Int(-1)) }

// Sub returns x - y.
func (b *Builder) Sub(x, y *Term) *Term { return b.Add(x, b.Neg(y)) }

// Abs returns the magnitude of x.
func (b *Builder) Abs(x *Term) *Term { return b.If(b.Less(x, b.Int(0)), b.Neg(x), x) }

// Mul returns x * y.
func (b *Builder) Mul(x, y *Term) *Term {
	if x.value != nil {
		x, y = y, x
	}
	times := func(m, n *big.Int) *big.Int { return new(big.Int).Mul(m, n) }
	corners := []*big.Int{times(x.low, y.low), times(x.low, y.high), times(x.high, y.low), times(x.high, y.high)}
	low, high := slices.MinFunc(corners, (*big.Int).Cmp), slices.MaxFunc(corners, (*big.Int).Cmp)
	switch {
	case low.Cmp(high) == 0:
		return b.Big(low)
	case y == b.Int(1):
		return x
	default:
		return b.apply("*", low, high, x, y)
	}
}

// Div returns x / y, rounded down. The result means nothing unless y is positive.
func (b *Builder) Div(x, y *Term) *Term {
	switch {
	case y.value == nil:
		low := slices.MinFunc([]*big.Int{x.low, new(big.Int)}, (*big.Int).Cmp)
		high := slices.MaxFunc([]*big.Int{x.high, new(big.Int)}, (*big.Int).Cmp)
		return b.apply("div", low, high, x, b.positive(y))
	case y.value.Cmp(big.NewInt(1)) <= 0:
		return x
	}
	low, high := new(big.Int).Div(x.low, y.value), new(big.Int).Div(x.high, y.value)
	if low.Cmp(high) == 0 {
		return b.Big(low)
	}
	return b.apply("div", low, high, x, y)
}

// Mod returns what [Builder.Div] leaves over, which is never negative.
func (b *Builder) Mod(x, y *Term) *Term {
	if y.high.Sign() <= 0 {
		return b.Int(0)
	}
	if y.value != nil {
		if quotient := b.Div(x, y); quotient.value != nil {
			return b.Sub(x, b.Mul(quotient, y))
		}
	}
	return b.apply("mod", new(big.Int), new(big.Int).Sub(y.high, big.NewInt(1)), x, b.positive(y))
}

// positive keeps a divisor from zero, by which SMT-LIB leaves division undefined.
func (b *Builder) positive(y *Term) *Term { return b.If(b.AtMost(y, b.Int(0)), b.Int(1), y) }

// isLinear reports whether the operator of t is one of linear arithmetic.
func (t *Term) isLinear() bool {
	return t.op != "*" && t.op != "div" && t.op != "mod" || t.args[1].value != nil
}
