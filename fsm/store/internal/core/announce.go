package core

import (
	"context"
	"database/sql"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// An announcement tells the waiters, the hooks and the sweeper of something that a transaction did
// to an entry. It runs no code of the user's.
type announcement struct {
	store *Store
	op    *operation
	entry backend.Entry
	// change is nil if only the clocks have changed. problem is then why one was put off, if it was.
	change  *backend.Change
	problem error
	// after, if set, takes the place of all that.
	after func(committed bool)

	ticket  *hooks.Ticket
	outcome *outcome
}

// news is the announcements of one transaction.
type news []announcement

func (t *transaction) announce(op *operation, edit *backend.Edit, change *backend.Change, problem error) {
	t.news = append(t.news, announcement{store: t.Store, op: op, entry: edit.Entry, change: change, problem: problem})
}

// BeforeCommit runs while the entries are still locked, so that the news of different
// transactions lines up in commit order. Nobody acts on it until afterCommit.
func (n *news) BeforeCommit() {
	for i := range *n {
		switch a := &(*n)[i]; {
		case a.problem != nil:
			a.ticket = a.store.hooks.Push(a.hookContext(), a.entry.Key, a.op.caller, nil, a.problem)
		case a.change != nil:
			if a.runsHooks() {
				a.ticket = a.store.hooks.Push(a.hookContext(), a.entry.Key, a.op.caller, &a.change.Move, nil)
			}
			a.store.waiters.tell(a, false)
		}
	}
}

func (a *announcement) runsHooks() bool {
	return a.change.Kind == backend.Creation || a.change.Move.Event != nil
}

func (a *announcement) hookContext() context.Context {
	if a.op.action == sweeping {
		return context.Background()
	}
	return a.op.Ctx
}

func (n *news) afterCommit(committed bool) {
	for i := range *n {
		a := &(*n)[i]
		if a.after != nil {
			a.after(committed)
			continue
		}
		if a.ticket != nil {
			a.store.hooks.Release(a.ticket, committed)
			// On a goroutine of their own, a slow hook delays no timeout.
			if a.op.action == sweeping || a.op.Left() {
				a.store.hooks.Start(a.entry.Key)
			}
		}
		if a.outcome != nil {
			a.outcome.committed = committed
			close(a.outcome.known)
		}
		if !committed {
			continue
		}
		if a.change != nil {
			a.store.waiters.tell(a, true) // again, for a waiter that arrived during the commit
		}
		a.store.sweeper.WakeBy(min(a.entry.NextDeadline(), a.entry.Expires()))
		a.store.committed.raise()
	}
}

// An Outer is a transaction of someone else's that stores take part in. It exists because a *sql.Tx
// tells nobody when it commits, and hooks must wait for that.
type Outer struct {
	backend.Outer
	// Handle keeps the user's handle reachable for as long as a store uses it.
	// pgxstore frees its connection when the handle is collected.
	Handle any

	news news
	// hooks runs those of each operation so far. They all count as made by caller.
	hooks  []func()
	caller hooks.Caller
}

// Join returns the handle for tx.
func Join(tx *sql.Tx) *Outer { return &Outer{Outer: backend.Outer{SQL: tx}} }

// Commit commits the transaction and, if that succeeds, wakes the waiters and runs the hooks.
func (o *Outer) Commit() error {
	if o.Lost != nil {
		return o.Lost
	}
	news := o.news
	o.news = nil
	news.BeforeCommit()
	err := o.SQL.Commit()
	news.afterCommit(err == nil)
	for _, a := range news {
		// The transaction may have lasted until long after a deadline that it set.
		if a.store != nil && a.entry.NextDeadline() <= backend.Now() {
			a.store.sweeper.Retry(backend.Due{At: a.entry.NextDeadline(), Seq: a.entry.Seq})
		}
	}
	o.runHooks()
	return err
}

func (o *Outer) runHooks() {
	runs := o.hooks
	o.hooks = nil
	// They are deferred, so that a hook which ends the goroutine strands no other key's.
	for _, run := range slices.Backward(runs) {
		defer run()
	}
}

// Rollback rolls the transaction back, and no hook runs.
func (o *Outer) Rollback() error {
	o.news, o.hooks = nil, nil
	return o.SQL.Rollback()
}
