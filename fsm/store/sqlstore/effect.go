package sqlstore

import (
	"context"
	"database/sql"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/hooks"
)

// An effect is what a write means to the rest of this process.
type effect interface {
	// reserve runs just before the commit, while the rows are still locked, so
	// that the effects of different transactions line up in commit order.
	reserve()
	// decide runs just after the commit, or its failure.
	decide(committed bool)
	// announce runs the user's code, once no lock is held.
	announce()
}

func commit(tx *sql.Tx, effects []effect) error {
	for _, e := range effects {
		e.reserve()
	}
	err := tx.Commit()
	for _, e := range effects {
		e.decide(err == nil)
	}
	return err
}

func announce(effects []effect) {
	for _, e := range effects {
		e.announce()
	}
}

// onCommit is an effect that needs no order and runs no code of the user's.
type onCommit func()

func (onCommit) reserve()  {}
func (onCommit) announce() {}
func (f onCommit) decide(committed bool) {
	if committed {
		f()
	}
}

// afterwards is an effect that only runs the user's code.
type afterwards func()

func (afterwards) reserve()    {}
func (afterwards) decide(bool) {}
func (f afterwards) announce() { f() }

// A moved is the effect of one move, on waiters and hooks.
type moved[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	store *Store[M, S, E]
	ctx   context.Context
	seq   int64
	entry store.Entry[M, S]
	move  fsm.Move[M, S, E]
	// detached runs the hooks on a goroutine of their own, so that a slow one
	// delays no timeout.
	detached bool

	ticket  *hooks.Ticket[M, S, E]
	outcome *outcome
}

func (m *moved[M, S, E]) reserve() {
	m.ticket = m.store.hooks.Reserve(m.ctx, m.entry.Key, m.move)
	m.store.waiters.Publish(m.seq, func() notice[M, S] {
		if m.outcome == nil {
			m.outcome = &outcome{known: make(chan struct{})}
		}
		return notice[M, S]{entry: m.entry, pending: m.outcome}
	})
}

func (m *moved[M, S, E]) decide(committed bool) {
	if m.ticket != nil {
		m.store.hooks.Decide(m.ticket, committed)
	}
	if m.outcome != nil {
		m.outcome.committed = committed
		close(m.outcome.known)
	}
	if committed {
		// Again, for a waiter that arrived during the commit.
		m.store.waiters.Publish(m.seq, func() notice[M, S] { return notice[M, S]{entry: m.entry} })
	}
}

func (m *moved[M, S, E]) announce() {
	switch {
	case m.ticket == nil:
	case m.detached:
		m.store.background.Go(func() { m.store.hooks.Run(m.entry.Key) })
	default:
		m.store.hooks.Run(m.entry.Key)
	}
}

// wakeFor has the sweeper wake for a row's next deadline or its expiry.
func (s *Store[M, S, E]) wakeFor(c *session, r *row) {
	if at := min(engine.Micros(r.due), engine.Micros(r.expires)); at != engine.Never {
		c.effects = append(c.effects, onCommit(func() { s.alarm.noLaterThan(at) }))
	}
}
