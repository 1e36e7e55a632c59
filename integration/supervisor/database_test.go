package supervisor

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/internal/testkit/life"
	"github.com/fsmkit/fsmkit/internal/testkit/supervisortest"
	"github.com/fsmkit/fsmkit/supervisor"
)

// A database is an address that can be sent to another process.
type database struct {
	Dialect     sqlstore.Dialect
	Driver, DSN string
	HoldTimeout time.Duration
}

// Neither waits for the disk: these tests kill processes, not the machine.

func newSQLite(t testing.TB) database {
	return database{Dialect: sqlstore.SQLite, Driver: "sqlite", DSN: filepath.Join(t.TempDir(), "tasks.db") + "?_pragma=synchronous(off)"}
}

func newPostgres(t testing.TB) database {
	return database{Dialect: sqlstore.PostgreSQL, Driver: postgres.Driver, DSN: postgres.With(postgres.DSN(t), "synchronous_commit", "off")}
}

// A pooled is a store with a pool of its own.
type pooled[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	store.Store[M, S, E]
	db *sql.DB
}

type pooledTasks = pooled[generated.Task, generated.TaskState, generated.TaskEvent]

func (p pooled[M, S, E]) Close() error { return errors.Join(p.Store.Close(), p.db.Close()) }

func (d database) open(ctx context.Context) (supervisor.Store, error) {
	return openFor(ctx, d, generated.TaskMachine)
}

func (d database) openEdited(ctx context.Context) (supervisor.Store, error) {
	tasks, err := openFor(ctx, d, life.TaskMachine)
	return supervisortest.Disguise(tasks), err
}

func openFor[M fsm.Machine[S], S fsm.State, E fsm.Event](ctx context.Context, d database, def *fsm.Definition[M, S, E]) (store.Store[M, S, E], error) {
	db, err := sql.Open(d.Driver, d.DSN)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(8)
	db.SetMaxIdleConns(8)
	tasks, err := sqlstore.Open(ctx, db, d.Dialect, def, sqlstore.Options{HoldTimeout: d.HoldTimeout})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return pooled[M, S, E]{tasks, db}, nil
}
