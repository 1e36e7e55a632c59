package fsm

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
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
	// Name tells the clocks of one state apart. It is empty for the first, and
	// the name of its event for each of the others.
	Name string `json:",omitzero"`
}

// A Deadline is the moment at which a running clock runs out.
type Deadline[S State] struct {
	// State owns the clock. It is zero for the machine's own timeout.
	State S `json:"state,omitzero"`
	// At is when its event is due.
	At time.Time `json:"at"`
	// Name is as in [Timeout].
	Name string `json:"name,omitzero"`
}

var deadlineObject = codec.Keys([]codec.Field{{Name: "state", Optional: true}, {Name: "at"}, {Name: "name", Optional: true}})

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
	for clock := range d.clocks(move.Before) {
		if d.stops(&move, clock) {
			stopped = append(stopped, clock.State)
		}
	}
	for clock := range d.clocks(move.After) {
		if after := d.starts(&move, clock); after != 0 {
			started = append(started, Timeout[S, E]{State: clock.State, After: after, Event: clock.Event, Name: clock.Name})
		}
	}
	return started, stopped
}

// stops reports whether a move stops a clock that was running before it.
func (d *Definition[M, S, E]) stops(move *Move[M, S, E], clock *fsmimpl.Clock[S, E]) bool {
	return !move.Ignored && (slices.Contains(move.Exited, clock.State) || resets(move, clock) || move.After.IsFinal())
}

// starts returns the duration of a clock that covers the machine after a move, or
// zero if the move does not start it.
func (d *Definition[M, S, E]) starts(move *Move[M, S, E], clock *fsmimpl.Clock[S, E]) time.Duration {
	if move.Ignored || !slices.Contains(move.Entered, clock.State) && !resets(move, clock) {
		return 0
	}
	return d.code.After(move.After, clock.State)
}

func resets[M Machine[S], S State, E Event](move *Move[M, S, E], clock *fsmimpl.Clock[S, E]) bool {
	return len(clock.ResetOn) > 0 && slices.Contains(clock.ResetOn, move.Event.EventName())
}

// Deadlines starts every clock that covers m's state at now, as for a new
// machine. The result is in firing order: earliest first, innermost on a tie.
func (d *Definition[M, S, E]) Deadlines(m M, now time.Time) []Deadline[S] {
	var deadlines []Deadline[S]
	for clock := range d.clocks(m) {
		if after := d.code.After(m, clock.State); after != 0 {
			deadlines = append(deadlines, Deadline[S]{State: clock.State, At: now.Add(after), Name: clock.Name})
		}
	}
	slices.SortFunc(deadlines, firingOrder)
	return deadlines
}

// Reschedule returns the deadlines that stand after a move made at now, in
// firing order. It does not change the slice that it is given.
func (d *Definition[M, S, E]) Reschedule(deadlines []Deadline[S], move Move[M, S, E], now time.Time) []Deadline[S] {
	return d.reschedule(nil, deadlines, &move, func() time.Time { return now })
}

// reschedule appends the deadlines to next. It asks for the time only if a clock starts.
func (d *Definition[M, S, E]) reschedule(next, deadlines []Deadline[S], move *Move[M, S, E], clockNow func() time.Time) []Deadline[S] {
	for _, deadline := range deadlines {
		if clock := d.clock(move.After, deadline); clock != nil && !d.stops(move, clock) {
			next = append(next, deadline)
		}
	}
	now, asked := time.Time{}, false
	for clock := range d.clocks(move.After) {
		if after := d.starts(move, clock); after != 0 {
			if !asked {
				now, asked = clockNow(), true
			}
			next = append(next, Deadline[S]{State: clock.State, At: now.Add(after), Name: clock.Name})
		}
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
	return d.clock(m, rest[0]).Event, rest[1:], true
}

// standing returns those of deadlines that belong to m's state, in firing
// order. It copies the slice only to change it.
func (d *Definition[M, S, E]) standing(m M, deadlines []Deadline[S]) []Deadline[S] {
	obsolete := func(deadline Deadline[S]) bool { return d.clock(m, deadline) == nil }
	if slices.ContainsFunc(deadlines, obsolete) || !slices.IsSortedFunc(deadlines, firingOrder) {
		deadlines = slices.DeleteFunc(slices.Clone(deadlines), obsolete)
		slices.SortFunc(deadlines, firingOrder)
	}
	return deadlines
}

// firingOrder relies on states being numbered after their parents.
func firingOrder[S State](a, b Deadline[S]) int {
	return cmp.Or(a.At.Compare(b.At), cmp.Compare(b.State, a.State), cmp.Compare(a.Name, b.Name))
}

// clocks yields the timeouts that cover m, innermost first.
func (d *Definition[M, S, E]) clocks(m M) iter.Seq[*fsmimpl.Clock[S, E]] {
	return func(yield func(*fsmimpl.Clock[S, E]) bool) {
		if !d.timed || m.State() == 0 || m.IsFinal() {
			return
		}
		for s := m.State(); ; s = d.table.States[s].Parent {
			clocks := d.table.Clocks(s)
			for i := range clocks {
				if !yield(&clocks[i]) {
					return
				}
			}
			if s == 0 {
				return
			}
		}
	}
}

// clock returns the timeout that a deadline is for, or nil if that does not cover m.
func (d *Definition[M, S, E]) clock(m M, deadline Deadline[S]) *fsmimpl.Clock[S, E] {
	for clock := range d.clocks(m) {
		if clock.State == deadline.State && clock.Name == deadline.Name {
			return clock
		}
	}
	return nil
}
