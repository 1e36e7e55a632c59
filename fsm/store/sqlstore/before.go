package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"sync"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/addon"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// transactionHooks holds the user's functions that run inside transactions. They do not
// change once the store has been used.
type transactionHooks[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	mu     sync.Mutex
	commit []func(context.Context, *sql.Tx, store.Key, fsm.Move[M, S, E]) error
	create []func(context.Context, *sql.Tx, store.Key, M) error
}

// BeforeCommit adds a function that runs inside the transaction of every move that is not
// ignored, whether it is fired, joined or a timeout. What it writes to tx commits with the
// move or not at all. If it fails or panics, both are undone: the caller gets the error,
// a panic as an [fsm.PanicError], and a timeout is put off for a minute.
//
// f must not call this store, or end tx. The entry's row is written after it returns.
//
// Even Get can fire a timeout, so BeforeCommit fails unless the store was opened with
// [Options.Paused] and has not been used. Every process must add the same functions.
func (s *Store[M, S, E]) BeforeCommit(f func(ctx context.Context, tx *sql.Tx, key store.Key, move fsm.Move[M, S, E]) error) error {
	return s.whileUnused("BeforeCommit", func() { s.before.commit = append(s.before.commit, f) })
}

// BeforeCreate is [Store.BeforeCommit] for the creation of an entry.
func (s *Store[M, S, E]) BeforeCreate(f func(ctx context.Context, tx *sql.Tx, key store.Key, m M) error) error {
	return s.whileUnused("BeforeCreate", func() { s.before.create = append(s.before.create, f) })
}

func (s *Store[M, S, E]) whileUnused(method string, add func()) error {
	s.before.mu.Lock()
	defer s.before.mu.Unlock()
	if s.used.Load() {
		return request.Invalid("%s comes too late to see every move; open the store with Options.Paused, and call it before Start and any operation", method)
	}
	add()
	return nil
}

func (s *Store[M, S, E]) use() {
	if !s.used.Load() {
		s.before.mu.Lock()
		defer s.before.mu.Unlock()
		s.used.Store(true)
	}
}

// beforeCommit shows a change to the user's functions. With keep, the transaction is to
// go on after their refusal, so they run under a savepoint. Without, it fails.
func (ed *edit[M, S, E]) beforeCommit(ctx context.Context, change *engine.Change[M, S, E], keep bool) (refusal, failure error) {
	c, before := ed.session, &ed.store.before
	if change.Cause == engine.Created && len(before.create) == 0 || change.Cause != engine.Created && len(before.commit) == 0 {
		return nil, nil
	}
	if keep {
		if err := c.control(ctx, savepoint); err != nil {
			return nil, err
		}
	}
	shown := addon.Change{Seq: ed.seq}
	if refusal = ed.callBefore(addon.WithChange(ctx, &shown), change); shown.KeepHistory {
		change.TrimTo = 0
	}
	if failure = c.intact(ctx); !keep || failure != nil {
		return nil, cmp.Or(refusal, failure)
	}
	if refusal == nil {
		// This fails if a function has passed over the error of a statement on PostgreSQL.
		refusal = c.control(ctx, releaseSavepoint)
	}
	if refusal != nil {
		failure = c.control(ctx, rollbackSavepoint, releaseSavepoint)
	}
	return refusal, failure
}

func (ed *edit[M, S, E]) callBefore(ctx context.Context, change *engine.Change[M, S, E]) (err error) {
	defer engine.Rescue(&err)
	if change.Cause == engine.Created {
		for _, f := range ed.store.before.create {
			if err := f(ctx, ed.session.tx, ed.key, change.Move.After); err != nil {
				return err
			}
		}
		return nil
	}
	for _, f := range ed.store.before.commit {
		if err := f(ctx, ed.session.tx, ed.key, change.Move); err != nil {
			return err
		}
	}
	return nil
}
