// Package sentinel holds the errors that both fsm and fsmimpl return. Users
// know them by their names in fsm. It imports only the standard library.
package sentinel

import "errors"

// The values behind fsm.ErrInvalid and fsm.ErrInvariant.
var (
	ErrInvalid   = errors.New("fsm: invalid machine or event")
	ErrInvariant = errors.New("fsm: invariant broken")
)

// ErrUnset is why a zero state or a zero machine cannot be encoded by itself.
// It matches ErrInvalid.
var ErrUnset = Explain(ErrInvalid, "fsm: not set")

// Explain returns an error that reads as message and matches kind.
func Explain(kind error, message string) error {
	return &explained{kind: kind, message: message}
}

type explained struct {
	kind    error
	message string
}

func (e *explained) Error() string { return e.message }
func (e *explained) Unwrap() error { return e.kind }

// BrokenInvariantError is the error for data that a constructor or a decoder refuses.
// It matches ErrInvariant.
type BrokenInvariantError struct{ Machine, Invariant string }

func (e *BrokenInvariantError) Error() string {
	return e.Machine + ": the data breaks the invariant " + e.Invariant
}

func (e *BrokenInvariantError) Unwrap() error { return ErrInvariant }
