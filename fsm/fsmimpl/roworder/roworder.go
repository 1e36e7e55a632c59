// Package roworder says which of a spec's rows apply in a leaf state, in what order they
// are tried, and how far out each one reaches. The compiler and the runtime both ask it,
// so they cannot disagree. It is not for users, and imports only the standard library.
//
// States are numbered from 1, parents first, and zero is the machine itself.
package roworder

import (
	"iter"
	"slices"
)

// A State is what the order needs to know of one state.
type State struct {
	Parent   uint16
	Parallel bool
	// Finishes means that a machine in the state has finished.
	Finishes bool
}

// A Row is what the order needs to know of one of the spec's rows.
type Row struct {
	From []uint16
	Any  bool
	// Events has their numbers. Automatic rows share a number of their own.
	Events []int
	// HasGuards means that a condition other than Done can refuse the row.
	HasGuards, Done bool
}

// A Try is one row, for one of its events, as it applies in one leaf.
type Try struct {
	// Row is an index into the rows, and Event one of that row's Events.
	Row, Event int
	// Source is the state through which the row applies: the leaf or an ancestor.
	Source uint16
}

// An Order holds the states and rows of one spec.
type Order struct {
	states []State
	rows   []Row
	// rowsFrom has each state's rows in file order, and the "any" rows at zero.
	rowsFrom [][]int
}

// New returns the order of rows, which are given as the spec lists them.
func New(states []State, rows []Row) *Order {
	o := &Order{states: states, rows: rows, rowsFrom: make([][]int, len(states))}
	for i, row := range rows {
		if row.Any {
			o.rowsFrom[0] = append(o.rowsFrom[0], i)
		}
		for _, s := range row.From {
			o.rowsFrom[s] = append(o.rowsFrom[s], i)
		}
	}
	return o
}

// Covering yields each row that covers a leaf, with its source: those of the innermost
// state first, and those of "any" last.
func (o *Order) Covering(leaf uint16) iter.Seq2[int, uint16] {
	return func(yield func(int, uint16) bool) {
		// A row from "any" leaves the outermost parallel state, if there is one.
		outermost := leaf
		for s := leaf; s != 0; s = o.states[s].Parent {
			if o.states[s].Parallel {
				outermost = s
			}
			for _, row := range o.rowsFrom[s] {
				if !yield(row, s) {
					return
				}
			}
		}
		if o.states[leaf].Finishes {
			return
		}
		for _, row := range o.rowsFrom[0] {
			if !yield(row, outermost) {
				return
			}
		}
	}
}

// Tries returns what is tried in a leaf, by event and then in order. It leaves out each row
// that an earlier one always takes the place of.
func (o *Order) Tries(leaf uint16) []Try {
	var tries []Try
	latest := map[int]Try{}
	seen := map[int]bool{}
	for row, source := range o.Covering(leaf) {
		// A row that names both a state and its parent applies once.
		if len(o.rows[row].From) > 1 {
			if seen[row] {
				continue
			}
			seen[row] = true
		}
		for _, event := range o.rows[row].Events {
			try := Try{Row: row, Event: event, Source: source}
			if earlier, ok := latest[event]; !ok || !o.hides(earlier, try) {
				tries = append(tries, try)
				latest[event] = try
			}
		}
	}
	slices.SortStableFunc(tries, func(a, b Try) int { return a.Event - b.Event })
	return tries
}

// hides reports whether earlier is taken whenever later could be.
func (o *Order) hides(earlier, later Try) bool {
	first := o.rows[earlier.Row]
	return !first.HasGuards && (!first.Done || o.rows[later.Row].Done && earlier.Source == later.Source)
}

// Within returns the innermost state that a row neither leaves nor enters. As in SCXML's
// external transitions, that is the innermost one which properly contains both ends and is
// not parallel. A local row stays in its source. parents has the parent of each target.
func (o *Order) Within(source uint16, local bool, parents []uint16) uint16 {
	if local {
		return source
	}
	outer := o.states[source].Parent
	isOutside := func(s uint16) bool {
		for s > outer {
			s = o.states[s].Parent
		}
		return s != outer
	}
	for o.states[outer].Parallel || slices.ContainsFunc(parents, isOutside) {
		outer = o.states[outer].Parent
	}
	return outer
}
