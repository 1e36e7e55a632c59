// Package smt builds formulas over integers and booleans, and puts questions about them to
// the z3 program. It knows nothing of machines, and imports only the standard library.
//
// Variables have numbers in place of names, so none of a caller's text ever reaches z3.
package smt

import (
	"encoding/binary"
	"math/big"
)

// The operators that SMT-LIB lacks. The others go by their names there.
const (
	opVariable = "variable"
	opConstant = "constant"
)

// A Term is an integer or a boolean expression. Equal terms of one [Builder] are the same pointer.
type Term struct {
	id   int
	op   string
	args []*Term
	// low and high bound an integer, and are nil for a boolean.
	low, high *big.Int
	// value is that of a constant, with 1 for true.
	value *big.Int
}

// ID tells the terms of one Builder apart.
func (t *Term) ID() int { return t.id }

// IsBool reports whether t is a boolean.
func (t *Term) IsBool() bool { return t.low == nil }

// Value returns that of a constant, with 1 for true, or else nil. Do not change it.
func (t *Term) Value() *big.Int { return t.value }

// IsTrue reports whether t is the constant true.
func (t *Term) IsTrue() bool { return t.IsBool() && t.value != nil && t.value.Sign() != 0 }

// IsFalse reports whether t is the constant false.
func (t *Term) IsFalse() bool { return t.IsBool() && t.value != nil && t.value.Sign() == 0 }

// Bounds returns the least and the most that an integer can be. Do not change them.
func (t *Term) Bounds() (low, high *big.Int) { return t.low, t.high }

// Choice returns the parts of a term that [Builder.If] has made, or else nil for each.
func (t *Term) Choice() (condition, then, otherwise *Term) {
	if t.op != "ite" {
		return nil, nil, nil
	}
	return t.args[0], t.args[1], t.args[2]
}

// Offset splits t into a term and a constant that is added to it.
func (t *Term) Offset() (*Term, *big.Int) {
	if t.op == "+" && t.args[1].value != nil {
		return t.args[0], t.args[1].value
	}
	return t, new(big.Int)
}

// A Builder makes terms, and simplifies them as it does.
type Builder struct {
	True, False *Term
	// Grown, if it is set, is told the number of terms each time that there is one more.
	Grown func(terms int)

	known map[string]*Term
	count int
	// hasProducts is whether any term is not linear.
	hasProducts bool
	key         []byte
}

// NewBuilder returns one that has only the two booleans.
func NewBuilder() *Builder {
	b := &Builder{known: map[string]*Term{}}
	b.False = b.add(&Term{op: opConstant, value: big.NewInt(0)})
	b.True = b.add(&Term{op: opConstant, value: big.NewInt(1)})
	return b
}

func (b *Builder) add(t *Term) *Term {
	t.id = b.count
	b.count++
	if b.Grown != nil {
		b.Grown(b.count)
	}
	return t
}

// apply returns the one term with that operator and those arguments.
func (b *Builder) apply(op string, low, high *big.Int, args ...*Term) *Term {
	b.key = append(append(b.key[:0], op...), ' ')
	for _, arg := range args {
		b.key = binary.AppendUvarint(b.key, uint64(arg.id))
	}
	t := b.known[string(b.key)]
	if t == nil {
		t = b.add(&Term{op: op, args: args, low: low, high: high})
		b.known[string(b.key)], b.hasProducts = t, b.hasProducts || !t.isLinear()
	}
	return t
}

// NewBool returns a new variable.
func (b *Builder) NewBool() *Term { return b.add(&Term{op: opVariable}) }

// NewInt returns a new variable. Every question takes it to be within its bounds.
func (b *Builder) NewInt(low, high *big.Int) *Term {
	return b.add(&Term{op: opVariable, low: low, high: high})
}

// Bool returns a constant.
func (b *Builder) Bool(value bool) *Term {
	if value {
		return b.True
	}
	return b.False
}

// Int returns a constant.
func (b *Builder) Int(n int) *Term { return b.Big(big.NewInt(int64(n))) }

// Big returns a constant. It keeps n.
func (b *Builder) Big(n *big.Int) *Term {
	key := n.String()
	if b.known[key] == nil {
		b.known[key] = b.add(&Term{op: opConstant, low: n, high: n, value: n})
	}
	return b.known[key]
}

// Like returns a constant of the same sort as t.
func (b *Builder) Like(t *Term, value *big.Int) *Term {
	if t.IsBool() {
		return b.Bool(value.Sign() != 0)
	}
	return b.Big(value)
}

// Walk visits the parts of some terms that are not in seen, each after its own parts, and adds them to it.
func Walk(seen map[*Term]bool, visit func(*Term), terms ...*Term) {
	for _, t := range terms {
		if !seen[t] {
			seen[t] = true
			Walk(seen, visit, t.args...)
			visit(t)
		}
	}
}

// Variables returns those in some terms, each once.
func Variables(terms ...*Term) (variables []*Term) {
	Walk(map[*Term]bool{}, func(t *Term) {
		if t.IsVariable() {
			variables = append(variables, t)
		}
	}, terms...)
	return variables
}

// IsVariable reports whether t is one.
func (t *Term) IsVariable() bool { return t.op == opVariable }
