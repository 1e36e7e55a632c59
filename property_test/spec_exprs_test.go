package property_test

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/fsmkit/fsmkit/property_test/testdata/driver"
)

// A scope draws expressions over the fields that they may read.
type scope struct {
	*dice
	data, args []field
	goNames    bool // whether to write fields by their Go names
}

func constant(text string, v driver.Value) expr {
	return expr{text: text, eval: func(*env) driver.Value { return v }}
}

func unary(format string, a expr, f func(a driver.Value) driver.Value) expr {
	return expr{fmt.Sprintf(format, a.text), func(e *env) driver.Value { return f(a.eval(e)) }, a.readsEvent}
}

func binary(format string, a, b expr, f func(a, b driver.Value) driver.Value) expr {
	eval := func(e *env) driver.Value { return f(a.eval(e), b.eval(e)) }
	return expr{fmt.Sprintf(format, a.text, b.text), eval, a.readsEvent || b.readsEvent}
}

func (s scope) spelling(f field) string {
	if s.goNames {
		return f.goName
	}
	return f.text
}

func (s scope) read(f field) expr {
	return expr{text: "data." + s.spelling(f), eval: func(e *env) driver.Value { return e.data[f.goName] }}
}

// variables returns the fields and arguments of a kind.
func (s scope) variables(k kind) (found []expr) {
	isKind := func(f field) bool { return f.kind == k }
	for _, f := range filter(s.args, isKind) {
		found = append(found, expr{"event." + s.spelling(f), func(e *env) driver.Value { return e.args[f.goName] }, true})
	}
	return append(found, mapped(filter(s.data, isKind), s.read)...)
}

func (s scope) literal(k kind) expr {
	switch n, text := s.IntN(4), pick(s.dice, texts); k {
	case kindInt:
		return constant(strconv.Itoa(n), driver.Value{Int: n})
	case kindString:
		return constant(strconv.Quote(text), driver.Value{Text: text})
	case kindBool:
		return constant(strconv.FormatBool(n < 2), driver.Value{Bool: n < 2})
	default:
		if n == 0 {
			return constant("nil", driver.Value{})
		}
		return constant(fmt.Sprintf("[]int{%d, 1}", n), driver.Value{List: []int{n, 1}})
	}
}

func (s scope) operand(k kind) expr {
	if found := s.variables(k); len(found) > 0 && s.chance(80) {
		return pick(s.dice, found)
	}
	return s.literal(k)
}

// numbers returns the int expressions that are not constant and cannot panic.
func (s scope) numbers() []expr {
	found := s.variables(kindInt)
	for _, v := range slices.Concat(s.variables(kindList), s.variables(kindString)) {
		found = append(found, unary("len(%s)", v, func(v driver.Value) driver.Value {
			return driver.Value{Int: len(v.List) + len(v.Text)}
		}))
	}
	return found
}

func (s scope) quotient(divisor expr) expr {
	return binary("%s/%s", s.operand(kindInt), divisor, func(a, b driver.Value) driver.Value {
		return driver.Value{Int: a.Int / b.Int}
	})
}

// value draws the right side of an assignment.
func (s scope) value(k kind) expr {
	found := s.variables(k)
	if len(found) == 0 || s.chance(25) {
		return s.operand(k)
	}
	v := pick(s.dice, found)
	switch {
	case k == kindBool:
		return s.condition()
	case k == kindString:
		return binary("%s + %s", v, s.literal(k), func(a, b driver.Value) driver.Value {
			return driver.Value{Text: a.Text + b.Text}
		})
	case k == kindList:
		return binary("append(%s, %s)", v, s.operand(kindInt), func(a, b driver.Value) driver.Value {
			return driver.Value{List: slices.Concat(a.List, []int{b.Int})}
		})
	case s.chance(25):
		return s.quotient(v)
	case s.chance(30):
		return binary("%s - %s", v, s.operand(k), func(a, b driver.Value) driver.Value { return driver.Value{Int: a.Int - b.Int} })
	default:
		return binary("%s + %s", v, s.operand(k), func(a, b driver.Value) driver.Value { return driver.Value{Int: a.Int + b.Int} })
	}
}

func (s scope) comparison(left, right expr) expr {
	if s.chance(50) {
		return binary("%s < %s", left, right, func(a, b driver.Value) driver.Value { return driver.Value{Bool: a.Int < b.Int} })
	}
	return binary("%s >= %s", left, right, func(a, b driver.Value) driver.Value { return driver.Value{Bool: a.Int >= b.Int} })
}

// simpleCondition needs a scope with at least one field or argument.
func (s scope) simpleCondition() expr {
	var choices []expr
	for _, n := range s.numbers() {
		choices = append(choices, s.comparison(n, s.literal(kindInt)))
	}
	for _, b := range s.variables(kindBool) {
		choices = append(choices, b, unary("!%s", b, func(b driver.Value) driver.Value { return driver.Value{Bool: !b.Bool} }))
	}
	for _, text := range s.variables(kindString) {
		choices = append(choices, binary("%s != %s", text, s.literal(kindString), func(a, b driver.Value) driver.Value {
			return driver.Value{Bool: a.Text != b.Text}
		}))
	}
	return pick(s.dice, choices)
}

// condition may join two, which the generator must negate as a whole.
func (s scope) condition() expr {
	numbers := s.numbers()
	if len(numbers) == 0 || s.chance(70) {
		return s.simpleCondition()
	}
	// A sum, so that the two sides differ: go vet reports "a || a".
	left := s.comparison(unary("%s+1", pick(s.dice, numbers), func(n driver.Value) driver.Value {
		return driver.Value{Int: n.Int + 1}
	}), s.operand(kindInt))
	if s.chance(50) {
		return binary("%s || %s", left, s.simpleCondition(), func(a, b driver.Value) driver.Value { return driver.Value{Bool: a.Bool || b.Bool} })
	}
	return binary("%s && %s", left, s.simpleCondition(), func(a, b driver.Value) driver.Value { return driver.Value{Bool: a.Bool && b.Bool} })
}

func (s scope) guard() guard {
	g := guard{expr: s.condition()}
	// Only a guard that reads the event may panic, so that Available never does.
	if divisors := (scope{args: s.args, goNames: s.goNames}).variables(kindInt); len(divisors) > 0 && s.chance(20) {
		g.expr = s.comparison(s.quotient(pick(s.dice, divisors)), s.literal(kindInt))
	}
	if s.chance(40) {
		id, inner := s.IntN(1000), g.expr
		g.text = fmt.Sprintf("driver.Note(%d, %s)", id, inner.text)
		g.eval = func(e *env) driver.Value {
			v := inner.eval(e)
			e.noted = append(e.noted, id)
			return v
		}
	}
	if s.chance(50) {
		g.reason = pick(s.dice, reasons)
	}
	return g
}

// bound draws an invariant, which zero values always keep.
func (s scope) bound(numbers []expr) expr {
	limit := 2 + s.IntN(3)
	other := pick(s.dice, []expr{s.operand(kindInt), s.literal(kindInt)})
	return binary("%s <= %s + "+strconv.Itoa(limit), pick(s.dice, numbers), other, func(a, b driver.Value) driver.Value {
		return driver.Value{Bool: a.Int <= b.Int+limit}
	})
}

// duration draws a timeout's "after". A computed one is often zero or negative.
func (s scope) duration() expr {
	if numbers := s.numbers(); len(numbers) > 0 && s.chance(50) {
		return unary("time.Duration(%s-1) * time.Second", pick(s.dice, numbers), func(n driver.Value) driver.Value {
			return driver.Value{Int: n.Int - 1}
		})
	}
	seconds := pick(s.dice, []int{1, 2, 2, 90})
	return constant(fmt.Sprintf("%ds", seconds), driver.Value{Int: seconds})
}
