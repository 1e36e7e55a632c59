package model

import "github.com/fsmkit/fsmkit/internal/compiler/source"

// A Row is one of the spec's transitions, as written.
type Row struct {
	// Number is its place, from 1, among the transitions.
	Number int
	// From is empty if Any is set.
	From   []*State
	Any    bool
	Events []*Event
	// To is nil if the row leaves no state. It may be a parent.
	To     *State
	Guards []Guard
	Set    []Assign
	Ignore bool
	Doc    string
	Pos    source.Pos
	// Incomplete reports that an error left out one of its keys or names.
	Incomplete bool
}

// A Guard is one condition of a row. Else may be empty.
type Guard struct {
	If   *Expr
	Else string
}

// An Assign gives a data field the value of Expr, or else of the event's Arg.
type Assign struct {
	// Field is one of Machine.Fields.
	Field *Field
	Expr  *Expr
	Arg   *Field
	Pos   source.Pos
}

// A Cell is the resolved table's entry for one leaf and one event.
type Cell struct {
	State *State
	Event *Event
	// Steps are tried in order. Only the last one can be without guards.
	Steps []*Step
}

// Refusable reports whether guards can refuse the event.
func (c *Cell) Refusable() bool { return len(c.Steps[len(c.Steps)-1].Row.Guards) > 0 }

// A Step is a row as it applies in one cell. Steps share their slices, so copy
// one before changing it.
type Step struct {
	Row *Row
	// Source is the state through which the row applies: the leaf or an ancestor.
	Source *State
	// To is the leaf entered, and Within the innermost state that is neither
	// left nor entered. Both are nil if the row leaves no state.
	To, Within *State
	// Exited is innermost first, and Entered outermost first.
	Exited, Entered []*State
	// Assigns has the row's set, then the arguments that fill entered fields.
	// A field that is carried over from a state being left is not here.
	Assigns []Assign
	// Cleared lists the fields that become zero.
	Cleared []*Field
	// Invariants are those that read an assigned field, in file order.
	Invariants []*Invariant
}
