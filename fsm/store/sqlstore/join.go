package sqlstore

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/postgres"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

// A Tx is a transaction of yours that stores take part in, through [Store.In].
// It exists because a *sql.Tx tells nobody when it commits, and hooks must wait
// for that. It is not safe for concurrent use.
type Tx struct {
	outer *core.Outer
}

// Join returns the handle for tx. Go on using tx for your own statements, but
// commit through the handle: committing tx itself keeps the moves and runs no
// hook. Do not roll back to a savepoint from before a move.
func Join(tx *sql.Tx) *Tx {
	handle := &Tx{core.Join(tx)}
	handle.outer.Handle = handle
	return handle
}

// Commit commits the transaction and, if that succeeds, wakes the waiters and
// runs the hooks of the moves made in it.
func (t *Tx) Commit() error {
	err := t.outer.Commit()
	// SQLite has its lock by now, so only PostgreSQL can lose to another transaction here.
	if err != nil && t.outer.Lost == nil && new(postgres.Dialect).Classify(err) == tables.Conflict {
		return fmt.Errorf("%w: %w", store.ErrConflict, err)
	}
	return err
}

// Rollback rolls the transaction back, and no hook runs. Like that of *sql.Tx,
// it is safe to defer.
func (t *Tx) Rollback() error { return t.outer.Rollback() }

// A Joined is a [Store] inside a [Tx]. Its methods work as those of [store.Store] do,
// but nobody else sees what they do until the transaction commits, and each
// keeps its entry locked until then. One that fails leaves the transaction
// usable, though after [store.ErrConflict] it is the whole transaction that
// should be tried again.
//
// The exception is a failure that takes the transaction with it, such as a full
// disk on SQLite, or a context that ends while PostgreSQL waits for a lock. Then
// all of the transaction is rolled back, and the error matches [sql.ErrTxDone],
// as does that of every later statement and of [Tx.Commit].
type Joined[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	store store.Store[M, S, E]
}

// In returns the store as a part of tx, which must be on the same database.
// Several stores can be in one transaction. While it is open, use only the
// Joined for writing: the Store itself would wait for the transaction's locks.
func (s *Store[M, S, E]) In(tx *Tx) Joined[M, S, E] {
	return Joined[M, S, E]{store.Typed[M, S, E](s.core, tx.outer)}
}

// Create is the store's Create in the transaction.
func (j Joined[M, S, E]) Create(ctx context.Context, key store.Key, m M) (store.Entry[M, S], error) {
	return j.store.Create(ctx, key, m)
}

// CreateWith is the store's CreateWith in the transaction.
func (j Joined[M, S, E]) CreateWith(ctx context.Context, key store.Key, m M, policy store.Policy) (store.Entry[M, S], error) {
	return j.store.CreateWith(ctx, key, m, policy)
}

// Get is the store's Get in the transaction. It locks the entry, so that what it
// returns stays true.
func (j Joined[M, S, E]) Get(ctx context.Context, key store.Key) (store.Entry[M, S], error) {
	return j.store.Get(ctx, key)
}

// Fire is the store's Fire in the transaction.
func (j Joined[M, S, E]) Fire(ctx context.Context, key store.Key, e E) (store.Entry[M, S], error) {
	return j.store.Fire(ctx, key, e)
}

// FireWith is the store's FireWith in the transaction.
func (j Joined[M, S, E]) FireWith(ctx context.Context, key store.Key, e E, options store.FireOptions) (store.Entry[M, S], error) {
	return j.store.FireWith(ctx, key, e, options)
}

// FireIf is the store's FireIf in the transaction. check may run statements of
// yours in it, and [Options.HoldTimeout] does not bound it.
func (j Joined[M, S, E]) FireIf(ctx context.Context, key store.Key, e E, check func(fsm.Move[M, S, E]) error) (store.Entry[M, S], error) {
	return j.store.FireIf(ctx, key, e, check)
}

// Override is the store's Override in the transaction.
func (j Joined[M, S, E]) Override(ctx context.Context, key store.Key, m M, options store.FireOptions) (store.Entry[M, S], error) {
	return j.store.Override(ctx, key, m, options)
}

// Delete is the store's Delete in the transaction.
func (j Joined[M, S, E]) Delete(ctx context.Context, key store.Key) error {
	return j.store.Delete(ctx, key)
}

// Purge is the store's Purge in the transaction.
func (j Joined[M, S, E]) Purge(ctx context.Context, key store.Key) error {
	return j.store.Purge(ctx, key)
}
