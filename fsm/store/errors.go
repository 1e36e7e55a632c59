package store

import (
	"errors"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// The outcomes that are not failures of the backend, for use with [errors.Is].
var (
	// ErrNotFound means that the key has no entry, or no longer has one.
	ErrNotFound = backend.ErrNotFound

	// ErrDuplicate means that the key already has an entry.
	ErrDuplicate = backend.ErrDuplicate

	// ErrFull means that the store, or the namespace, is at its capacity and
	// holds nothing that may be evicted.
	ErrFull = backend.ErrFull

	// ErrConflict means that the operation lost to a concurrent transaction
	// and changed nothing. It is safe to try again.
	ErrConflict = backend.ErrConflict

	// ErrNotFinal means that Delete was given a live machine.
	ErrNotFinal = backend.ErrNotFinal

	// ErrNoHistory means that the store keeps no history.
	ErrNoHistory = backend.ErrNoHistory

	// ErrCorrupt is what every [CorruptError] matches.
	ErrCorrupt = errors.New("store: corrupt entry")

	// ErrClosed means that the store has been closed.
	ErrClosed = backend.ErrClosed
)

// A CorruptError names an entry that does not decode under today's spec, or
// whose history does not replay to its value. The store leaves it as it is.
type CorruptError struct {
	Key Key
	// Reason says what is wrong. It is text, and not a wrapped error, so that
	// a stored value that breaks an invariant is not taken for a refused move.
	Reason string
}

// Error names the entry and says what is wrong with it.
func (e *CorruptError) Error() string { return fmt.Sprintf("%v: %v: %s", ErrCorrupt, e.Key, e.Reason) }

// Unwrap returns [ErrCorrupt].
func (e *CorruptError) Unwrap() error { return ErrCorrupt }
