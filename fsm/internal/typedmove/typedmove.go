// Package typedmove gives a plain move its types, for the stores' hooks and functions.
//
// It imports only fsm and fsmimpl.
package typedmove

import (
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// Of returns a move as users see it.
func Of[M fsm.Machine[S], S fsm.State, E fsm.Event](plain *fsmimpl.Move) fsm.Move[M, S, E] {
	move := fsm.Move[M, S, E]{
		Before: fsmimpl.Unbox[M](plain.Before), After: fsmimpl.Unbox[M](plain.After),
		Exited: fsmimpl.CastStates[S](plain.Exited), Entered: fsmimpl.CastStates[S](plain.Entered),
		Row: plain.Row, Rows: plain.Rows, Ignored: plain.Ignored, Deferred: plain.Deferred, Automatic: plain.Automatic,
	}
	move.Event, _ = plain.Event.(E)
	for i := range plain.Steps {
		move.Steps = append(move.Steps, Of[M, S, E](&plain.Steps[i]))
	}
	return move
}
