package smt

import (
	"fmt"
	"math/big"
	"strings"
)

// name returns what stands for t in one frame: a constant itself, or a name made of numbers.
func (t *Term) name(frame int) string {
	switch {
	case t.value == nil:
		return fmt.Sprintf("t%d_%d", t.id, frame)
	case t.IsBool():
		return fmt.Sprint(t.IsTrue())
	default:
		return numeral(t.value)
	}
}

func numeral(n *big.Int) string {
	if n.Sign() < 0 {
		return "(- " + n.String()[1:] + ")"
	}
	return n.String()
}

func (t *Term) sort() string {
	if t.IsBool() {
		return "Bool"
	}
	return "Int"
}

// application returns the operator of t applied to the names of its arguments.
func (t *Term) application(frame int) string { return call(t.op, names(frame, t.args)...) }

func names(frame int, terms []*Term) []string {
	texts := make([]string, len(terms))
	for i, t := range terms {
		texts[i] = t.name(frame)
	}
	return texts
}

func call(op string, args ...string) string { return "(" + op + " " + strings.Join(args, " ") + ")" }

// inBounds returns the formula that t is within its bounds.
func (t *Term) inBounds(frame int) string {
	if t.IsBool() {
		return "true"
	}
	return call("<=", numeral(t.low), t.name(frame), numeral(t.high))
}

// declaration returns the commands that make t a variable within its bounds.
func (t *Term) declaration(frame int) string {
	return call("declare-const", t.name(frame), t.sort()) + call("assert", t.inBounds(frame))
}

// withLets returns body, inside the bindings of all the parts of terms that are not free.
func withLets(body string, isFree func(*Term) bool, terms ...*Term) string {
	var out strings.Builder
	depth := 0
	Walk(map[*Term]bool{}, func(t *Term) {
		if len(t.args) > 0 && !isFree(t) {
			fmt.Fprintf(&out, "(let ((%s %s))\n", t.name(0), t.application(0))
			depth++
		}
	}, terms...)
	return out.String() + body + strings.Repeat(")", depth)
}

// binders returns the list with which a quantifier declares some variables, and perhaps more.
func binders(variables []*Term, more ...string) string {
	// The list cannot be empty.
	list := append([]string{"(unused Bool)"}, more...)
	for _, v := range variables {
		list = append(list, call(v.name(0), v.sort()))
	}
	return "(" + strings.Join(list, " ") + ")"
}

func allInBounds(variables []*Term) string {
	conditions := []string{"true"}
	for _, v := range variables {
		conditions = append(conditions, v.inBounds(0))
	}
	return call("and", conditions...)
}
