package model

import (
	"cmp"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A Row is one of the spec's transitions, as written.
type Row struct {
	// Number is its place, from 1, among the transitions.
	Number int
	// From is empty if Any is set.
	From []*State
	Any  bool
	// Events is empty if Auto is set. Done is Auto that waits for From to be done.
	Events     []*Event
	Auto, Done bool
	// To is nil if the row leaves no state. It may be a parent or a history state. AlsoTo
	// has the rest of a list of targets, which are in other regions.
	To     *State
	AlsoTo []*State
	// Local means that From is not left.
	Local         bool
	Guards        []Guard
	Set           []Assign
	Ignore, Defer bool
	Doc           string
	Pos           source.Pos
	// Incomplete reports that an error left out one of its keys or names.
	Incomplete bool
}

// Targets returns To and AlsoTo, or nil if the row leaves no state.
func (r *Row) Targets() []*State {
	if r.To == nil {
		return nil
	}
	return append([]*State{r.To}, r.AlsoTo...)
}

// Guarded reports whether the row can be tried and not taken.
func (r *Row) Guarded() bool { return len(r.Guards) > 0 || r.Done }

// A Guard is one condition of a row: that If holds or, if that is nil, that State
// is active or with Not that it is not. Else may be empty.
type Guard struct {
	If    *Expr
	State *State
	Not   bool
	Else  string
	Pos   source.Pos
}

// Text returns the condition as messages show it. That of a state is never Go.
func (g Guard) Text() string {
	switch {
	case g.If != nil:
		return g.If.Text
	case g.Not:
		return "not in " + g.State.Text
	default:
		return "in " + g.State.Text
	}
}

// An Assign gives a data field the value of Expr, or else of the event's Arg.
type Assign struct {
	// Field is one of Machine.Fields.
	Field *Field
	Expr  *Expr
	Arg   *Field
	Pos   source.Pos
}

// A Cell is the resolved table's entry for one leaf and one event. Where several
// leaves are active, each picks a route from its own cell.
type Cell struct {
	State *State
	Event *Event
	// Routes are tried in order. Only the last one can be without guards.
	Routes []*Route
}

// Refusable reports whether guards can refuse the event.
func (c *Cell) Refusable() bool { return c.Routes[len(c.Routes)-1].Row.Guarded() }

// A Route is a row as it applies in one cell. Routes share their slices, so copy
// one before changing it.
type Route struct {
	Row *Row
	// Source is the state through which the row applies: the leaf or an ancestor.
	Source *State
	// To is the InitialLeaf of the row's To, and Within the innermost state that
	// is neither left nor entered. Both are nil if the row leaves no state.
	To, Within *State
	// Exited has the cell's leaf and its ancestors inside Within, innermost first.
	// Whatever else is active inside the last of them is left too.
	Exited []*State
	// Entry is what is entered inside Within.
	Entry
	// Assigns has the row's set, then the arguments that fill entered fields.
	Assigns []Assign
	// Carried lists the fields of the states entered that are to keep the value which
	// they have in a state being left, since nothing else gives them one.
	Carried []Carry
	// Cleared lists the fields of Exited that become zero.
	Cleared []*Field
	// Invariants are those that its row can break, in the order of Machine.Invariants. They read a field
	// that it sets, or are of a state that it enters. That state need not be active afterwards.
	Invariants []*Invariant
}

// A Carry is a field of a state, as that declares it.
type Carry struct {
	State *State
	Field *Field
}

// Owner returns the state among whose rows r is tried: its source, or the root for "any".
func (r *Route) Owner() *State {
	owner := r.Source
	for r.Row.Any && !owner.IsRoot() {
		owner = owner.Parent
	}
	return owner
}

// Conflicts reports whether two routes from states that are active together would
// leave the same state, so that only one can be taken.
func (r *Route) Conflicts(other *Route) bool {
	return r.Within != nil && other.Within != nil && (r.Within.In(other.Within) || other.Within.In(r.Within))
}

// MergeRoutes sorts the routes of several leaves for one event, and keeps one of
// those that have the same row and source. Each leaf's stay in their order, and
// of two that conflict the earlier wins.
func MergeRoutes(routes []*Route) []*Route {
	slices.SortStableFunc(routes, func(a, b *Route) int {
		return cmp.Or(InnerFirst(a.Owner(), b.Owner()), a.Row.Number-b.Row.Number, FileOrder(a.Source, b.Source))
	})
	return slices.CompactFunc(routes, func(a, b *Route) bool { return a.Row == b.Row && a.Source == b.Source })
}

// InnerFirst is FileOrder, except that a state comes after those inside it.
func InnerFirst(a, b *State) int {
	if a.In(b) || b.In(a) {
		return FileOrder(b, a)
	}
	return FileOrder(a, b)
}
