package fsm

import (
	"errors"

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

	// ErrInvalid means a nil event, a zero machine or view, or a state or an
	// event that the spec does not have.
	ErrInvalid = sentinel.ErrInvalid

	// ErrStale means that the machine has moved since the view was taken.
	ErrStale = errors.New("fsm: stale view: the machine has moved since it was taken")
)
