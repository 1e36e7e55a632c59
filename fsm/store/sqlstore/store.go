package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/sqlite"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

// Store is a [store.Store] in a SQL database: it has that interface's methods as well as those
// below. It always keeps history. While idle it has one goroutine and one timer, however many entries there are.
//
// Calls that come together share a transaction. A FireIf has one of its own, so on SQLite its function holds
// up every other writer, and on PostgreSQL the move fails if that takes longer than [Options.HoldTimeout].
// Close leaves the database open.
type Store[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	methods[M, S, E]
	holder
	core *core.Store
}

// These keep the embedded fields unexported.
type (
	methods[M fsm.Machine[S], S fsm.State, E fsm.Event] = store.Store[M, S, E]
	holder                                              = core.Holder
)

// ErrUpgradeNeeded means that a query needs an index which some of the stored entries
// were written without. [Store.Upgrade] builds it.
var ErrUpgradeNeeded = tables.ErrUpgradeNeeded

// Open returns the store for the machines of def in db. It creates or migrates
// its tables, safely when several processes start together, and refuses tables
// from a newer release. It puts a SQLite file in write-ahead log mode.
//
// ctx covers only the opening. Close the store before db.
func Open[M fsm.Machine[S], S fsm.State, E fsm.Event](ctx context.Context, db *sql.DB, dialect Dialect, def *fsm.Definition[M, S, E], options Options) (*Store[M, S, E], error) {
	c, err := open(ctx, db, dialect, def.Plain(), options)
	if err != nil {
		return nil, err
	}
	return &Store[M, S, E]{store.Typed[M, S, E](c, nil), core.Hold(c), c}, nil
}

func open(ctx context.Context, db *sql.DB, dialect Dialect, def *fsmimpl.Definition, options Options) (*core.Store, error) {
	if err := options.complete(def.Name); err != nil {
		return nil, err
	}
	coreOptions := core.Options{Policy: core.Policy(options.Policy), History: true, OnError: options.OnError, Poll: options.PollInterval}
	if dialect == SQLite {
		coreOptions.OneWriter = sqlite.MaxLockWait
	}
	c := core.New(def, coreOptions, corrupt)
	opened, err := openTables(ctx, db, dialect, c, options)
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.Open(opened)
	if !options.Paused {
		c.Start()
	}
	return c, nil
}

func openTables(ctx context.Context, db *sql.DB, dialect Dialect, c *core.Store, options Options) (*tables.Tables, error) {
	d, err := dialect.open(db, options, func(err error) { c.Report(c.Life, err) })
	if err != nil {
		return nil, err
	}
	t, err := tables.Open(ctx, tables.Options{Def: c.Def, Pool: db, Dialect: d, Table: options.Table, NoMigrate: options.NoMigrate})
	if policy := options.Policy; err == nil && (isLimit(policy.Capacity) || isLimit(policy.NamespaceCapacity)) {
		err = t.StartCounting(ctx)
	}
	if err == nil {
		err = t.KeepChanges(ctx, options.KeepChanges)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("sqlstore: opening table %s as %v: %w", options.Table, dialect, err), d.Close())
	}
	return t, nil
}

func corrupt(key core.Key, reason string) error {
	return &store.CorruptError{Key: store.Key(key), Reason: reason}
}

func isLimit(capacity int) bool { return capacity != 0 && capacity != store.Unlimited }

// Start begins the background work of a store that was opened with
// [Options.Paused]. On any other store it does nothing.
func (s *Store[M, S, E]) Start() { s.core.Start() }
