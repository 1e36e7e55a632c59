package sqlstore

import (
	"context"
	"database/sql"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/typedmove"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

// A ChangeKind is what a [Change] does to an entry.
type ChangeKind string

// The kinds of change, whose values are their names in lower case. A removal is a Delete, a Purge,
// an eviction or the end of a retention.
const (
	Creation = ChangeKind(backend.Creation)
	Move     = ChangeKind(backend.Move)
	Override = ChangeKind(backend.Override)
	Removal  = ChangeKind(backend.Removal)
)

// A Change is one thing that happened to an entry. An ignored event makes no change.
type Change[M any, E fsm.Event] struct {
	Key  store.Key
	Kind ChangeKind
	// Before and After are the machine on either side of the change. After is zero for a removal.
	// Before is zero in the feed, for a creation, and if the entry does not decode.
	Before, After M
	// Record is the change's item in the history. For a creation or a removal it has only a version and a time.
	Record store.Record[E]
	// Cursor is set only by [Store.Changes]. As a query's After, it resumes the feed after this change.
	Cursor string
}

func (s *Store[M, S, E]) recordOf(r *core.Record) store.Record[E] {
	return s.methods.(interface {
		Record(*core.Record) store.Record[E]
	}).Record(r)
}

func (s *Store[M, S, E]) changeOf(key core.Key, change *backend.Change) Change[M, E] {
	record, _ := s.core.DecodeRecord(&change.Record) // this spec has just written it
	return Change[M, E]{
		Key: store.Key(key), Kind: ChangeKind(change.Kind), Record: s.recordOf(&record),
		Before: fsmimpl.Unbox[M](change.Move.Before), After: fsmimpl.Unbox[M](change.Move.After),
	}
}

// BeforeChange has f run inside the transaction of each change that this Store makes and that when
// selects. What f writes to tx commits with the change or not at all. If f fails or panics, both are
// undone, and the caller gets the error or an [fsm.PanicError]. If the change was a timeout's move, the
// timeout stays due and is tried again.
//
// when must be quick, and may be called more than once for a change. The changes that it does not select still
// share transactions. f must not end tx. If it uses the entry that is being changed, it gets [fsm.ErrInvalid].
//
// Even Get can fire a timeout, so BeforeChange fails unless the store was opened with
// [Options.Paused] and has not been used. Every process must add the same functions.
func (s *Store[M, S, E]) BeforeChange(when func(Change[M, E]) bool, f func(ctx context.Context, tx *sql.Tx, change Change[M, E]) error) error {
	return s.core.AddBeforeChange("BeforeChange", core.BeforeChange{
		When: func(key core.Key, c *backend.Change) bool { return when(s.changeOf(key, c)) },
		Run: func(ctx context.Context, tx *sql.Tx, key core.Key, c *backend.Change) error {
			return f(ctx, tx, s.changeOf(key, c))
		},
	})
}

// BeforeCommit is [Store.BeforeChange] for every move of an event, whether the event is fired, joined or a timeout's.
// With it, every move has a transaction of its own.
func (s *Store[M, S, E]) BeforeCommit(f func(ctx context.Context, tx *sql.Tx, key store.Key, move fsm.Move[M, S, E]) error) error {
	run := func(ctx context.Context, tx *sql.Tx, key core.Key, c *backend.Change) error {
		return f(ctx, tx, store.Key(key), typedmove.Of[M, S, E](&c.Move))
	}
	return s.core.AddBeforeChange("BeforeCommit", core.BeforeChange{Every: backend.Move, When: hasEvent, Run: run})
}

// BeforeCreate is [Store.BeforeChange] for every creation.
func (s *Store[M, S, E]) BeforeCreate(f func(ctx context.Context, tx *sql.Tx, key store.Key, m M) error) error {
	run := func(ctx context.Context, tx *sql.Tx, key core.Key, c *backend.Change) error {
		return f(ctx, tx, store.Key(key), fsmimpl.Unbox[M](c.Move.After))
	}
	return s.core.AddBeforeChange("BeforeCreate", core.BeforeChange{Every: backend.Creation, When: isCreation, Run: run})
}

func hasEvent(_ core.Key, c *backend.Change) bool { return c.Move.Event != nil }

func isCreation(_ core.Key, c *backend.Change) bool { return c.Kind == backend.Creation }
