package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
	"github.com/fsmkit/fsmkit/fsm/store/internal/watch"
)

const (
	defaultPollInterval = 250 * time.Millisecond
	defaultHoldTimeout  = 30 * time.Second
)

// Options configures a [Store]. The zero value is valid.
type Options struct {
	// Policy is the default for the entries that this process creates.
	Policy store.Policy
	// Table names the main table, and begins the names of the others: up to 40
	// lower-case letters, digits and underscores. The default is "fsm_" and
	// the machine's name.
	Table string
	// PollInterval is how often the store looks for what other processes have
	// done: commits that a Wait is waiting for, and deadlines that they set.
	// The default is 250 milliseconds.
	PollInterval time.Duration
	// HoldTimeout is how long PostgreSQL lets a transaction of the store's own
	// hold a lock while it hears nothing from this process. Then it rolls the
	// transaction back, so that a frozen process does not stall the others. It
	// therefore bounds a FireIf function too. The default is 30 seconds, and
	// more than 24 days counts as that. It does not apply to a transaction that
	// is joined, and SQLite has no such limit.
	HoldTimeout time.Duration
	// Paused keeps timeouts and retention from running in the background until
	// [Store.Start], so that hooks can be added before an overdue timeout fires.
	Paused bool
	// OnError receives the errors that have no caller: a hook's panic, a
	// timeout that cannot fire, and a failure of the background work, which is
	// tried again. The default logs them with log/slog.
	OnError func(context.Context, error)
}

// Store is a [store.Store] in a SQL database. It always keeps history. While idle
// it has two goroutines, however many entries there are.
type Store[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	linkHolder
	db     *database
	engine *engine.Engine[M, S, E]
	policy store.Policy
	poll   time.Duration

	names *storedNames[S]
	specs specCache

	// Creations under a capacity wait for each other, so they have batches of their own.
	moves                      batcher[*operation[M, S, E]]
	creations, cappedCreations batcher[*creation[M, S]]

	before transactionHooks[M, S, E]
	// used is set by Start and by the first operation.
	used  atomic.Bool
	hooks *engine.Hooks[store.Key, M, S, E]
	// waiters is by seq, which unlike a key is never used again.
	waiters watch.Set[int64, notice[M, S]]
	told    toldVersions
	alarm   *alarm

	// life ends when the store is closed.
	life       context.Context
	end        context.CancelFunc
	started    chan struct{}
	start      sync.Once
	background sync.WaitGroup
}

// Open returns the store for the machines of def in db. It creates or migrates
// its tables, safely when several processes start together, and refuses tables
// from a newer release. It puts a SQLite file in write-ahead log mode.
//
// ctx covers only the opening. Close the store before db.
func Open[M fsm.Machine[S], S fsm.State, E fsm.Event](ctx context.Context, db *sql.DB, dialect Dialect, def *fsm.Definition[M, S, E], options Options) (*Store[M, S, E], error) {
	if _, err := request.Policy(options.Policy).Over(request.Policy{}); err != nil {
		return nil, err
	}
	if options.PollInterval < 0 {
		return nil, request.Invalid("the poll interval is negative (%v)", options.PollInterval)
	}
	if options.HoldTimeout < 0 {
		return nil, request.Invalid("the hold timeout is negative (%v)", options.HoldTimeout)
	}
	table, hold := cmp.Or(options.Table, defaultTable(def.Name())), cmp.Or(options.HoldTimeout, defaultHoldTimeout)
	opened, err := openDatabase(ctx, db, dialect, table, def.Name(), hold)
	if err != nil {
		return nil, err
	}
	life, end := context.WithCancel(context.Background())
	s := &Store[M, S, E]{
		db:      opened,
		engine:  engine.New(def, true),
		policy:  options.Policy,
		poll:    cmp.Or(options.PollInterval, defaultPollInterval),
		hooks:   engine.NewHooks[store.Key, M, S, E](life, store.ErrClosed, options.OnError),
		alarm:   newAlarm(),
		life:    life,
		end:     end,
		started: make(chan struct{}),
	}
	s.names = newStoredNames(def.Table())
	s.fillLink()
	if err := s.register(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.moves.start(life, opened, s.operate)
	s.creations.start(life, opened, s.insertAll)
	s.cappedCreations.start(life, opened, s.insertAll)
	s.background.Go(s.sweepLoop)
	s.background.Go(s.pollLoop)
	if !options.Paused {
		s.Start()
	}
	return s, nil
}

// Start begins the background work of a store that was opened with
// [Options.Paused]. On any other store it does nothing.
func (s *Store[M, S, E]) Start() {
	s.use()
	s.start.Do(func() { close(s.started) })
}

// OnCreate implements [store.Store].
func (s *Store[M, S, E]) OnCreate(hook func(ctx context.Context, key store.Key, m M)) (remove func()) {
	return s.hooks.OnCreate(hook)
}

// OnMove implements [store.Store].
func (s *Store[M, S, E]) OnMove(hook store.Hook[M, S, E]) (remove func()) {
	return s.hooks.On(hooks.OnMove, 0, hook)
}

// OnEnter implements [store.Store].
func (s *Store[M, S, E]) OnEnter(state S, hook store.Hook[M, S, E]) (remove func()) {
	return s.hooks.On(hooks.OnEnter, state, hook)
}

// OnExit implements [store.Store].
func (s *Store[M, S, E]) OnExit(state S, hook store.Hook[M, S, E]) (remove func()) {
	return s.hooks.On(hooks.OnExit, state, hook)
}

// Close implements [store.Store]. It leaves the database open.
func (s *Store[M, S, E]) Close() error {
	s.end()
	s.moves.stop()
	s.creations.stop()
	s.cappedCreations.stop()
	s.background.Wait()
	s.hooks.Close()
	return s.db.close()
}

func (s *Store[M, S, E]) usable(ctx context.Context) error {
	s.use()
	return s.hooks.Usable(ctx)
}

// begin checks what every operation on a key needs.
func (s *Store[M, S, E]) begin(ctx context.Context, key store.Key) error {
	return cmp.Or(request.CheckKey(key.Namespace, key.ID), s.usable(ctx))
}

func about(kind error, key store.Key) error { return fmt.Errorf("%w: %v", kind, key) }
