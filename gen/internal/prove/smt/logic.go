package smt

import (
	"math/big"
	"slices"
)

// Not returns the opposite of t.
func (b *Builder) Not(t *Term) *Term {
	switch {
	case t.value != nil:
		return b.Bool(t.IsFalse())
	case t.op == "not":
		return t.args[0]
	default:
		return b.apply("not", nil, nil, t)
	}
}

// And returns the condition that all the terms hold.
func (b *Builder) And(terms ...*Term) *Term { return b.join("and", b.True, terms) }

// Or returns the condition that any of the terms holds.
func (b *Builder) Or(terms ...*Term) *Term { return b.join("or", b.False, terms) }

// Implies returns the condition that then holds if when does.
func (b *Builder) Implies(when, then *Term) *Term { return b.Or(b.Not(when), then) }

func (b *Builder) join(op string, neutral *Term, terms []*Term) *Term {
	decisive := b.Not(neutral)
	if slices.Contains(terms, decisive) {
		return decisive
	}
	byID := func(x, y *Term) int { return x.id - y.id }
	kept := slices.DeleteFunc(slices.Clone(terms), func(t *Term) bool { return t == neutral })
	slices.SortFunc(kept, byID)
	kept = slices.Compact(kept)
	for _, t := range kept {
		if t.op != "not" {
			continue
		}
		if _, hasOpposite := slices.BinarySearchFunc(kept, t.args[0], byID); hasOpposite {
			return decisive
		}
	}
	switch len(kept) {
	case 0:
		return neutral
	case 1:
		return kept[0]
	default:
		return b.apply(op, nil, nil, kept...)
	}
}

// If returns then where the condition holds, and else otherwise.
func (b *Builder) If(condition, then, otherwise *Term) *Term {
	switch {
	case condition.IsTrue() || then == otherwise:
		return then
	case condition.IsFalse():
		return otherwise
	case !then.IsBool():
		low := slices.MinFunc([]*big.Int{then.low, otherwise.low}, (*big.Int).Cmp)
		high := slices.MaxFunc([]*big.Int{then.high, otherwise.high}, (*big.Int).Cmp)
		return b.apply("ite", low, high, condition, then, otherwise)
	case then.IsTrue():
		return b.Or(condition, otherwise)
	case then.IsFalse():
		return b.And(b.Not(condition), otherwise)
	case otherwise.value != nil:
		return b.If(b.Not(condition), otherwise, then)
	default:
		return b.apply("ite", nil, nil, condition, then, otherwise)
	}
}

// Equal compares two terms of one sort.
func (b *Builder) Equal(x, y *Term) *Term {
	switch {
	case x == y:
		return b.True
	case x.IsBool():
		return b.If(x, y, b.Not(y))
	case x.high.Cmp(y.low) < 0 || y.high.Cmp(x.low) < 0:
		return b.False
	case x.id > y.id:
		x, y = y, x
	}
	return b.apply("=", nil, nil, x, y)
}

// AtMost returns the condition x <= y.
func (b *Builder) AtMost(x, y *Term) *Term {
	switch {
	case x == y || x.high.Cmp(y.low) <= 0:
		return b.True
	case x.low.Cmp(y.high) > 0:
		return b.False
	default:
		return b.apply("<=", nil, nil, x, y)
	}
}

// Less returns the condition x < y.
func (b *Builder) Less(x, y *Term) *Term { return b.Not(b.AtMost(y, x)) }

// Within returns the condition low <= x <= high.
func (b *Builder) Within(x, low, high *Term) *Term {
	if low == high {
		return b.Equal(x, low)
	}
	return b.And(b.AtMost(low, x), b.AtMost(x, high))
}

// Weakest returns some conditions, without each conjunction that has another of them as a part.
func Weakest(conditions []*Term) []*Term {
	isListed := map[*Term]bool{}
	for _, c := range conditions {
		isListed[c] = true
	}
	return slices.DeleteFunc(slices.Clone(conditions), func(c *Term) bool {
		return c.op == "and" && slices.ContainsFunc(c.args, func(part *Term) bool { return isListed[part] })
	})
}
