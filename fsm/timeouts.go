package fsm

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/internal/codec"
)

// A Timeout is a clock that a move starts.
type Timeout[S State, E Event] struct {
	// State owns the clock. It is zero for the machine's own timeout.
	State S
	// After is how long the clock runs. If negative, it is due already.
	After time.Duration
	// Event is what to fire when it runs out.
	Event E
}

// A Deadline is the moment at which a running clock runs out.
type Deadline[S State] struct {
	// State owns the clock. It is zero for the machine's own timeout.
	State S `json:"state,omitzero"`
	// At is when its event is due.
	At time.Time `json:"at"`
}

var deadlineObject = codec.Keys([]codec.Field{{Name: "state", Optional: true}, {Name: "at"}})

// UnmarshalJSON refuses an unknown key and a missing "at", which would stand
// for a deadline that is long past, and then leaves d as it was.
func (d *Deadline[S]) UnmarshalJSON(src []byte) error {
	var decoded Deadline[S]
	if err := deadlineObject.Decode(src, reflect.ValueOf(&decoded).Elem()); err != nil {
		return fmt.Errorf("decoding a deadline: %w", err)
	}
	*d = decoded
	return nil
}

// Timeouts returns the clocks that a move starts, and the owners of those that
// it stops, with zero for the machine itself. A clock that restarts is in
// both, so stop first. A duration of zero starts no clock.
//
// To keep deadlines rather than clocks, see [Definition.Reschedule].
func (d *Definition[M, S, E]) Timeouts(move Move[M, S, E]) (started []Timeout[S, E], stopped []S) {
	if !d.timed || move.Ignored || move.After.State() == 0 {
		return nil, nil
	}
	resets := func(s S) bool { return slices.Contains(d.table.States[s].ResetOn, move.Event.EventName()) }
	for s := range d.clocks(move.Before.State()) {
		if slices.Contains(move.Exited, s) || resets(s) || move.After.IsFinal() {
			stopped = append(stopped, s)
		}
	}
	for s := range d.clocks(move.After.State()) {
		if !slices.Contains(move.Entered, s) && !resets(s) {
			continue
		}
		if after := d.code.After(move.After, s); after != 0 {
			started = append(started, Timeout[S, E]{State: s, After: after, Event: d.timeoutEvent(s)})
		}
	}
	return started, stopped
}

// Deadlines starts every clock that covers m's state at now, as for a new
// machine. The result is in firing order: earliest first, innermost on a tie.
func (d *Definition[M, S, E]) Deadlines(m M, now time.Time) []Deadline[S] {
	var deadlines []Deadline[S]
	for s := range d.clocks(m.State()) {
		if after := d.code.After(m, s); after != 0 {
			deadlines = append(deadlines, Deadline[S]{State: s, At: now.Add(after)})
		}
	}
	slices.SortFunc(deadlines, firingOrder)
	return deadlines
}

// Reschedule returns the deadlines that stand after a move made at now, in
// firing order. It does not change the slice that it is given.
func (d *Definition[M, S, E]) Reschedule(deadlines []Deadline[S], move Move[M, S, E], now time.Time) []Deadline[S] {
	started, stopped := d.Timeouts(move)
	return d.reschedule(deadlines, move.After, started, stopped, now)
}

func (d *Definition[M, S, E]) reschedule(deadlines []Deadline[S], m M, started []Timeout[S, E], stopped []S, now time.Time) []Deadline[S] {
	var next []Deadline[S]
	for _, deadline := range deadlines {
		if !slices.Contains(stopped, deadline.State) && d.runs(m, deadline.State) {
			next = append(next, deadline)
		}
	}
	for _, timeout := range started {
		next = append(next, Deadline[S]{State: timeout.State, At: now.Add(timeout.After)})
	}
	slices.SortFunc(next, firingOrder)
	return next
}

// Due returns the event of the first of m's deadlines that has come by now,
// and in rest, whether or not one has, those that still stand. Fire the event,
// pass rest to [Definition.Reschedule], and ask again until ok is false.
//
// A deadline is dropped if an edit to the spec has removed its timeout.
func (d *Definition[M, S, E]) Due(m M, deadlines []Deadline[S], now time.Time) (event E, rest []Deadline[S], ok bool) {
	rest = d.standing(m, deadlines)
	if len(rest) == 0 || rest[0].At.After(now) {
		return event, rest, false
	}
	return d.timeoutEvent(rest[0].State), rest[1:], true
}

// standing returns those of deadlines that belong to m's state, in firing
// order. It copies the slice only to change it.
func (d *Definition[M, S, E]) standing(m M, deadlines []Deadline[S]) []Deadline[S] {
	obsolete := func(deadline Deadline[S]) bool { return !d.runs(m, deadline.State) }
	if slices.ContainsFunc(deadlines, obsolete) || !slices.IsSortedFunc(deadlines, firingOrder) {
		deadlines = slices.DeleteFunc(slices.Clone(deadlines), obsolete)
		slices.SortFunc(deadlines, firingOrder)
	}
	return deadlines
}

// firingOrder relies on states being numbered after their parents.
func firingOrder[S State](a, b Deadline[S]) int {
	return cmp.Or(a.At.Compare(b.At), cmp.Compare(b.State, a.State))
}

// clocks yields the owners of the timeouts that cover leaf, innermost first.
func (d *Definition[M, S, E]) clocks(leaf S) func(yield func(S) bool) {
	return func(yield func(S) bool) {
		if leaf == 0 || leaf.IsFinal() {
			return
		}
		for s := leaf; ; s = d.table.States[s].Parent {
			if d.table.States[s].Timeout != "" && !yield(s) || s == 0 {
				return
			}
		}
	}
}

func (d *Definition[M, S, E]) runs(m M, owner S) bool {
	for s := range d.clocks(m.State()) {
		if s == owner {
			return true
		}
	}
	return false
}

func (d *Definition[M, S, E]) timeoutEvent(owner S) E {
	event, _ := d.table.Event(d.table.States[owner].Timeout)
	return event.Zero
}
