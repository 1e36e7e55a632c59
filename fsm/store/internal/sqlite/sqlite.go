// Package sqlite locks, reads and writes a store's tables in SQLite, which has one lock for all writers.
//
// It imports only the standard library, backend and tables.
package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

//go:embed statements.sql
var ownStatements string

//go:embed schema
var schema embed.FS

// maxReaders bounds the connections in use for queries, unless the pool has a limit of its own.
const maxReaders = 8

// Dialect implements [tables.Dialect].
type Dialect struct {
	pool       *sql.DB
	table      string
	statements map[string]string
	prepared   map[string]*sql.Stmt
	readers    *tables.Limiter
	// relaxed accepts connections that do not sync each commit.
	relaxed bool
	// busyTimeout is SQLite's setting on the pool's connections, in milliseconds.
	busyTimeout int64

	// writer is the turn to write. It guards the times below, which say for how long this
	// store has kept the lock without a short gap and without a long one.
	writer                  chan struct{}
	stretchBegan, rushBegan time.Time
	lastRelease             time.Time
}

// New returns the dialect for the store whose main table is named.
func New(pool *sql.DB, table string, relaxed bool) *Dialect {
	d := &Dialect{
		pool: pool, table: table, statements: tables.Statements(ownStatements, table), prepared: map[string]*sql.Stmt{},
		readers: tables.NewLimiter(pool, maxReaders), relaxed: relaxed, writer: make(chan struct{}, 1),
	}
	for name, text := range d.statements {
		// SQLite numbers $N by first appearance, and ?N by N.
		d.statements[name] = tables.Parameter.ReplaceAllString(text, "?$1")
	}
	return d
}

// Name implements [tables.Dialect].
func (d *Dialect) Name() string { return "sqlite" }

// Statement implements [tables.Dialect].
func (d *Dialect) Statement(name string) string { return d.statements[name] }

// Script implements [tables.Dialect].
func (d *Dialect) Script(from int) string { return tables.Script(schema, d.table, from) }

// Saw implements [tables.Dialect]. SQLite's plans do not depend on the size of a table.
func (d *Dialect) Saw(int64) {}

// List implements [tables.Dialect].
func (d *Dialect) List(items []any) any {
	text, _ := json.Marshal(append([]any{}, items...)) // they are numbers and strings
	return string(text)
}

// Classify implements [tables.Dialect]. Every driver passes on SQLite's texts, and they share no type.
func (d *Dialect) Classify(err error) tables.Class {
	switch text := err.Error(); {
	case strings.Contains(text, "database is locked"):
		return tables.Conflict
	case strings.Contains(text, "readonly database"):
		return tables.ReadOnly
	case strings.Contains(text, "constraint failed"):
		return tables.Refused
	default:
		return tables.Other
	}
}

// Migrate implements [tables.Dialect]. Of processes that start together, all but the first to
// write are told that the database is locked, and start again.
func (d *Dialect) Migrate(ctx context.Context, f func(*sql.Tx) error) error {
	return d.retryWhileLocked(ctx, time.Now(), func() error { return tables.InTransaction(ctx, d.pool, sql.LevelDefault, f) })
}

// Prepare implements [tables.Dialect]. A statement cannot be prepared later, since a transaction may
// have the only connection by then.
func (d *Dialect) Prepare(ctx context.Context) error {
	for name, text := range d.statements {
		if strings.Contains(text, ";") { // a driver may prepare only the first of several
			continue
		}
		err := d.retryWhileLocked(ctx, time.Now(), func() (err error) {
			d.prepared[name], err = d.pool.PrepareContext(ctx, text)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Close implements [tables.Dialect].
func (d *Dialect) Close() (err error) {
	for _, stmt := range d.prepared {
		if stmt != nil {
			err = errors.Join(err, stmt.Close())
		}
	}
	return err
}

// Query implements [tables.Dialect]. SQLite takes its locks before the first row, so no row is seen twice.
func (d *Dialect) Query(ctx context.Context, name string, args []any, each tables.Each) error {
	leave, err := d.readers.Enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	return d.retryWhileLocked(ctx, time.Now(), func() error {
		rows, err := d.prepared[name].QueryContext(ctx, args...)
		return tables.ReadRows(rows, err, each)
	})
}
