package fsmimpl

import "slices"

// The limits on a move, which docs/limits.md states.
const (
	// MaxSteps is the most steps that one move has.
	MaxSteps = 1000
	// MaxDeferred is the most events that a machine holds.
	MaxDeferred = 64
)

// QueueFull is the reason for refusing to hold an event past MaxDeferred.
const QueueFull = "too many events are held already"

// Chart is the part of a [Code] that a spec with regions, a history, held events or
// automatic rows has. The runtime uses it in place of Apply.
type Chart[M any, S ~uint16, E any] interface {
	// Step takes the rows that the active states pick for an event value, and nothing
	// after them. Unless they all ignore it, the version rises.
	Step(m M, e E, trace *Trace[S]) (M, error)
}

// Settling is the part of a [Code] that a spec with held events or automatic rows has.
type Settling[M any, S ~uint16, E any] interface {
	// StepAuto is Step for the automatic rows. If none holds, it returns m.
	StepAuto(m M, trace *Trace[S]) (M, error)
	// Held returns m's held events, oldest first.
	Held(m M) []E
	// Amend returns m with another version and other held events.
	Amend(m M, version uint64, held []E) M
}

// A Pick is a row that a step takes, or for Row zero none.
type Pick[S ~uint16] struct {
	// Row is the Number of its [Transition].
	Row int
	// Within is the innermost state that is neither left nor entered, if the row has a target.
	Within S
}

// A Trace is told the rows that a step takes. A nil one forgets them.
type Trace[S ~uint16] struct {
	Picks []Pick[S]
	// Forgets makes it act as a nil one does, so that it can be shared.
	Forgets bool
	// Held means that the event is in the queue already.
	Held bool
}

// Took notes a row.
func (t *Trace[S]) Took(row int, within S) {
	if t != nil && !t.Forgets {
		t.Picks = append(t.Picks, Pick[S]{row, within})
	}
}

// MayHold reports whether the event may join a queue of that length. One that is in it
// already is refused instead, which leaves it in its place.
func (t *Trace[S]) MayHold(queued int) bool { return queued < MaxDeferred && (t == nil || !t.Held) }

// DropConflicts zeroes each pick that would leave a state which an earlier one leaves.
// They are given in file order, except that a region's comes before those of the
// states around it.
func (t *Table[S, E]) DropConflicts(picks ...*Pick[S]) {
	leaves := func(p *Pick[S]) bool { return p.Row != 0 && t.Transitions[p.Row-1].To != 0 }
	contains := func(outer, inner *Pick[S]) bool { return outer.Within == 0 || t.In(inner.Within, outer.Within) }
	for i, later := range picks {
		if !leaves(later) {
			continue
		}
		for _, earlier := range picks[:i] {
			if leaves(earlier) && (contains(earlier, later) || contains(later, earlier)) {
				*later = Pick[S]{}
				break
			}
		}
	}
}

// Defers reports whether any row holds an event.
func (t *Table[S, E]) Defers() bool {
	return slices.ContainsFunc(t.Transitions, func(row Transition[S]) bool { return row.Defer })
}
