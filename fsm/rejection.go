package fsm

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// A Rejection is the error of a refused move. It is immutable, and matches
// one of [ErrIllegal], [ErrGuard], [ErrInvariant], [ErrUnsettled] and, on a zero machine,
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
	// leaves lists the active ones, if the state is parallel.
	leaves string
}

type cause struct {
	kind   error
	event  string
	reason string
	// explained means that the reason is a guard's else.
	explained bool
}

// Machine returns the name of the machine.
func (r *Rejection) Machine() string { return r.place.machine }

// State returns the machine's State, which the refusal has not changed.
func (r *Rejection) State() string { return r.place.state }

// Event returns the name of the refused event.
func (r *Rejection) Event() string { return r.cause.event }

// Reason returns the failed guard's else, or its text if it has none, or the
// name of the invariant. It is empty for an illegal move.
func (r *Rejection) Reason() string { return r.cause.reason }

// Allowed returns the events that have a row other than an ignore row in
// one of the active states, in the order of the spec.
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
	cannot += " in state " + r.place.state + r.place.leaves
	switch {
	case r.cause.kind == ErrGuard || r.cause.kind == ErrUnsettled: //nolint:errorlint // kind is always a bare sentinel
		return cannot + ": " + r.cause.reason
	case r.cause.kind == ErrInvariant: //nolint:errorlint // as above
		return cannot + ": it would break the invariant " + r.cause.reason
	case len(r.place.allowed) == 0:
		return cannot + " (allowed: none)"
	default:
		return cannot + " (allowed: " + strings.Join(r.place.allowed, ", ") + ")"
	}
}

// Explain is for generated code, whose rejections are built ahead of time for each State.
// If m's is parallel, it returns one that tells of the states in its regions instead.
func Explain[M Machine[S], S State, E Event](d *Definition[M, S, E], m M, err error) error {
	return d.moves.Explain(m, err)
}

// rejectionAt returns a refusal as it is made at another place.
func rejectionAt(at *place, err error) error {
	if r, ok := errors.AsType[*Rejection](err); ok {
		return &Rejection{at, r.cause}
	}
	return err
}

func placeOf(table *fsmimpl.Table, state uint16, leaves []uint16) *place {
	at := &place{machine: table.Name, state: table.States[state].Name}
	for i := range table.Events {
		if name := table.Events[i].Name; table.Offers(leaves, name) {
			at.allowed = append(at.allowed, name)
		}
	}
	if table.States[state].Parallel {
		at.leaves = " [" + strings.Join(table.Names(leaves), ", ") + "]"
	}
	return at
}

const unsettledReason = "automatic rows are still being taken after 1000 steps"

// unsettled returns the refusal of a move that failed after its first step. event is empty
// for a new machine.
func unsettled(at *place, event string, err error) error {
	broken, isBroken := errors.AsType[*sentinel.BrokenInvariantError](err)
	switch {
	case event == "" && isBroken:
		return err
	case event == "":
		return sentinel.Explain(ErrUnsettled, at.machine+": cannot create a machine: "+unsettledReason)
	case isBroken:
		return &Rejection{at, &cause{kind: ErrInvariant, event: event, reason: broken.Invariant}}
	default:
		return &Rejection{at, &cause{kind: ErrUnsettled, event: event, reason: unsettledReason}}
	}
}

// Blame is for generated code, when no region has picked a row. It returns the first of
// their rejections that has a guard's else, or else the first that is not nil.
func Blame(rejections ...*Rejection) *Rejection {
	if i := slices.IndexFunc(rejections, func(r *Rejection) bool { return r != nil && r.cause.explained }); i >= 0 {
		return rejections[i]
	}
	return cmp.Or(rejections...)
}
