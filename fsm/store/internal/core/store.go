// Package core is every store, without its types and whatever holds its entries. An operation
// has one path, which operation.go begins with.
//
// Package store imports this one, so the structs of store's that are needed here are repeated,
// and the compiler checks each conversion between the two.
//
// It imports only the standard library, fsm, and the packages beside it that are no backend.
package core

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
	"github.com/fsmkit/fsmkit/fsm/store/internal/sweep"
)

// A Key is store.Key.
type Key = backend.Key

// Options configures a [Store].
type Options struct {
	Policy Policy
	// History sends every value and event through JSON and goes on with what comes back, so
	// that what is recorded is exactly what happened.
	History bool
	OnError func(context.Context, error)
	// Poll is how often a database is asked what other processes have done.
	Poll time.Duration
	// OneWriter is as in [batch.Batcher].
	OneWriter time.Duration
}

// A Store is made in two steps, because its backend needs its Life and its Report.
type Store struct {
	Def *fsmimpl.Definition
	// Life ends when the store is closed.
	Life context.Context
	// Tracer is set by otelstore.
	Tracer atomic.Pointer[Tracer]

	// corrupt returns a store.CorruptError.
	corrupt func(key Key, reason string) error
	options Options
	spec    int64
	end     context.CancelFunc
	backend backend.Backend
	// database is the backend, unless that is in memory.
	database backend.Database
	hooks    *hooks.Keyed
	waiters  waiters
	sweeper  *sweep.Sweeper
	poller   sync.WaitGroup
	// committed is raised by this store's commits, and nudged by news of others'.
	committed, nudged signal
	afterClose        []func()
	// Creations under a capacity wait for each other, so they have batches of their own.
	moves, creations, cappedCreations batch.Batcher
	// turns queues this process's callers for one entry, and taking keeps its FireNext calls apart.
	turns, taking keyedLocks
	firstPages    firstPages

	// used is set by Start and by the first operation. Until then, setup guards the two below.
	used     atomic.Bool
	setup    sync.Mutex
	before   []BeforeChange
	follower Follower
}

var logError = fsmimpl.ErrorLogger("store: background work failed")

// New returns a store that needs [Store.Open].
func New(def *fsmimpl.Definition, options Options, corrupt func(key Key, reason string) error) *Store {
	s := &Store{Def: def, corrupt: corrupt, options: options, spec: backend.SpecNumber(def.Table)}
	if options.OnError == nil {
		s.options.OnError = logError
	}
	s.Life, s.end = context.WithCancel(context.Background())
	s.hooks = hooks.NewKeyed(s.Life, s.Report)
	return s
}

// Open gives the store its backend. Timeouts and retention wait for [Store.Start].
func (s *Store) Open(b backend.Backend) {
	s.backend = b
	s.database, _ = b.(backend.Database)
	atOnce := 1
	if s.database != nil && s.options.OneWriter == 0 {
		atOnce = batch.MaxAtOnce
	}
	var trim func(context.Context) error
	if s.database != nil {
		trim = s.database.TrimChanges
	}
	s.sweeper = sweep.New(sweep.Options{
		Life: s.Life, Backend: b, Poll: s.options.Poll, AtOnce: atOnce, Trim: trim,
		Fire: s.attendTo, Expire: s.removeExpired, Shares: func() bool { return s.mayShare(backend.Move) },
		Report: func(err error) { s.Report(s.Life, err) },
	})
	for _, batcher := range []*batch.Batcher{&s.moves, &s.creations, &s.cappedCreations} {
		batcher.Life, batcher.Run, batcher.OneWriter = s.Life, s.runBatch, s.options.OneWriter
	}
	if s.database != nil {
		s.waiters.nudge = make(chan struct{}, 1)
		s.poller.Go(s.pollForWaiters)
	}
}

// Backend returns what holds the store's entries.
func (s *Store) Backend() backend.Backend { return s.backend }

// Start begins the background work.
func (s *Store) Start() {
	s.use()
	s.sweeper.Start()
}

// Close is store.Store's.
func (s *Store) Close() error {
	s.end()
	if s.backend == nil {
		return nil
	}
	s.moves.Stop()
	s.creations.Stop()
	s.cappedCreations.Stop()
	s.sweeper.Stop()
	s.poller.Wait()
	s.hooks.Close()
	err := s.backend.Close()
	for _, f := range s.afterClose {
		f()
	}
	return err
}

// AfterClose has the end of Close call f, once. It is for whoever opens the store.
func (s *Store) AfterClose(f func()) { s.afterClose = append(s.afterClose, sync.OnceFunc(f)) }

// AddHook adds one of the hooks of store.Store.
func (s *Store) AddHook(kind hooks.Kind, state uint16, run func(context.Context, Key, *fsmimpl.Move)) (remove func()) {
	return s.hooks.Add(kind, state, s.Def.StateName(state), run)
}

// Report passes on an error that no caller is there to receive. The handler is
// the user's code, so no lock may be held.
func (s *Store) Report(ctx context.Context, err error) {
	defer func() {
		if p := recover(); p != nil {
			logError(ctx, fmt.Errorf("store: the error handler panicked (%v) on: %w", p, err))
		}
	}()
	s.options.OnError(ctx, err)
}

// Unused reports whether an operation would be the store's first, after which it takes no more
// functions for its transactions.
func (s *Store) Unused() bool { return !s.used.Load() }

func (s *Store) use() {
	if !s.used.Load() {
		s.setup.Lock()
		defer s.setup.Unlock()
		s.used.Store(true)
	}
}

// usable returns why no operation can be made under ctx, if none can.
func (s *Store) usable(ctx context.Context) error {
	s.use()
	if s.Life.Err() != nil {
		return backend.ErrClosed
	}
	return ctx.Err()
}

// Invalid returns an error that matches [fsm.ErrInvalid].
func Invalid(format string, args ...any) error {
	return sentinel.Explain(fsm.ErrInvalid, "store: "+fmt.Sprintf(format, args...))
}

func about(kind error, key Key) error { return fmt.Errorf("%w: %v", kind, key) }

// A Holder is embedded in a typed store, to whose exported API it adds nothing.
type Holder struct{ store *Store }

// Hold returns the holder of s.
func Hold(s *Store) Holder { return Holder{s} }

func (h Holder) core() *Store { return h.store }

// Of returns the core of a typed store, or nil if it is not one of this module's.
func Of(typed any) *Store {
	if holder, ok := typed.(interface{ core() *Store }); ok {
		return holder.core()
	}
	return nil
}
