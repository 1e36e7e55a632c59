package core

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// A BeforeChange is a function of the user's that runs in the transactions of some changes.
type BeforeChange struct {
	// Every, if set, is a kind of change for which When is as good as always true.
	Every backend.Kind
	When  func(Key, *backend.Change) bool
	Run   func(context.Context, *sql.Tx, Key, *backend.Change) error
}

// AddBeforeChange fails once the store has been used. method names the caller's.
func (s *Store) AddBeforeChange(method string, f BeforeChange) error {
	return s.whileUnused(method, func() { s.before = append(s.before, f) })
}

func (s *Store) whileUnused(method string, add func()) error {
	s.setup.Lock()
	defer s.setup.Unlock()
	if s.used.Load() {
		return Invalid("%s comes too late to see every move; open the store with Options.Paused, and call it before Start and any operation", method)
	}
	add()
	return nil
}

// mayShare reports whether changes of a kind can be in a batch, which runs no function of the user's.
func (s *Store) mayShare(kind backend.Kind) bool {
	return !slices.ContainsFunc(s.before, func(f BeforeChange) bool { return f.Every == kind })
}

// errNeedsOwn means that a change in a batch turns out to need a transaction of its own.
var errNeedsOwn = errors.New("store: the change needs a transaction of its own")

// approve shows a proposal to the follower and then to the user's functions. Their refusal is the
// operation's verdict.
func (t *transaction) approve(ctx context.Context, op *operation, edit *backend.Edit, p *proposal) error {
	chosen, err := t.plan(ctx, op, p)
	if err != nil || op.verdict != nil {
		return err
	}
	return t.runBefore(ctx, op, edit, p.change, chosen)
}

// plan is the part of approve that writes nothing. It returns the functions that are to run.
func (t *transaction) plan(ctx context.Context, op *operation, p *proposal) (chosen []BeforeChange, err error) {
	op.verdict = func() (err error) {
		defer fsmimpl.Rescue(&err)
		for _, f := range t.before {
			if f.When(p.entry.Key, p.change) {
				chosen = append(chosen, f)
			}
		}
		if t.follower == nil {
			return nil
		}
		entry := p.entry // with a copy, a store without a follower keeps p on the stack
		defer func() { p.entry = entry }()
		return t.follower.Plan(ctx, &entry, p.change)
	}()
	if op.verdict == nil && len(chosen) > 0 && t.mode.Shared {
		return nil, errNeedsOwn
	}
	return chosen, nil
}

func (t *transaction) runBefore(ctx context.Context, op *operation, edit *backend.Edit, change *backend.Change, chosen []BeforeChange) (err error) {
	if len(chosen) == 0 {
		return nil
	}
	// Timeouts that have just fired must outlast a refusal here, and so must a read.
	keepsEarlier := len(edit.Changes) > 0 || op.action == reading
	op.verdict, err = t.call(ctx, edit.Key, keepsEarlier, func(ctx context.Context, tx *sql.Tx) (err error) {
		defer fsmimpl.Rescue(&err)
		for _, f := range chosen {
			if err := f.Run(ctx, tx, edit.Key, change); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && op.verdict != nil && !keepsEarlier {
		return errUndone
	}
	return err
}

// A moving is an entry whose transaction is running a function of the user's.
type moving struct {
	store *Store
	key   Key
	// tx is nil where this is the key of a context's value.
	tx *sql.Tx
}

// beingMoved has every such entry, since the function may join its own transaction anew.
var beingMoved sync.Map

// call runs a function of the user's in the transaction. That gets the values of ctx.
func (t *transaction) call(ctx context.Context, key Key, undo bool, f func(context.Context, *sql.Tx) error) (refusal, failure error) {
	return t.tx.Call(undo, func(within context.Context, tx *sql.Tx) error {
		beingMoved.Store(moving{t.Store, key, tx}, true)
		defer beingMoved.Delete(moving{t.Store, key, tx})
		return f(context.WithValue(withValues{within, ctx}, moving{store: t.Store, key: key}, true), tx)
	})
}

// reenters reports whether an operation comes from a function that runs in a move of its own entry.
func (s *Store) reenters(op *operation) bool {
	if op.outer != nil {
		if _, found := beingMoved.Load(moving{s, op.key, op.outer.SQL}); found {
			return true
		}
	}
	return (op.check != nil || len(s.before) > 0) && op.Ctx.Value(moving{store: s, key: op.key}) != nil
}

// withValues ends with one context, and also has the values of another.
type withValues struct {
	context.Context
	values context.Context
}

func (c withValues) Value(key any) any {
	// WithoutCancel hides the value by which package context finds what to end with.
	if value := context.WithoutCancel(c.values).Value(key); value != nil {
		return value
	}
	return c.Context.Value(key)
}
