package supervisor

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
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
type pooled struct {
	supervisor.Store
	db *sql.DB
}

func (p pooled) Close() error { return errors.Join(p.Store.Close(), p.db.Close()) }

func (d database) open(ctx context.Context) (supervisor.Store, error) {
	db, err := sql.Open(d.Driver, d.DSN)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(8)
	db.SetMaxIdleConns(8)
	tasks, err := sqlstore.Open(ctx, db, d.Dialect, generated.TaskMachine, sqlstore.Options{HoldTimeout: d.HoldTimeout})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return pooled{tasks, db}, nil
}
