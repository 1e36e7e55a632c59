package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// A Tx is a transaction of yours that stores take part in, through [Store.In].
// It exists because a *sql.Tx tells nobody when it commits, and hooks must wait
// for that. It is not safe for concurrent use.
type Tx struct {
	tx        *sql.Tx
	followers []follower
	// hooks runs those of each operation so far. They all count as made by caller.
	hooks  []func()
	caller hooks.Caller
	// lost is why the handle had to end the transaction, if it did.
	lost error
}

// Join returns the handle for tx. Go on using tx for your own statements, but
// commit through the handle: committing tx itself keeps the moves and runs no
// hook. Do not roll back to a savepoint from before a move.
func Join(tx *sql.Tx) *Tx { return &Tx{tx: tx} }

// Commit commits the transaction and, if that succeeds, wakes the waiters and
// runs the hooks of the moves made in it.
func (t *Tx) Commit() error {
	if t.lost != nil {
		return t.lost
	}
	followers, runs := t.followers, t.hooks
	t.followers, t.hooks = nil, nil
	err := commit(t.tx, followers)
	// Deferred, so that a hook which ends the goroutine strands no other key's.
	for _, run := range slices.Backward(runs) {
		defer run()
	}
	if err != nil && postgres.conflict(err) { // SQLite has its lock by now
		return fmt.Errorf("%w: %w", store.ErrConflict, err)
	}
	return err
}

// Rollback rolls the transaction back, and no hook runs. Like that of *sql.Tx,
// it is safe to defer.
func (t *Tx) Rollback() error {
	t.followers, t.hooks = nil, nil
	return t.tx.Rollback()
}

// A Joined is a [Store] inside a [Tx]. Its methods are those of [store.Store],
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
	store *Store[M, S, E]
	tx    *Tx
}

// In returns the store as a part of tx, which must be on the same database.
// Several stores can be in one transaction. While it is open, use only the
// Joined for writing: the Store itself would wait for the transaction's locks.
func (s *Store[M, S, E]) In(tx *Tx) Joined[M, S, E] { return Joined[M, S, E]{s, tx} }

// Create is [Store.Create] in the transaction.
func (j Joined[M, S, E]) Create(ctx context.Context, key store.Key, m M) (store.Entry[M, S], error) {
	return j.CreateWith(ctx, key, m, store.Policy{})
}

// CreateWith is [Store.CreateWith] in the transaction.
func (j Joined[M, S, E]) CreateWith(ctx context.Context, key store.Key, m M, policy store.Policy) (store.Entry[M, S], error) {
	return j.store.create(ctx, j.tx, key, m, policy)
}

// Get is [Store.Get] in the transaction. It locks the entry, so that what it
// returns stays true.
func (j Joined[M, S, E]) Get(ctx context.Context, key store.Key) (store.Entry[M, S], error) {
	l, err := j.store.loadLocked(ctx, j.tx, key)
	if err != nil {
		return store.Entry[M, S]{}, err
	}
	return l.entry(), nil
}

// Fire is [Store.Fire] in the transaction.
func (j Joined[M, S, E]) Fire(ctx context.Context, key store.Key, e E) (store.Entry[M, S], error) {
	return j.FireIf(ctx, key, e, nil)
}

// FireWith is [Store.FireWith] in the transaction.
func (j Joined[M, S, E]) FireWith(ctx context.Context, key store.Key, e E, options store.FireOptions) (store.Entry[M, S], error) {
	return j.store.fire(ctx, j.tx, key, e, options, nil)
}

// FireIf is [Store.FireIf] in the transaction. check may run statements of
// yours in it, and [Options.HoldTimeout] does not bound it.
func (j Joined[M, S, E]) FireIf(ctx context.Context, key store.Key, e E, check func(fsm.Move[M, S, E]) error) (store.Entry[M, S], error) {
	return j.store.fire(ctx, j.tx, key, e, store.FireOptions{}, check)
}

// Override is [Store.Override] in the transaction.
func (j Joined[M, S, E]) Override(ctx context.Context, key store.Key, m M, options store.FireOptions) (store.Entry[M, S], error) {
	return j.store.override(ctx, j.tx, key, m, options)
}

// Delete is [Store.Delete] in the transaction.
func (j Joined[M, S, E]) Delete(ctx context.Context, key store.Key) error {
	return j.store.delete(ctx, j.tx, key, false)
}

// Purge is [Store.Purge] in the transaction.
func (j Joined[M, S, E]) Purge(ctx context.Context, key store.Key) error {
	return j.store.delete(ctx, j.tx, key, true)
}
