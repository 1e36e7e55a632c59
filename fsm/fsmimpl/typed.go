package fsmimpl

import "sync"

// Typed is a [Table] with typed states, for the packages that do not yet work on a [Definition].
type Typed[S ~uint16, E any] struct {
	*Table
	States []TypedState[S]
	clocks [][]TypedClock[S, E]
}

// A TypedState is a [State] with a typed parent.
type TypedState[S ~uint16] struct {
	State
	Parent, Initial S
}

// A TypedClock is a [Timeout] with a typed state and event.
type TypedClock[S ~uint16, E any] struct {
	State S
	Name  string
	Event E
	At    bool
}

var typedTables sync.Map

// TypedTable returns the typed form of t.
func TypedTable[S ~uint16, E any](t *Table) *Typed[S, E] {
	if known, ok := typedTables.Load(t); ok {
		return known.(*Typed[S, E])
	}
	typed := &Typed[S, E]{Table: t}
	for s, state := range t.States {
		var clocks []TypedClock[S, E]
		for _, timeout := range state.Timeouts {
			clocks = append(clocks, TypedClock[S, E]{S(s), timeout.Event, timeout.Zero.(E), timeout.At})
			clocks[0].Name = ""
		}
		typed.States, typed.clocks = append(typed.States, TypedState[S]{state, S(state.Parent), S(state.Initial)}), append(typed.clocks, clocks)
	}
	known, _ := typedTables.LoadOrStore(t, typed)
	return known.(*Typed[S, E])
}

// Clocks returns the timeouts of s.
func (t *Typed[S, E]) Clocks(s S) []TypedClock[S, E] { return t.clocks[s] }

// AllStates is [Table.AllStates].
func (t *Typed[S, E]) AllStates() []S { return CastStates[S](t.Table.AllStates()) }

// In is [Table.In].
func (t *Typed[S, E]) In(leaf, s S) bool { return t.Table.In(uint16(leaf), uint16(s)) }

// IsLeaf is [Table.IsLeaf].
func (t *Typed[S, E]) IsLeaf(s S) bool { return t.Table.IsLeaf(uint16(s)) }

// ParseState is [Table.ParseState].
func (t *Typed[S, E]) ParseState(name string) (S, error) {
	s, err := t.Table.ParseState(name)
	return S(s), err
}
