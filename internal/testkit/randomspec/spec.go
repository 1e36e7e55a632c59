package randomspec

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/testkit/driver"
)

// A Machine is a random spec as it is written: a tree and a list of rows.
// Nothing in it is resolved.
type Machine struct {
	name
	// Number is the one that was given to Draw.
	Number int
	keys   Keys
	// integer is the Go type of the numbers, if that is not int.
	integer string
	// root holds the machine's own fields, timeouts and states. It has no name.
	root       *state
	events     []*event
	rows       []*row
	invariants []invariant
	claims     []claim
	views      bool
	// renamed lists the names that have a "was", whatever they are names of.
	renamed []string
}

type state struct {
	name
	order     int // its place in the file
	parent    *state
	children  []*state
	histories []*state
	initial   *state
	final     bool
	parallel  bool
	history   string // shallow or deep, in one of a parent's histories
	fields    []field
	timeouts  []*timeout
}

const (
	shallow = "shallow"
	deep    = "deep"
)

type timeout struct {
	owner   *state
	time    expr // in seconds: from entry, or with at from the start of a script
	at      bool
	event   *event
	resetOn []*event
}

type event struct {
	name
	args []field
}

type field struct {
	name
	kind                kind
	optional, transient bool
	start               *expr
}

type row struct {
	from   []*state // none for any
	events []*event // none for an automatic row
	guards []guard
	to     []*state
	set    []assignment

	ignore, defers, local, done bool
}

type guard struct {
	expr
	reason string
	// key is "in" or "not_in" for a condition on state. It is empty for one in Go, whose
	// state is the region that it reads, if any.
	key   string
	state *state
}

type assignment struct {
	field field
	value expr
}

type invariant struct {
	name string
	expr
	state *state // nil for one of the machine's own
}

// A claim is {from: a, never: b}, {to: a, only_through: b} or {never_together: [a, b]}.
type claim struct {
	key  string
	a, b *state
}

const (
	never         = "never"
	onlyThrough   = "only_through"
	neverTogether = "never_together"
)

// A kind is a field's Go type.
type kind string

const (
	kindInt    kind = "int"
	kindString kind = "string"
	kindBool   kind = "bool"
	kindList   kind = "[]int"
	kindTime   kind = "time.Time"
	// These two are declared under "types". A Label has a count and a Size.
	kindEnum   kind = "Size"
	kindStruct kind = "Label"
)

// An expr is Go source, paired with a function that computes the same.
type expr struct {
	text       string
	eval       func(*env) driver.Value
	readsEvent bool
}

// An env is what expressions read, and where they leave notes.
type env struct {
	value
	args  driver.Fields
	noted *[]int
}

func fieldsOf(states []*state) (fields []field) {
	for _, s := range states {
		fields = append(fields, s.fields...)
	}
	return fields
}

// hasField reports whether one of fields has the name of f.
func hasField(fields []field, f field) bool {
	return slices.ContainsFunc(fields, func(other field) bool { return other.name == f.name })
}

func (r *row) sets(f field) bool {
	return slices.ContainsFunc(r.set, func(a assignment) bool { return a.field.name == f.name })
}

func (r *row) automatic() bool { return len(r.events) == 0 }

// triggers returns the row's events, with nil for the lack of one.
func (r *row) triggers() []*event {
	if r.automatic() {
		return []*event{nil}
	}
	return r.events
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func mapped[T, U any](items []T, f func(T) U) (results []U) {
	for _, item := range items {
		results = append(results, f(item))
	}
	return results
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func overlap[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(item T) bool { return slices.Contains(b, item) })
}
