package property_test

import (
	"slices"

	"github.com/fsmkit/fsmkit/property_test/testdata/driver"
)

// A machine is a random spec as it is written: a tree and a list of rows.
// Nothing in it is resolved.
type machine struct {
	name
	number int
	// root holds the machine's own fields, timeout and states. It has no name.
	root       *state
	events     []*event
	rows       []*row
	invariants []invariant
	views      bool
}

type state struct {
	name
	parent   *state
	children []*state
	initial  *state
	final    bool
	fields   []field
	timeout  *timeout
}

type timeout struct {
	after   expr // its value is in seconds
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
}

type row struct {
	from   []*state // none for any
	events []*event
	guards []guard
	to     *state
	set    []assignment
	ignore bool
}

type guard struct {
	expr
	reason string
}

type assignment struct {
	field field
	value expr
}

type invariant struct {
	name string
	expr
}

// A kind is a field's Go type.
type kind string

const (
	kindInt    kind = "int"
	kindString kind = "string"
	kindBool   kind = "bool"
	kindList   kind = "[]int"
)

// An expr is Go source, paired with a function that computes the same.
type expr struct {
	text       string
	eval       func(*env) driver.Value
	readsEvent bool
}

// An env is what expressions read, and what they leave behind.
type env struct {
	data, args driver.Fields
	noted      []int
}

// lineage returns s and its ancestors, innermost first, ending with the root.
func (s *state) lineage() (states []*state) {
	for ; s != nil; s = s.parent {
		states = append(states, s)
	}
	return states
}

// descendants returns the states below s in the order of the spec.
func (s *state) descendants() (states []*state) {
	for _, child := range s.children {
		states = append(append(states, child), child.descendants()...)
	}
	return states
}

func (s *state) leaves() []*state {
	return filter(append(s.descendants(), s), func(s *state) bool { return len(s.children) == 0 })
}

func (s *state) firstLeaf() *state {
	for s.initial != nil {
		s = s.initial
	}
	return s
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

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func mapped[T, U any](items []T, f func(T) U) (results []U) {
	for _, item := range items {
		results = append(results, f(item))
	}
	return results
}
