package model

import (
	"iter"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
)

// Declarations yields every declaration of a field: struct members, data
// fields and event arguments, retired ones too.
func (m *Machine) Declarations() iter.Seq[*Field] {
	var fields []*Field
	for _, t := range m.Types {
		fields = append(append(fields, t.Fields...), t.Retired...)
	}
	for _, s := range m.RootAndStates() {
		fields = append(append(fields, s.Fields...), s.Retired...)
	}
	for _, e := range m.Events {
		fields = append(append(fields, e.Args...), e.Retired...)
	}
	return slices.Values(fields)
}

// RootAndStates returns the root and the states, each at its Index.
func (m *Machine) RootAndStates() []*State { return append([]*State{m.Root}, m.States...) }

// Exprs yields every expression of the spec, but not its types.
func (m *Machine) Exprs() iter.Seq[*Expr] {
	var exprs []*Expr
	for _, row := range m.Rows {
		for _, guard := range row.Guards {
			if guard.If != nil {
				exprs = append(exprs, guard.If)
			}
		}
		for _, set := range row.Set {
			exprs = append(exprs, set.Expr)
		}
	}
	for _, s := range m.RootAndStates() {
		for _, field := range s.Started {
			exprs = append(exprs, field.Start)
		}
	}
	for _, invariant := range m.Invariants {
		exprs = append(exprs, invariant.Expr)
	}
	for _, t := range m.Timeouts() {
		if t.Expr != nil {
			exprs = append(exprs, t.Expr)
		}
	}
	for _, x := range m.LoadExprs() {
		exprs = append(exprs, x.Expr)
	}
	return slices.Values(exprs)
}

// Timeouts yields every timeout with the state, or the root, that owns it.
func (m *Machine) Timeouts() iter.Seq2[*State, *Timeout] {
	return func(yield func(*State, *Timeout) bool) {
		for _, s := range m.RootAndStates() {
			for _, t := range s.Timeouts {
				if !yield(s, t) {
					return
				}
			}
		}
	}
}

// ReadOfHeld returns the first place where an expression reads the held events. Both are zero if none does.
func (m *Machine) ReadOfHeld() (*Expr, goexpr.Selector) {
	for expr := range m.Exprs() {
		for _, sel := range expr.Reads(goexpr.Data) {
			if m.Deferred != nil && m.Field(sel.Name) == m.Deferred {
				return expr, sel
			}
		}
	}
	return nil, goexpr.Selector{}
}
