package fsm

import (
	"fmt"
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
	// Name is the event's name, which tells the clocks of one state apart.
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
	// Name is the name of the timeout's event. An empty one stands for the state's first timeout.
	Name string `json:"name,omitzero"`
	// Fired is set only by [Definition.Due] and [Definition.Reschedule], for a timeout with "at" in a state that
	// a history state can bring back. It is the date for which that timeout has fired, and is kept so that it
	// does not fire again. Such a deadline comes last, has its At in the year 9999, and is never due.
	Fired time.Time `json:"fired,omitzero"`
}

var deadlineObject = codec.Keys([]codec.Field{
	{Name: "state", Optional: true}, {Name: "at"}, {Name: "name", Optional: true}, {Name: "fired", Optional: true},
})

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

// Timeouts tells a scheduler of your own what a move does to the clocks. First stop every
// clock of each state in stopped, where zero stands for the machine itself. Then let each item of
// started replace the clock with the same State and Name. An item whose After and At are both
// zero only stops that clock.
//
// Timeouts sees one move, so it also starts a date that has fired before, if a history state
// brings its state back. [Definition.Reschedule] remembers such dates.
func (d *Definition[M, S, E]) Timeouts(move Move[M, S, E]) (started []Timeout[S, E], stopped []S) {
	var plain fsmimpl.Move
	move.view(&plain)
	clocks, owners := changedClocks(d.plain, &plain)
	for _, clock := range clocks {
		started = append(started, Timeout[S, E]{State: S(clock.State), After: clock.after, At: clock.at, Event: clock.Zero.(E), Name: clock.Event})
	}
	return started, fsmimpl.CastStates[S](owners)
}

type startedClock struct {
	*fsmimpl.Timeout
	after time.Duration
	at    time.Time
}

func changedClocks(d *fsmimpl.Definition, move *fsmimpl.Move) (started []startedClock, stopped []uint16) {
	var goingOn []uint16
	var stopping []*fsmimpl.Timeout
	for timeout := range d.Covering(move.Before) {
		if d.Stops(move, timeout) {
			stopped, stopping = append(stopped, timeout.State), append(stopping, timeout)
		} else {
			goingOn = append(goingOn, timeout.State)
		}
	}
	for timeout := range d.Covering(move.After) {
		if !d.Starts(move, timeout) {
			continue
		}
		after, at := d.Evaluate(move.After, timeout)
		if after != 0 || !at.IsZero() || slices.Contains(stopping, timeout) && slices.Contains(goingOn, timeout.State) {
			started = append(started, startedClock{timeout, after, at})
		}
	}
	return started, slices.Compact(slices.DeleteFunc(stopped, func(owner uint16) bool { return slices.Contains(goingOn, owner) }))
}

// Deadlines starts every clock that covers m's state at now, as for a new
// machine. The result is in firing order: earliest first, innermost on a tie.
func (d *Definition[M, S, E]) Deadlines(m M, now time.Time) []Deadline[S] {
	var clocks fsmimpl.Clocks
	d.plain.Adopt(&clocks, &fsmimpl.Move{After: fsmimpl.Box(&m)}, now)
	return deadlinesOf[S](clocks.Running)
}

// Reschedule returns the deadlines that stand after a move made at now, in
// firing order. It does not change the slice that it is given.
func (d *Definition[M, S, E]) Reschedule(deadlines []Deadline[S], move Move[M, S, E], now time.Time) []Deadline[S] {
	var plain fsmimpl.Move
	var clocks fsmimpl.Clocks
	move.view(&plain)
	restoreClocks(d.plain, &clocks, plain.Before, deadlines, false)
	d.plain.Advance(&clocks, &plain, func() time.Time { return now })
	return deadlinesToKeep[S](&clocks)
}

// Due reports whether one of m's deadlines has come by now, and returns the event of the first.
// Either way, rest has the deadlines to keep. Fire the event, pass rest to
// [Definition.Reschedule], and ask again until ok is false.
//
// A deadline is dropped if an edit to the spec has removed its timeout.
func (d *Definition[M, S, E]) Due(m M, deadlines []Deadline[S], now time.Time) (event E, rest []Deadline[S], ok bool) {
	var clocks fsmimpl.Clocks
	restoreClocks(d.plain, &clocks, fsmimpl.Box(&m), deadlines, false)
	ok = len(clocks.Running) > 0 && !clocks.Running[0].At.After(now)
	if ok {
		event = clocks.Running[0].Timeout.Zero.(E)
		d.plain.Spend(&clocks, fsmimpl.Box(&m))
	}
	return event, deadlinesToKeep[S](&clocks), ok
}

// deadlinesToKeep returns the running clocks, and after them the dates that must not fire again.
func deadlinesToKeep[S State](clocks *fsmimpl.Clocks) []Deadline[S] {
	deadlines := deadlinesOf[S](clocks.Running)
	for _, clock := range clocks.Spent {
		if clock.OutlastsVisit() {
			deadlines = append(deadlines, Deadline[S]{State: S(clock.Timeout.State), At: fsmimpl.LatestDeadline, Name: clock.Timeout.Event, Fired: clock.At})
		}
	}
	return deadlines
}

func deadlinesOf[S State](clocks []fsmimpl.Clock) []Deadline[S] {
	if len(clocks) == 0 {
		return nil
	}
	deadlines := make([]Deadline[S], len(clocks))
	for i, clock := range clocks {
		deadlines[i] = Deadline[S]{State: S(clock.Timeout.State), At: clock.At, Name: clock.Timeout.Event}
	}
	return deadlines
}

// restoreClocks adds those of deadlines that still apply to m.
func restoreClocks[S State](d *fsmimpl.Definition, clocks *fsmimpl.Clocks, m fsmimpl.AnyMachine, deadlines []Deadline[S], spent bool) {
	for _, deadline := range deadlines {
		timeout := d.TimeoutOf(d.Heir(m, uint16(deadline.State)), deadline.Name)
		clock, hasFired := fsmimpl.Clock{Timeout: timeout, At: deadline.At}, spent
		if !deadline.Fired.IsZero() {
			clock.At, hasFired = deadline.Fired, true
		}
		if timeout != nil {
			d.Restore(clocks, m, clock, hasFired)
		}
	}
	clocks.Sort()
}
