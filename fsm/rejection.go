package fsm

import (
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A Rejection is the error of a refused move. It is immutable, and matches
// one of [ErrIllegal], [ErrGuard], [ErrInvariant] and, on a zero machine,
// [ErrInvalid]. Its names are the spec's.
type Rejection struct { //nolint:errname // it is the verdict on a move as much as an error
	// There is a Rejection for every state and event pair, so the two halves
	// are shared.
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

// Rejections is for generated code, which builds every rejection ahead of
// time so that a refusal allocates nothing. The result is indexed by state and
// then by slot: one slot for each event, then those that the rows name.
func Rejections[S State, E Event](table *fsmimpl.Table[S, E]) [][]Rejection {
	illegal := make([]cause, len(table.Events))
	for i, event := range table.Events {
		illegal[i] = cause{kind: ErrIllegal, event: event.Name}
	}
	places := make([]place, len(table.States))
	slots := make([][]Rejection, len(table.States))
	for s, state := range table.States {
		places[s] = place{machine: table.Name, state: state.Name}
		slots[s] = make([]Rejection, len(illegal))
		for i := range illegal {
			slots[s][i] = Rejection{&places[s], &illegal[i]}
		}
	}
	fill := func(states []S, slot int, why *cause) {
		for _, s := range states {
			if missing := slot + 1 - len(slots[s]); missing > 0 {
				slots[s] = append(slots[s], make([]Rejection, missing)...)
			}
			slots[s][slot] = Rejection{&places[s], why}
		}
	}
	for _, row := range table.Rows {
		for _, guard := range row.Guards {
			fill(row.From, guard.Slot, &cause{ErrGuard, row.Event, reasonOf(guard)})
		}
		for _, invariant := range row.Invariants {
			fill(row.From, invariant.Slot, &cause{ErrInvariant, row.Event, invariant.Name})
		}
		for _, s := range row.From {
			// Rows come grouped by event, so a repeat is always the last one.
			allowed := places[s].allowed
			if !row.Ignore && (len(allowed) == 0 || allowed[len(allowed)-1] != row.Event) {
				places[s].allowed = append(places[s].allowed, row.Event)
			}
		}
	}
	return slots
}

func reasonOf(guard fsmimpl.Guard) string {
	if guard.Else != "" {
		return guard.Else
	}
	return guard.If
}
