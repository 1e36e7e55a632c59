package randomspec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fsmkit/fsmkit/internal/testkit/driver"
)

// A scope draws expressions over the fields that they may read.
type scope struct {
	*dice
	suffix     string // of the spec's types
	data, args []field
	goNames    bool // whether to write fields by their Go names
	small      bool // whether the spec has SmallNumbers
}

func constant(text string, v driver.Value) expr {
	return expr{text: text, eval: func(*env) driver.Value { return v }}
}

func number(n int) expr { return constant(strconv.Itoa(n), driver.Value{Int: n}) }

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

func (k kind) goType(suffix string) string {
	if k == kindEnum || k == kindStruct {
		return string(k) + suffix
	}
	return string(k)
}

func instant(seconds expr) expr {
	return unary("driver.Instant(%s)", seconds, func(n driver.Value) driver.Value { return n })
}

func plusOne(n expr) expr {
	return unary("%s+1", n, func(n driver.Value) driver.Value { return driver.Value{Int: n.Int + 1} })
}

func (s scope) label(count, size expr) expr {
	return binary(kindStruct.goType(s.suffix)+"{Count: %s, Size: %s}", count, size, func(count, size driver.Value) driver.Value {
		return driver.Value{Int: count.Int, Text: size.Text}
	})
}

func (s scope) literal(k kind) expr {
	switch n, text := s.IntN(4), pick(s.dice, texts); k {
	case kindInt:
		return number(n)
	case kindString:
		return constant(strconv.Quote(text), driver.Value{Text: text})
	case kindBool:
		return constant(strconv.FormatBool(n < 2), driver.Value{Bool: n < 2})
	case kindTime:
		return instant(number(3 * n))
	case kindEnum:
		size := pick(s.dice, sizes)
		return constant(k.goType(s.suffix)+size.goName, driver.Value{Text: size.text})
	case kindStruct:
		return s.label(s.literal(kindInt), s.literal(kindEnum))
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
	for _, v := range s.variables(kindStruct) {
		found = append(found, unary("%s.Count", v, func(v driver.Value) driver.Value { return driver.Value{Int: v.Int} }))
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
	switch {
	case k == kindTime && (len(found) == 0 || s.chance(30)):
		return instant(s.operand(kindInt))
	case k == kindStruct && s.chance(50):
		return s.label(s.operand(kindInt), s.operand(kindEnum))
	case k == kindTime || k == kindEnum || k == kindStruct || len(found) == 0 || s.chance(25):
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
	case s.small && s.chance(40):
		return s.smallValue(v)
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
	for _, k := range []kind{kindString, kindEnum} {
		for _, text := range s.variables(k) {
			choices = append(choices, binary("%s != %s", text, s.literal(k), func(a, b driver.Value) driver.Value {
				return driver.Value{Bool: a.Text != b.Text}
			}))
		}
	}
	for _, t := range s.variables(kindTime) {
		choices = append(choices, unary("%s.IsZero()", t, func(t driver.Value) driver.Value { return driver.Value{Bool: t.Int == 0} }))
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
	left := s.comparison(plusOne(pick(s.dice, numbers)), s.operand(kindInt))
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
	if !s.small && s.chance(40) {
		id, inner := s.IntN(1000), g.expr
		g.text = fmt.Sprintf("driver.Note(%d, %s)", id, inner.text)
		g.eval = func(e *env) driver.Value {
			v := inner.eval(e)
			*e.noted = append(*e.noted, id)
			return v
		}
	}
	if s.chance(50) {
		g.reason = pick(s.dice, reasons)
	}
	return g
}

func (s scope) stateGuard(key string, about *state) guard {
	g := guard{key: key, state: about}
	g.text = strings.ReplaceAll(g.key, "_", " ") + " " + about.text
	g.eval = func(e *env) driver.Value {
		return driver.Value{Bool: slices.Contains(e.active, about) == (g.key == "in")}
	}
	if s.chance(50) {
		g.reason = pick(s.dice, reasons)
	}
	return g
}

// regionIs compares a region's field with a state.
func (m *Machine) regionIs(region, s *state) expr {
	return expr{text: fmt.Sprintf("data.%s == %sState%s", region.goName, m.goName, s.goName), eval: func(e *env) driver.Value {
		return driver.Value{Bool: slices.Contains(e.active, s)}
	}}
}

var holdsEvents = expr{text: "len(data.deferred) == 1", eval: func(e *env) driver.Value { return driver.Value{Bool: len(e.queue) == 1} }}

// bound draws an invariant, which zero values always keep.
func (s scope) bound(numbers []expr) expr {
	limit := 2 + s.IntN(3)
	other := pick(s.dice, []expr{s.operand(kindInt), s.literal(kindInt)})
	return binary("%s <= %s + "+strconv.Itoa(limit), pick(s.dice, numbers), other, func(a, b driver.Value) driver.Value {
		return driver.Value{Bool: a.Int <= b.Int+limit}
	})
}

// duration draws a timeout's "after". A computed one is often zero or negative.
func (s scope) duration(inDays bool) expr {
	if inDays {
		return constant("30d", driver.Value{Int: 30 * 24 * 60 * 60})
	}
	if numbers := s.numbers(); len(numbers) > 0 && s.chance(50) {
		return unary("time.Duration(%s-1) * time.Second", pick(s.dice, numbers), func(n driver.Value) driver.Value {
			return driver.Value{Int: n.Int - 1}
		})
	}
	seconds := pick(s.dice, []int{1, 2, 2, 90})
	return constant(fmt.Sprintf("%ds", seconds), driver.Value{Int: seconds})
}
