package model

import (
	"iter"
	"slices"
)

// A Start is a field that gets the value of its start expression when a state is entered.
type Start struct {
	State *State
	// Field is as State declares it.
	Field *Field
	// When has what the history states must have remembered for State to be entered by default.
	When []Recorded
}

// Recorded is the condition that a bookmark has a state, which for
// nil means that there is no bookmark.
type Recorded struct{ History, State *State }

// Starts yields the fields that an entry starts unless something else gives them a value.
// Each comes after those that its expression reads.
func (e Entry) Starts() iter.Seq[Start] {
	return func(yield func(Start) bool) { e.starts(nil, yield) }
}

func (e Entry) starts(when []Recorded, yield func(Start) bool) bool {
	for _, s := range e.Entered {
		for _, field := range s.Started {
			if !yield(Start{s, field, when}) {
				return false
			}
		}
	}
	for _, history := range e.Resumed {
		if !history.Parent.hasStartsInside() {
			continue
		}
		with := func(recorded *State) []Recorded { return append(slices.Clip(when), Recorded{history, recorded}) }
		if !history.Default().starts(with(nil), yield) {
			return false
		}
		// A shallow history state enters by default all that is inside the children that it brings back.
		for _, child := range history.Parent.Children {
			recorded := child
			if history.Parent.Parallel {
				recorded = history.Parent
			}
			if history.History == Shallow && !Enter(child).starts(with(recorded), yield) {
				return false
			}
		}
	}
	return true
}

func (s *State) hasStartsInside() bool {
	for inner := range s.Subtree() {
		if inner != s && len(inner.Started) > 0 {
			return true
		}
	}
	return false
}

// FirstStarts returns the fields that a new machine starts, each after those that it reads.
func (m *Machine) FirstStarts() []Start {
	entered := append([]*State{m.Root}, Enter(m.Root).WithoutRecords()...)
	return slices.Collect(Entry{Entered: entered}.Starts())
}

// Starts is that of the route's Entry, without the fields that it assigns.
func (r *Route) Starts() iter.Seq[Start] {
	return func(yield func(Start) bool) {
		for start := range r.Entry.Starts() {
			if !r.Sets(start.Field) && !yield(start) {
				return
			}
		}
	}
}

// Sets reports whether r assigns a data field, of which any declaration will do.
func (r *Route) Sets(field *Field) bool {
	return slices.ContainsFunc(r.Assigns, func(assign Assign) bool { return assign.Field.Text == field.Text })
}
