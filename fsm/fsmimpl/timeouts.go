package fsmimpl

import (
	"iter"
	"slices"
	"time"
)

// A Timeout describes one of a state's timeouts, which its event tells from the others.
type Timeout struct {
	Event   string
	ResetOn []string
	// At means that it is due at an instant, and not after a duration.
	At bool
	// When is that instant or duration as the spec has it, for pictures.
	When string

	// Prepare sets the rest. State is the owner, and Zero the event to fire.
	State uint16
	Zero  AnyEvent
	// place is its index in the state's list.
	place int
	// resumable means that a history can bring its state back.
	resumable bool
}

func (t *Table) linkTimeouts() {
	events := map[string]AnyEvent{}
	for _, event := range t.Events {
		events[event.Name] = event.Zero
	}
	for s, state := range t.States {
		for i := range state.Timeouts {
			timeout := &state.Timeouts[i]
			timeout.State, timeout.Zero, timeout.place = uint16(s), events[timeout.Event], i
			timeout.resumable = slices.ContainsFunc(t.Histories, func(h History) bool { return t.In(state.Parent, h.Parent) })
		}
	}
}

// TimeoutOf returns the timeout of s whose event has that name or former name, or nil. The
// first two versions of the stored formats have no name for a state's first timeout.
func (t *Table) TimeoutOf(s uint16, event string) *Timeout {
	if int(s) >= len(t.States) {
		return nil
	}
	known, _ := t.Event(event)
	for i, timeout := range t.States[s].Timeouts {
		if event == "" || known != nil && timeout.Event == known.Name {
			return &t.States[s].Timeouts[i]
		}
	}
	return nil
}

// Covering yields the timeouts that cover m, innermost first.
func (d *Definition) Covering(m AnyMachine) iter.Seq[*Timeout] {
	return func(yield func(*Timeout) bool) {
		if !d.Timed || d.State(m) == 0 || m.IsFinal() {
			return
		}
		var room [UsuallyActive]uint16
		for _, s := range slices.Backward(d.AppendStates(room[:1], m)) {
			for i := range d.States[s].Timeouts {
				if !yield(&d.States[s].Timeouts[i]) {
					return
				}
			}
		}
	}
}

// Covers reports whether a timeout is one of those that cover m.
func (d *Definition) Covers(timeout *Timeout, m AnyMachine) bool {
	return d.State(m) != 0 && !m.IsFinal() && d.IsIn(m, timeout.State)
}

// Deadlines are kept within what JSON can hold, and apart from the zero time.
var (
	earliestDeadline = time.Time{}.Add(time.Microsecond)
	LatestDeadline   = time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)
)

// Evaluate returns the duration or the instant of a timeout that covers m. Both are zero if it is off.
func (d *Definition) Evaluate(m AnyMachine, timeout *Timeout) (after time.Duration, at time.Time) {
	after, at = d.Timeout(m, timeout)
	switch {
	case at.IsZero():
	case at.Before(earliestDeadline):
		at = earliestDeadline
	case at.After(LatestDeadline):
		at = LatestDeadline
	}
	return after, at
}

// Stops reports whether a move stops a clock that was running before it.
func (d *Definition) Stops(move *Move, timeout *Timeout) bool {
	return !move.Ignored && (slices.Contains(move.Exited, timeout.State) || move.After.IsFinal() || d.resets(move, timeout))
}

// Starts reports whether a move starts a timeout that covers the machine after it.
func (d *Definition) Starts(move *Move, timeout *Timeout) bool {
	return !move.Ignored && (slices.Contains(move.Entered, timeout.State) || d.resets(move, timeout))
}

// resets reports whether a move restarts a clock whose state it does not leave.
func (d *Definition) resets(move *Move, timeout *Timeout) bool {
	if timeout.At && move.Before != nil {
		_, before := d.Evaluate(move.Before, timeout)
		_, after := d.Evaluate(move.After, timeout)
		return !before.Equal(after)
	}
	if len(timeout.ResetOn) == 0 {
		return false
	}
	for i := range move.Steps {
		if step := &move.Steps[i]; !step.Ignored && !step.Automatic && slices.Contains(timeout.ResetOn, step.Event.EventName()) {
			return true
		}
	}
	return move.Event != nil && slices.Contains(timeout.ResetOn, move.Event.EventName())
}

// resumed reports whether a history led a move into s.
func (t *Table) resumed(move *Move, s uint16) bool {
	for i := range slices.Backward(move.Steps) {
		if slices.Contains(move.Steps[i].Entered, s) {
			return t.resumed(&move.Steps[i], s)
		}
	}
	for _, parent := range t.tree[s].up[1:] {
		if t.someRow(move, parent, t.resumes) {
			return true
		}
		startsFromHistory := t.States[parent].InitialHistory != "" && slices.Contains(move.Entered, parent)
		if startsFromHistory && !t.someRow(move, parent, t.leadsInside) {
			return true
		}
	}
	return false
}

// someRow reports whether one of the rows that a move took passes a test about parent.
func (t *Table) someRow(move *Move, parent uint16, test func(*Transition, uint16) bool) bool {
	passes := func(row int) bool { return row > 0 && test(&t.Transitions[row-1], parent) }
	return passes(move.Row) || slices.ContainsFunc(move.Rows, passes)
}

// leadsInside reports whether one of a row's targets is inside parent, whose initial is then not used.
func (t *Table) leadsInside(row *Transition, parent uint16) bool {
	isInside := func(target uint16) bool { return t.In(t.States[target].Parent, parent) }
	return isInside(row.To) || slices.ContainsFunc(row.AlsoTo, isInside)
}
