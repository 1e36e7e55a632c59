package fsmimpl

import "time"

// Code is how the runtime reaches a spec's expressions. It is an interface,
// and not a set of func values, because Go would report an initialization
// cycle for a guard whose helper mentions the machine's definition.
//
// A spec with more features adds the methods of the other interfaces in this file.
type Code[M, E any] interface {
	// Constructor returns the function that makes a new machine.
	Constructor() any
	// Fire is the machine's own Fire.
	Fire(m *M, e E) error
	// Apply fires an event value on m, and returns the Number of the row that took it.
	// That means nothing where the state has only one row for the event.
	Apply(m M, e E) (after M, row int, err error)
	// Holds evaluates a guard that does not read the event.
	Holds(m M, test int) bool
}

// Timed is the part of a [Code] that a spec with timeouts has.
type Timed[M any, S ~uint16] interface {
	// Timeout evaluates the duration or the instant of the timeout with that event.
	Timeout(m M, owner S, event string) (after time.Duration, at time.Time)
}

// Regions is the part of a [Code] that a spec with a parallel state has.
type Regions[M any, S ~uint16] interface {
	// StateOf returns the field of a region, or for zero the machine's state.
	StateOf(m M, region S) S
}

// Chart is the part of a [Code] that a spec with regions, a history, held events or
// automatic rows has. The runtime uses it in place of Apply.
type Chart[M, E any] interface {
	// Step takes the rows that the active states pick for an event value, and nothing
	// after them. Unless they all ignore it, the version rises.
	Step(m M, e E, trace *Trace) (M, error)
}

// Settling is the part of a [Code] that a spec with held events or automatic rows has.
type Settling[M, E any] interface {
	// StepAuto is Step for the automatic rows. If none holds, it returns m.
	StepAuto(m M, trace *Trace) (M, error)
	// Held returns m's held events, oldest first.
	Held(m M) []E
	// Amend returns m with another version and other held events.
	Amend(m M, version uint64, held []E) M
}

// Indexed is the part of a [Code] that a spec with indexes has.
type Indexed[M any] interface {
	// Matches returns the match that m meets for each of the table's Indexes.
	Matches(m M) []Match
}
