package fsm

import (
	"fmt"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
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
func (d *Definition[M, S, E]) Apply(m M, e E) (Move[M, S, E], error) { return d.moves.Move(m, e) }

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

// view sets plain to m, and points its machines into m. It reuses the array of plain's steps.
func (m *Move[M, S, E]) view(plain *fsmimpl.Move) {
	m.describe(plain)
	plain.Before, plain.After = fsmimpl.Box(&m.Before), fsmimpl.Box(&m.After)
}

// describe is view without the two machines, so m need not be on the heap.
func (m *Move[M, S, E]) describe(plain *fsmimpl.Move) {
	plain.Event, plain.Automatic = m.Event, m.Automatic
	plain.Step = fsmimpl.Step{Ignored: m.Ignored, Deferred: m.Deferred, Row: m.Row, Rows: m.Rows}
	plain.Exited, plain.Entered = fsmimpl.CastStates[uint16](m.Exited), fsmimpl.CastStates[uint16](m.Entered)
	plain.SetSteps(len(m.Steps))
	for i := range m.Steps {
		m.Steps[i].view(&plain.Steps[i])
	}
}

func (m *Move[M, S, E]) setStep(step *fsmimpl.Step) {
	m.Ignored, m.Deferred, m.Row, m.Rows = step.Ignored, step.Deferred, step.Row, step.Rows
	m.Exited, m.Entered = fsmimpl.CastStates[S](step.Exited), fsmimpl.CastStates[S](step.Entered)
}
