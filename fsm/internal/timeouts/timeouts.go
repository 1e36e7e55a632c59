// Package timeouts fires the due timeouts of one machine, for an instance and
// for every store, and decides what becomes of one that cannot fire. Which
// deadlines a move leaves is for fsmimpl to say.
//
// It imports only the standard library and fsmimpl.
package timeouts

import (
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// Rules are the settings in which an instance and a store differ.
type Rules struct {
	// InARow is how many timeouts may be due at once, one after another. It is
	// what ends a cycle of them. The next is put off for Rest.
	InARow int
	Rest   time.Duration
	// Retry is how long a timeout that fails is put off. Zero drops it.
	Retry time.Duration
}

// A Machine is one machine and its deadlines. All of its methods but Due and
// HasRoom are about the first deadline.
type Machine interface {
	// Due reports whether a deadline has come.
	Due() bool
	// HasRoom reports whether one more move may wait for its hooks.
	HasRoom() bool
	// Names returns those of the deadline's event and of the machine's state.
	Names() (event, state string)
	// Fire makes the move and spends the deadline, or else changes nothing. If it fails for a
	// reason outside the spec, it returns nil and Due is false from then on.
	Fire() error
	// PutOff delays the deadline, or drops it if wait is zero, and reports why.
	PutOff(wait time.Duration, why error)
}

// FireDue fires m's timeouts, earliest first, until none is due or there is no
// room for their hooks. It does not fail or panic, so a timeout's trouble never
// reaches the caller who happens to fire it.
//
// inARow counts the timeouts fired since none was last due.
func (r *Rules) FireDue(m Machine, inARow *int) {
	for m.Due() {
		if !m.HasRoom() {
			return
		}
		if *inARow < r.InARow {
			*inARow++
			r.fire(m)
			continue
		}
		event, state := m.Names()
		m.PutOff(r.Rest, fmt.Errorf("%d timeouts in a row were due at once, so %s in state %s waits for %s", r.InARow, event, state, r.Rest))
	}
	*inARow = 0
}

func (r *Rules) fire(m Machine) {
	var err error
	returned := false
	defer func() {
		if !returned {
			err = fsmimpl.Aborted(recover())
		}
		if err == nil {
			return
		}
		event, state := m.Names()
		if r.Retry > 0 {
			state += " is put off for " + r.Retry.String()
		}
		m.PutOff(r.Retry, fmt.Errorf("timeout %s in state %s: %w", event, state, err))
	}()
	err = m.Fire()
	returned = true
}
