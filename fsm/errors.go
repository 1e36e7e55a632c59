package fsm

import (
	"errors"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// The kinds of refusal, for use with [errors.Is]. A refused move changes
// nothing.
var (
	// ErrIllegal means that the state has no row for the event.
	ErrIllegal = errors.New("fsm: illegal move")

	// ErrGuard means that the state has rows for the event, and that the
	// guard of each one failed.
	ErrGuard = errors.New("fsm: refused by a guard")

	// ErrInvariant means that a move, or the data given to a constructor or a
	// decoder, would break one of the spec's invariants.
	ErrInvariant = sentinel.ErrInvariant

	// ErrUnsettled means that automatic rows went on for more than 1,000 steps,
	// which is a bug in their guards.
	ErrUnsettled = errors.New("fsm: the move did not settle")

	// ErrInvalid means a nil event, a zero machine or view, or a state or an
	// event that the spec does not have.
	ErrInvalid = sentinel.ErrInvalid

	// ErrStale means that the machine has moved since the view was taken.
	ErrStale = errors.New("fsm: stale view: the machine has moved since it was taken")
)

// The errors of an [Instance], for use with [errors.Is].
var (
	// ErrClosed means that the instance has been closed.
	ErrClosed = errors.New("fsm: the instance is closed")

	// ErrBusy means that an instance's hooks took too long: Fire found no room
	// in the backlog and changed nothing, or Close stopped waiting for them.
	ErrBusy = errors.New("fsm: the instance is busy: too many moves are waiting for their hooks")
)

// A PanicError is a panic that an [Instance] or a store has recovered. It has two fields:
//
//	Value any    // what was passed to panic; Unwrap returns it if it is an error
//	Stack []byte // the trace of the goroutine at the panic
type PanicError = fsmimpl.PanicError
