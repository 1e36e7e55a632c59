package fsm

import (
	"fmt"
	"slices"
)

// A Move is one accepted event and what it did to a machine.
type Move[M Machine[S], S State, E Event] struct {
	// Event is the event, as a value even if a pointer was fired.
	Event E
	// Before and After are the machine on either side of the move.
	Before, After M
	// Ignored reports that only ignore rows took the event: After equals Before. As a
	// step, it is a held event that has left the queue and done nothing else.
	Ignored bool
	// Exited lists the states left and Entered the states entered, step by step. A
	// step leaves them in the reverse order of the spec, so innermost first, and enters
	// them in that order. Both are empty for a row without "to". Moves share these
	// slices, so do not change them.
	Exited, Entered []S
	// Row is the place, from 1, of the row that took the event among the
	// spec's transitions.
	Row int
	// Rows is empty unless regions took different rows. It then has all their places,
	// in order, and Row is the first that is not an ignore row.
	Rows []int `json:",omitzero"`
	// Deferred reports that the event is now held.
	Deferred bool `json:",omitzero"`
	// Steps is empty unless the move has several, as when automatic rows or held
	// events follow its own row. Each is a move from where the one before ended, and
	// each ends at the version of the whole.
	Steps []Move[M, S, E] `json:",omitzero"`
	// Automatic marks a step of automatic rows. Its Event is that of the step before.
	Automatic bool `json:",omitzero"`
}

// Apply returns the move that e makes from m, or the error that Fire would
// return. The caller's machine is untouched.
func (d *Definition[M, S, E]) Apply(m M, e E) (Move[M, S, E], error) {
	var move Move[M, S, E]
	if err := d.apply(&move, m, e); err != nil {
		return Move[M, S, E]{}, err
	}
	return move, nil
}

// apply is Apply into a zero move, which spares an instance a copy.
func (d *Definition[M, S, E]) apply(move *Move[M, S, E], m M, e E) (err error) {
	move.Event, move.Before = eventValue(e), m
	if d.chart != nil {
		return d.applyChart(move)
	}
	var choice int
	if move.After, choice, err = d.code.Apply(m, move.Event); err != nil {
		return err
	}
	rows := d.index().rows(m.State(), move.Event.EventName())
	taken := &rows[0]
	if len(rows) > 1 {
		taken = d.chosen(rows, choice)
	}
	move.Ignored, move.Exited, move.Entered, move.Row = taken.Ignore, taken.exited, taken.entered, taken.Number
	return nil
}

// chosen returns the row that generated code took, among those of its state and event.
func (d *Definition[M, S, E]) chosen(rows []leafRow[S], choice int) *leafRow[S] {
	if len(d.table.Transitions) == 0 { // a file of the first release
		return &rows[choice]
	}
	return &rows[slices.IndexFunc(rows, func(row leafRow[S]) bool { return row.Number == choice })]
}

// Replay fires events in order on a copy of m and returns the result. If one
// is refused, it returns the machine as it was before that event, and an error
// that wraps the refusal.
func (d *Definition[M, S, E]) Replay(m M, events ...E) (M, error) {
	for i, e := range events {
		if err := d.code.Fire(&m, e); err != nil {
			return m, fmt.Errorf("replaying event %d of %d: %w", i+1, len(events), err)
		}
	}
	return m, nil
}
