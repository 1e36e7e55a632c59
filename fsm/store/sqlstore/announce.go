package sqlstore

import (
	"context"
	"database/sql"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// A follower tells the rest of this process of something that a transaction wrote. It
// runs no code of the user's.
type follower interface {
	// beforeCommit runs while the rows are still locked, so that the news of different
	// transactions lines up in commit order.
	beforeCommit()
	afterCommit(committed bool)
}

func commit(tx *sql.Tx, followers []follower) error {
	for _, f := range followers {
		f.beforeCommit()
	}
	err := tx.Commit()
	for _, f := range followers {
		f.afterCommit(err == nil)
	}
	return err
}

// onCommit is a follower that needs no order.
type onCommit func()

func (onCommit) beforeCommit() {}

func (f onCommit) afterCommit(committed bool) {
	if committed {
		f()
	}
}

// An announcement tells the waiters and the hooks of one change.
type announcement[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	store *Store[M, S, E]
	// call is who made the change, and will run its hooks. It is nil for the sweeper.
	call   *call
	seq    int64
	entry  store.Entry[M, S]
	change *engine.Change[M, S, E]

	ticket  *hooks.Ticket[store.Key, fsm.Move[M, S, E], S]
	outcome *outcome
}

func (a *announcement[M, S, E]) beforeCommit() {
	ctx, caller := context.Background(), hooks.Caller{}
	if a.call != nil {
		ctx, caller = a.call.ctx, a.call.caller
	}
	a.ticket = a.store.hooks.Push(ctx, a.entry.Key, caller, a.change, true)
	a.publish(func() *outcome {
		if a.outcome == nil {
			a.outcome = &outcome{known: make(chan struct{})}
		}
		return a.outcome
	})
}

func (a *announcement[M, S, E]) afterCommit(committed bool) {
	if a.ticket != nil {
		a.store.hooks.Release(a.ticket, committed)
		// On a goroutine of their own, a slow hook delays no timeout.
		if a.call == nil || a.call.stage.Load() == left {
			a.store.hooks.Start(a.entry.Key)
		}
	}
	if a.outcome != nil {
		a.outcome.committed = committed
		close(a.outcome.known)
	}
	if committed { // again, for a waiter that arrived during the commit
		a.publish(func() *outcome {
			a.store.told.note(a.seq, int64(a.entry.Machine.Version()))
			return nil
		})
	}
}

func (a *announcement[M, S, E]) publish(pending func() *outcome) {
	if !a.change.Move.Ignored {
		a.store.waiters.Publish(a.seq, func() notice[M, S] { return notice[M, S]{entry: a.entry, pending: pending()} })
	}
}
