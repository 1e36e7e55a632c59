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
	// Ignored reports that an ignore row took the event: After equals Before.
	Ignored bool
	// Exited lists the states left, innermost first, and Entered the states
	// entered, outermost first. Both are empty for a row without "to". All
	// moves by one row share these slices, so do not change them.
	Exited, Entered []S
	// Row is the place, from 1, of the row that took the event among the
	// spec's transitions.
	Row int
	// Steps is empty unless the move has several, as when automatic rows or held
	// events follow its own row. Each is a move from where the one before ended.
	Steps []Move[M, S, E] `json:",omitzero"`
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
	var choice int
	if move.After, choice, err = d.code.Apply(m, move.Event); err != nil {
		return err
	}
	taken := d.chosen(d.steps()[m.State()][move.Event.EventName()], choice)
	move.Ignored, move.Exited, move.Entered, move.Row = taken.Ignore, taken.exited, taken.entered, taken.Number
	return nil
}

// chosen returns the row that generated code took, among those of its state and event.
func (d *Definition[M, S, E]) chosen(rows []leafRow[S], choice int) *leafRow[S] {
	switch {
	case len(rows) == 1:
		return &rows[0]
	case len(d.table.Transitions) == 0: // a file of the first release
		return &rows[choice]
	default:
		return &rows[slices.IndexFunc(rows, func(row leafRow[S]) bool { return row.Number == choice })]
	}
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
