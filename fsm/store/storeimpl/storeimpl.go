// Package storeimpl lets fsmkit's own packages work on any [store.Store], also on a user's wrapper
// of one, without its types. Do not use it in code that you write: it changes from release to release.
//
// It imports only the standard library, fsm, store and core.
package storeimpl

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// Store is [store.Store] for any machine.
type Store interface {
	CreateWith(ctx context.Context, key store.Key, m fsmimpl.AnyMachine, policy store.Policy) (Entry, error)
	Get(ctx context.Context, key store.Key) (Entry, error)
	FireWith(ctx context.Context, key store.Key, e fsmimpl.AnyEvent, options store.FireOptions) (Entry, error)
	FireIf(ctx context.Context, key store.Key, e fsmimpl.AnyEvent, check Check) (Entry, error)
	Wait(ctx context.Context, key store.Key, cond func(fsmimpl.AnyMachine) bool) (Entry, error)
	Override(ctx context.Context, key store.Key, m fsmimpl.AnyMachine, options store.FireOptions) (Entry, error)
	Delete(ctx context.Context, key store.Key) error
	Purge(ctx context.Context, key store.Key) error
	List(ctx context.Context, query Query) (Page, error)
	Count(ctx context.Context, query Query) (map[uint16]int, error)
	Records(ctx context.Context, key store.Key, query store.RecordQuery) (store.RecordPage[fsm.Event], error)
	Close() error
}

// A Check is the function of FireIf. [operation.QuickCheck] can be said of it.
type Check func(before, after fsmimpl.AnyMachine, ignored bool) error

// A State is a state of any machine, as far as the structs of package store need one.
type State uint16

// String returns nothing, since only the machine's table has the name.
func (State) String() string { return "" }

// IsFinal returns false, since only the machine's table knows.
func (State) IsFinal() bool { return false }

// Query is [store.Query] for any machine.
type Query = store.Query[State]

// Entry is [store.Entry] for any machine.
type Entry struct {
	Key                                 store.Key
	Machine                             fsmimpl.AnyMachine
	Created, Updated, Finished, Expires time.Time
	Retention                           time.Duration
	Deadlines                           []fsmimpl.Clock
	Parent                              store.Key
	Visits                              []store.Visit[State]
}

// Page is [store.Page] for any machine.
type Page struct {
	Entries []Entry
	Corrupt []*store.CorruptError
	Next    string
}

// Erase returns s without its types.
func Erase[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], s store.Store[M, S, E]) Store {
	return &erased[M, S, E]{def.Plain(), s}
}

type erased[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	def   *fsmimpl.Definition
	store store.Store[M, S, E]
}

func (s *erased[M, S, E]) entry(e store.Entry[M, S], err error) (Entry, error) {
	plain := Entry{Key: e.Key, Machine: fsmimpl.Box(&e.Machine), Created: e.Created, Updated: e.Updated, Finished: e.Finished, Expires: e.Expires, Retention: e.Retention}
	plain.Parent = e.Parent
	for _, visit := range e.Visits {
		plain.Visits = append(plain.Visits, store.Visit[State]{State: State(visit.State), Since: visit.Since, Version: visit.Version})
	}
	for _, deadline := range e.Deadlines {
		plain.Deadlines = append(plain.Deadlines, fsmimpl.Clock{Timeout: s.def.TimeoutOf(uint16(deadline.State), deadline.Name), At: deadline.At})
	}
	return plain, err
}

func typedQuery[S fsm.State](q Query) store.Query[S] {
	return store.Query[S]{
		Namespace: q.Namespace, AllNamespaces: q.AllNamespaces, States: fsmimpl.CastStates[S](q.States), Cursor: q.Cursor, Limit: q.Limit,
		Where: q.Where, UpdatedBefore: q.UpdatedBefore, EnteredBefore: q.EnteredBefore, Parent: q.Parent, Newest: q.Newest,
	}
}

func (s *erased[M, S, E]) CreateWith(ctx context.Context, key store.Key, m fsmimpl.AnyMachine, policy store.Policy) (Entry, error) {
	return s.entry(s.store.CreateWith(ctx, key, fsmimpl.Unbox[M](m), policy))
}

func (s *erased[M, S, E]) Get(ctx context.Context, key store.Key) (Entry, error) {
	return s.entry(s.store.Get(ctx, key))
}

func (s *erased[M, S, E]) FireWith(ctx context.Context, key store.Key, e fsmimpl.AnyEvent, options store.FireOptions) (Entry, error) {
	event, _ := e.(E) // a store refuses nil
	return s.entry(s.store.FireWith(ctx, key, event, options))
}

func (s *erased[M, S, E]) FireIf(ctx context.Context, key store.Key, e fsmimpl.AnyEvent, check Check) (Entry, error) {
	typed := func(move fsm.Move[M, S, E]) error {
		return check(fsmimpl.Box(&move.Before), fsmimpl.Box(&move.After), move.Ignored)
	}
	if operation.IsQuickCheck(ctx, check) {
		ctx = operation.QuickCheck(ctx, typed)
	}
	event, _ := e.(E) // a store refuses nil
	return s.entry(s.store.FireIf(ctx, key, event, typed))
}

func (s *erased[M, S, E]) Wait(ctx context.Context, key store.Key, cond func(fsmimpl.AnyMachine) bool) (Entry, error) {
	return s.entry(s.store.Wait(ctx, key, func(m M) bool { return cond(fsmimpl.Box(&m)) }))
}

func (s *erased[M, S, E]) Delete(ctx context.Context, key store.Key) error {
	return s.store.Delete(ctx, key)
}

func (s *erased[M, S, E]) Close() error { return s.store.Close() }

func (s *erased[M, S, E]) Override(ctx context.Context, key store.Key, m fsmimpl.AnyMachine, options store.FireOptions) (Entry, error) {
	return s.entry(s.store.Override(ctx, key, fsmimpl.Unbox[M](m), options))
}

func (s *erased[M, S, E]) Purge(ctx context.Context, key store.Key) error {
	return s.store.Purge(ctx, key)
}

func (s *erased[M, S, E]) List(ctx context.Context, query Query) (Page, error) {
	page, err := s.store.List(ctx, typedQuery[S](query))
	plain := Page{Entries: make([]Entry, len(page.Entries)), Corrupt: page.Corrupt, Next: page.Next}
	for i := range page.Entries {
		plain.Entries[i], _ = s.entry(page.Entries[i], nil)
	}
	return plain, err
}

func (s *erased[M, S, E]) Count(ctx context.Context, query Query) (map[uint16]int, error) {
	counts, err := s.store.Count(ctx, typedQuery[S](query))
	plain := make(map[uint16]int, len(counts))
	for state, n := range counts {
		plain[uint16(state)] = n
	}
	return plain, err
}

func (s *erased[M, S, E]) Records(ctx context.Context, key store.Key, query store.RecordQuery) (store.RecordPage[fsm.Event], error) {
	page, err := s.store.Records(ctx, key, query)
	plain := store.RecordPage[fsm.Event]{Next: page.Next}
	for _, r := range page.Records {
		plain.Records = append(plain.Records, store.Record[fsm.Event]{
			Version: r.Version, Event: r.Event, At: r.At, EventName: r.EventName, ID: r.ID, Actor: r.Actor, Reason: r.Reason,
			Timeout: r.Timeout, Override: r.Override, Automatic: r.Automatic, Path: r.Path,
		})
	}
	return plain, err
}
