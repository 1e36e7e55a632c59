// Package driver is compiled together with a batch of generated machines. It
// plays scripts on them and reports what it sees, knowing nothing of their
// specs. It imports fsm and the standard library.
package driver

import (
	"cmp"
	"fmt"
	"strconv"
	"time"
)

// A Value is an int, a string, a bool or a list; the other members are zero. An enum and
// a state are their names, a time is as for [Instant], and a struct has Int and Text.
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
	case v.Text != "" && v.Int != 0:
		return fmt.Sprintf("{%d %q}", v.Int, v.Text)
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

// A Script makes one machine and makes calls on it, one a second.
type Script struct {
	Machine string
	// State is the Go name of the state to restore, or empty for a new machine.
	State   string
	Version uint64
	// Data has the Go name of a state for each region.
	Data  Fields
	Calls []Call
}

// A Call is an event's Go name and its arguments, unless one of its flags is set.
type Call struct {
	Event string
	Args  Fields
	// Timeout fires the first deadline that is due.
	Timeout bool
	// Reload goes on with the machine that is read back from its JSON.
	Reload bool
}

// The kinds of Verdict.
const (
	Accepted  = "accepted"
	Illegal   = "illegal"
	Guard     = "guard"
	Invariant = "invariant"
	Unsettled = "too many steps"
	Panicked  = "panicked"
)

// A Verdict is how a call ended. All but Kind come from its fsm.Rejection.
type Verdict struct {
	Kind                          string
	Machine, State, Event, Reason string
	Allowed                       []string
}

// A Snapshot is what a machine's accessors return, without its histories and held events.
type Snapshot struct {
	State  string
	Final  bool
	Active []string
	// In is sorted, and Data leaves out zero values.
	In   []string
	Data Fields
}

// An Action is an fsm.Action.
type Action struct {
	Event   string
	Enabled bool
	Reason  string
}

// A Clock is a timeout that starts, or a deadline. The machine's own has no Owner.
type Clock struct {
	Owner, Name string
	// Time is a duration, or for an instant the time since the start of the script.
	Time  time.Duration
	At    bool
	Event string
}

// ByOwner orders clocks by owner and name.
func ByOwner(a, b Clock) int {
	return cmp.Or(cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Name, b.Name))
}

// An Effect is what an fsm.Move tells of a move, or of one of its steps.
type Effect struct {
	Row                          int
	Rows                         []int
	Ignored, Deferred, Automatic bool
	Exited, Entered              []string
}

// A Step is one of a move's several.
type Step struct {
	Event string
	Effect
	After Snapshot
}

// An Observation is all that can be seen after a machine was made, or after
// one call.
type Observation struct {
	Verdict Verdict
	// Noted lists the calls of Note during Fire, as [Notes] returns them.
	Noted []int

	Effect
	Steps []Step
	// Started and Stopped are sorted by owner.
	Started []Clock
	Stopped []string

	Machine   Snapshot
	Version   uint64
	Deadlines []Clock
	Available []Action
	// ViewMoves gives the type of the next view for each move of the leaf's view, or ""
	// for a move that has none.
	ViewMoves map[string]string
	// Saved is the machine's JSON, as an [Object] prints it.
	Saved    string
	Reloaded Snapshot

	// Faults says where two ways of doing one thing disagreed.
	Faults []string
}
