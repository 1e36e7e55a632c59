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
	// At is when it runs out, in place of After, for a timeout with "at".
	At time.Time `json:",omitzero"`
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
// both, so stop first. A duration of zero, or the zero time, starts no clock.
//
// An owner of several clocks is listed only if they all stop. Otherwise each one that
// stops is in started and replaces the one of its State and Name, with nothing if its
// After and At are zero.
//
// To keep deadlines rather than clocks, see [Definition.Reschedule].
func (d *Definition[M, S, E]) Timeouts(move Move[M, S, E]) (started []Timeout[S, E], stopped []S) {
	var goingOn []S
	var stopping []*fsmimpl.Clock[S, E]
	for clock := range d.clocks(move.Before) {
		if d.stops(&move, clock) {
			stopped, stopping = append(stopped, clock.State), append(stopping, clock)
		} else {
			goingOn = append(goingOn, clock.State)
		}
	}
	for clock := range d.clocks(move.After) {
		if !d.starts(&move, clock) {
			continue
		}
		after, at := d.evaluate(move.After, clock)
		if after != 0 || !at.IsZero() || slices.Contains(stopping, clock) && slices.Contains(goingOn, clock.State) {
			started = append(started, Timeout[S, E]{State: clock.State, After: after, At: at, Event: clock.Event, Name: clock.Name})
		}
	}
	return started, slices.Compact(slices.DeleteFunc(stopped, func(owner S) bool { return slices.Contains(goingOn, owner) }))
}

// stops reports whether a move stops a clock that was running before it.
func (d *Definition[M, S, E]) stops(move *Move[M, S, E], clock *fsmimpl.Clock[S, E]) bool {
	return !move.Ignored && (slices.Contains(move.Exited, clock.State) || move.After.IsFinal() || d.resets(move, clock))
}

// starts reports whether a move starts a clock that covers the machine after it.
func (d *Definition[M, S, E]) starts(move *Move[M, S, E], clock *fsmimpl.Clock[S, E]) bool {
	return !move.Ignored && (slices.Contains(move.Entered, clock.State) || d.resets(move, clock))
}

// resets reports whether a move restarts a clock whose state it does not leave.
func (d *Definition[M, S, E]) resets(move *Move[M, S, E], clock *fsmimpl.Clock[S, E]) bool {
	if clock.At {
		_, before := d.evaluate(move.Before, clock)
		_, after := d.evaluate(move.After, clock)
		return !before.Equal(after)
	}
	if len(clock.ResetOn) == 0 {
		return false
	}
	for i := range move.Steps {
		if step := &move.Steps[i]; !step.Ignored && !step.Automatic && slices.Contains(clock.ResetOn, step.Event.EventName()) {
			return true
		}
	}
	return slices.Contains(clock.ResetOn, move.Event.EventName())
}

// evaluate returns the duration or the instant of a clock that covers m. Both are zero if it is off.
func (d *Definition[M, S, E]) evaluate(m M, clock *fsmimpl.Clock[S, E]) (after time.Duration, at time.Time) {
	if clock.At || clock.Name != "" {
		return d.timeouts.Timeout(m, clock.State, clock.Event.EventName())
	}
	return d.code.After(m, clock.State), at
}

// Deadlines starts every clock that covers m's state at now, as for a new
// machine. The result is in firing order: earliest first, innermost on a tie.
func (d *Definition[M, S, E]) Deadlines(m M, now time.Time) []Deadline[S] {
	var deadlines []Deadline[S]
	for clock := range d.clocks(m) {
		deadlines = d.start(deadlines, m, clock, func() time.Time { return now })
	}
	slices.SortFunc(deadlines, d.firingOrder)
	return deadlines
}

// start appends the deadline of a clock that starts now, unless it is off.
func (d *Definition[M, S, E]) start(deadlines []Deadline[S], m M, clock *fsmimpl.Clock[S, E], now func() time.Time) []Deadline[S] {
	after, at := d.evaluate(m, clock)
	if after != 0 {
		at = now().Add(after)
	} else if at.IsZero() {
		return deadlines
	}
	return append(deadlines, Deadline[S]{State: clock.State, At: at, Name: clock.Name})
}

// Reschedule returns the deadlines that stand after a move made at now, in
// firing order. It does not change the slice that it is given.
func (d *Definition[M, S, E]) Reschedule(deadlines []Deadline[S], move Move[M, S, E], now time.Time) []Deadline[S] {
	return d.reschedule(nil, deadlines, &move, func() time.Time { return now })
}

// reschedule appends the deadlines to next. It asks for the time only if a clock starts.
func (d *Definition[M, S, E]) reschedule(next, deadlines []Deadline[S], move *Move[M, S, E], clockNow func() time.Time) []Deadline[S] {
	for _, deadline := range d.followSplits(move.Before, deadlines) {
		if clock := d.clock(move.After, deadline); clock != nil && !d.stops(move, clock) {
			next = append(next, deadline)
		}
	}
	var first time.Time
	now := func() time.Time {
		if first.IsZero() {
			first = clockNow()
		}
		return first
	}
	for clock := range d.clocks(move.After) {
		if d.starts(move, clock) {
			next = d.start(next, move.After, clock, now)
		}
	}
	slices.SortFunc(next, d.firingOrder)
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
	deadlines = d.followSplits(m, deadlines)
	obsolete := func(deadline Deadline[S]) bool { return d.clock(m, deadline) == nil }
	if slices.ContainsFunc(deadlines, obsolete) || !slices.IsSortedFunc(deadlines, d.firingOrder) {
		deadlines = slices.DeleteFunc(slices.Clone(deadlines), obsolete)
		slices.SortFunc(deadlines, d.firingOrder)
	}
	return deadlines
}

// followSplits gives a deadline that was stored under the name of a split state to the state
// that has taken m. Its name alone was parsed, without the conditions. It copies the slice
// only to change it.
func (d *Definition[M, S, E]) followSplits(m M, deadlines []Deadline[S]) []Deadline[S] {
	if d.table.Changed == nil {
		return deadlines
	}
	for i, deadline := range deadlines {
		for _, other := range d.table.Coheirs(deadline.State) {
			if m.In(other) && !m.In(deadline.State) {
				deadlines = slices.Clone(deadlines)
				deadlines[i].State = other
				break
			}
		}
	}
	return deadlines
}

// firingOrder breaks a tie by the state that is last in the spec, and so is the innermost,
// and then by the order of that state's timeouts.
func (d *Definition[M, S, E]) firingOrder(a, b Deadline[S]) int {
	if order := cmp.Or(a.At.Compare(b.At), cmp.Compare(b.State, a.State)); order != 0 {
		return order
	}
	return d.placeInList(a) - d.placeInList(b)
}

// placeInList returns which of its state's timeouts a deadline is for, or -1. The name
// may be a former one of its event.
func (d *Definition[M, S, E]) placeInList(deadline Deadline[S]) int {
	clocks := d.table.Clocks(deadline.State)
	if deadline.Name == "" {
		return min(len(clocks)-1, 0)
	}
	event, known := d.table.Event(deadline.Name)
	return slices.IndexFunc(clocks, func(clock fsmimpl.Clock[S, E]) bool { return known && clock.Name == event.Name })
}

// clocks yields the timeouts that cover m, innermost first.
func (d *Definition[M, S, E]) clocks(m M) iter.Seq[*fsmimpl.Clock[S, E]] {
	return func(yield func(*fsmimpl.Clock[S, E]) bool) {
		if !d.timed || m.State() == 0 || m.IsFinal() {
			return
		}
		var room [usuallyActive]S
		for _, s := range slices.Backward(d.appendActive(room[:1], m)) {
			clocks := d.table.Clocks(s)
			for i := range clocks {
				if !yield(&clocks[i]) {
					return
				}
			}
		}
	}
}

// clock returns the timeout that a deadline is for, or nil if that does not cover m.
func (d *Definition[M, S, E]) clock(m M, deadline Deadline[S]) *fsmimpl.Clock[S, E] {
	if m.State() == 0 || m.IsFinal() || deadline.State != 0 && !m.In(deadline.State) {
		return nil
	}
	if i := d.placeInList(deadline); i >= 0 {
		return &d.table.Clocks(deadline.State)[i]
	}
	return nil
}
