package fsm

import (
	"slices"
	"strings"
)

// A Rejection is the error of a refused move. It is immutable, and matches
// one of [ErrIllegal], [ErrGuard], [ErrInvariant] and, on a zero machine,
// [ErrInvalid]. Its names are the spec's.
type Rejection struct { //nolint:errname // it is the verdict on a move as much as an error
	// There is a Rejection for every pair of state and event, so it holds only
	// pointers: to what its state's have in common, and to its event's.
	place *place
	cause *cause
}

type place struct {
	machine string
	state   string // empty for the zero machine
	allowed []string
}

type cause struct {
	kind   error
	event  string
	reason string
}

// Machine returns the name of the machine.
func (r *Rejection) Machine() string { return r.place.machine }

// State returns the innermost state that the machine was in, and still is.
func (r *Rejection) State() string { return r.place.state }

// Event returns the name of the refused event.
func (r *Rejection) Event() string { return r.cause.event }

// Reason returns the failed guard's else, or its text if it has none, or the
// name of the invariant. It is empty for an illegal move.
func (r *Rejection) Reason() string { return r.cause.reason }

// Allowed returns the events that have a row in the state other than an
// ignore row, in the order of the spec.
func (r *Rejection) Allowed() []string { return slices.Clone(r.place.allowed) }

// Unwrap returns the kind of refusal, for [errors.Is].
func (r *Rejection) Unwrap() error {
	if r.place.state == "" {
		return ErrInvalid
	}
	return r.cause.kind
}

// Error says which event was refused in which state, and why.
func (r *Rejection) Error() string {
	cannot := r.place.machine + ": cannot " + r.cause.event
	if r.place.state == "" {
		return cannot + ": the machine is a zero value, not one made by its constructor"
	}
	cannot += " in state " + r.place.state
	switch {
	case r.cause.kind == ErrGuard: //nolint:errorlint // kind is always a bare sentinel
		return cannot + ": " + r.cause.reason
	case r.cause.kind == ErrInvariant: //nolint:errorlint // as above
		return cannot + ": it would break the invariant " + r.cause.reason
	case len(r.place.allowed) == 0:
		return cannot + " (allowed: none)"
	default:
		return cannot + " (allowed: " + strings.Join(r.place.allowed, ", ") + ")"
	}
}
