// Package driver is compiled together with a batch of generated machines. It
// plays scripts on them and reports what it sees, knowing nothing of their
// specs. It imports fsm and the standard library.
package driver

import (
	"fmt"
	"strconv"
	"time"
)

// A Value is an int, a string, a bool or a list; the other members are zero.
type Value struct {
	Int  int
	Text string
	Bool bool
	List []int
}

// IsZero reports whether v is its type's zero value, or an empty list.
func (v Value) IsZero() bool {
	return v.Int == 0 && v.Text == "" && !v.Bool && len(v.List) == 0
}

// String prints the member that is in use. Every zero value is "0".
func (v Value) String() string {
	switch {
	case v.Text != "":
		return strconv.Quote(v.Text)
	case v.Bool:
		return "true"
	case len(v.List) > 0:
		return fmt.Sprint(v.List)
	default:
		return strconv.Itoa(v.Int)
	}
}

// Fields holds values by their Go names.
type Fields map[string]Value

// A Script makes one machine and fires events at it, one a second.
type Script struct {
	Machine string
	// State is the Go name of the state to restore, or empty for a new machine.
	State   string
	Version uint64
	Data    Fields
	Events  []Event
}

// An Event is an event's Go name and its arguments.
type Event struct {
	Name string
	Args Fields
}

// The kinds of Verdict.
const (
	Accepted  = "accepted"
	Illegal   = "illegal"
	Guard     = "guard"
	Invariant = "invariant"
	Panicked  = "panicked"
)

// A Verdict is how a call ended. All but Kind come from its fsm.Rejection.
type Verdict struct {
	Kind                          string
	Machine, State, Event, Reason string
	Allowed                       []string
}

// A Snapshot is what a machine's accessors return.
type Snapshot struct {
	State   string
	Version uint64
	Final   bool
	// In is sorted, and Data leaves out zero values.
	In   []string
	Data Fields
}

// Saved is a machine's JSON, with each field's value as fmt prints it.
type Saved struct {
	State   string
	Version uint64
	Data    map[string]string
}

// A View lists the methods of a leaf's view.
type View struct {
	Getters Fields
	// Moves gives the type of the next view, or "" for a move that has none.
	Moves map[string]string
}

// An Action is an fsm.Action.
type Action struct {
	Event   string
	Enabled bool
	Reason  string
}

// A Clock is a timeout that starts, or a deadline. The machine's own has no Owner.
type Clock struct {
	Owner string
	Time  time.Duration
	Event string
}

// An Observation is all that can be seen after a machine was made, or after
// one event.
type Observation struct {
	Verdict Verdict
	// Noted lists the calls of Note during Fire.
	Noted []int

	Row             int
	Ignored         bool
	Exited, Entered []string
	// Started and Stopped are sorted by owner.
	Started []Clock
	Stopped []string

	Machine   Snapshot
	Deadlines []Clock
	Available []Action
	View      View
	Saved     Saved
	Reloaded  Snapshot

	// Faults says where two ways of doing one thing disagreed.
	Faults []string
}
