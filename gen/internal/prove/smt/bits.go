package smt

import (
	"fmt"
	"math/big"
	"strings"
)

// Every integer term has bounds, so it can also be written as a vector of bits that is wide
// enough never to wrap. z3 decides any question about those, where it often gives up on
// products of integers.

// width returns how many bits hold an integer term, with its sign.
func (t *Term) width() int { return max(t.low.BitLen(), t.high.BitLen()) + 1 }

func (t *Term) bitsSort() string {
	if t.IsBool() {
		return "Bool"
	}
	return fmt.Sprintf("(_ BitVec %d)", t.width())
}

func bitsNumeral(n *big.Int, width int) string {
	return fmt.Sprintf("(_ bv%s %d)", new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(width))), width)
}

// resized returns some bits at another width, which is enough for their value.
func resized(bits string, from, to int) string {
	switch {
	case to > from:
		return fmt.Sprintf("((_ sign_extend %d) %s)", to-from, bits)
	case to < from:
		return fmt.Sprintf("((_ extract %d 0) %s)", to-1, bits)
	default:
		return bits
	}
}

// bitsName is name, for an integer at some width.
func (t *Term) bitsName(frame, width int) string {
	switch {
	case t.IsBool():
		return t.name(frame)
	case t.value != nil:
		return bitsNumeral(t.value, width)
	default:
		return resized(t.name(frame), t.width(), width)
	}
}

// widest returns the width of the widest integer among some terms.
func widest(terms ...*Term) (width int) {
	for _, t := range terms {
		if !t.IsBool() {
			width = max(width, t.width())
		}
	}
	return width
}

func (t *Term) bitsApplication(frame int) string {
	width := widest(append([]*Term{t}, t.args...)...)
	if t.op == "div" {
		width++ // for taking the remainder from the least number
	}
	args := make([]string, len(t.args))
	for i, arg := range t.args {
		args[i] = arg.bitsName(frame, width)
	}
	result := call(t.op, args...)
	switch t.op {
	case "<=":
		result = call("bvsle", args...)
	case "+":
		result = call("bvadd", args...)
	case "*":
		result = call("bvmul", args...)
	case "mod":
		result = call("bvsmod", args...)
	case "div":
		result = call("bvsdiv", call("bvsub", args[0], call("bvsmod", args...)), args[1])
	}
	if t.IsBool() {
		return result
	}
	return resized(result, width, t.width())
}

func (t *Term) bitsInBounds(frame int) string {
	if t.IsBool() {
		return "true"
	}
	return call("and", call("bvsle", bitsNumeral(t.low, t.width()), t.name(frame)), call("bvsle", t.name(frame), bitsNumeral(t.high, t.width())))
}

// bitsValue returns that of a literal such as #b101 or #xff, which has a sign, or else nil.
func bitsValue(literal string) *big.Int {
	digits, isBinary := strings.CutPrefix(literal, "#b")
	base, width := 2, len(digits)
	if !isBinary {
		digits = strings.TrimPrefix(literal, "#x")
		base, width = 16, 4*len(digits)
	}
	n, ok := new(big.Int).SetString(digits, base)
	if !ok || digits == literal {
		return nil
	}
	if n.Bit(width-1) == 1 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(width)))
	}
	return n
}
