package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// A database is the tables of one store. It knows nothing of machines.
type database struct {
	*dialect
	pool  *sql.DB
	table string
	// holdTimeout is [Options.HoldTimeout].
	holdTimeout time.Duration

	replacer *strings.Replacer
	sql      [kindCount][statementCount]string
	shapesMu sync.Mutex
	shapes   map[shape]string
	// These are filled only for an embedded database. PostgreSQL's drivers cache
	// statements themselves, in a way that suits the user's pooler.
	prepared     [statementCount]*sql.Stmt
	preparedBulk [bulkCount]*sql.Stmt

	turns
	// busyTimeout is SQLite's setting on the pool's connections, in milliseconds.
	busyTimeout int64
}

func openDatabase(ctx context.Context, pool *sql.DB, kind Dialect, table, machine string, hold time.Duration) (*database, error) {
	d := &database{dialect: dialects[kind], pool: pool, table: table, holdTimeout: hold, shapes: map[shape]string{}, turns: newTurns()}
	if d.dialect == nil {
		return nil, request.Invalid("%v is neither sqlstore.SQLite nor sqlstore.PostgreSQL", kind)
	}
	if len(table) > maxTableLength || notInTable.MatchString(table) {
		return nil, request.Invalid("the table name %q is not up to %d lower-case letters, digits and underscores", table, maxTableLength)
	}
	d.replacer = strings.NewReplacer(d.words...)
	for kind := range kindCount {
		for st := range statementCount {
			d.sql[kind][st] = d.expand(cmp.Or(d.statements[st], sharedStatements[st]), kind)
		}
	}
	start := time.Now()
	for _, step := range []func() error{
		func() error { return d.configure(ctx, d) },
		func() error { return d.migrate(ctx, machine) },
		func() error { return d.prepare(ctx) },
	} {
		if err := d.retryWhileLocked(ctx, start, step); err != nil {
			return nil, errors.Join(fmt.Errorf("sqlstore: opening table %s as %s: %w", table, d.name, err), d.close())
		}
	}
	return d, nil
}

func (d *database) prepare(ctx context.Context) (err error) {
	one := func(stmt **sql.Stmt, text string) {
		if d.embedded && err == nil && text != "" && *stmt == nil {
			*stmt, err = d.pool.PrepareContext(ctx, text)
		}
	}
	for st := firstPrepared; st < statementCount; st++ {
		one(&d.prepared[st], d.sql[alone][st])
	}
	for st := range bulkCount {
		one(&d.preparedBulk[st], d.shapeSQL(shape{used: 1 << st}))
	}
	return err
}

func (d *database) close() error {
	var errs []error
	for _, stmt := range append(d.prepared[:], d.preparedBulk[:]...) {
		if stmt != nil {
			errs = append(errs, stmt.Close())
		}
	}
	return errors.Join(errs...)
}

// failure turns an error of the driver's into one for the caller.
func (d *database) failure(err error) error {
	switch {
	case err == nil:
		return nil
	case d.conflict(err):
		return fmt.Errorf("%w: table %s: %w", store.ErrConflict, d.table, err)
	default:
		return fmt.Errorf("sqlstore: table %s: %w", d.table, err)
	}
}

// A scanner reads one row of a result.
type scanner = func(dest ...any) error

// A reader runs queries, inside a transaction or outside.
type reader interface {
	query(ctx context.Context, st statement, each func(scanner) error, args ...any) error
}

// query calls each for every row, outside any transaction.
func (d *database) query(ctx context.Context, st statement, each func(scanner) error, args ...any) error {
	return d.read(ctx, d.prepared[st], d.sql[alone][st], each, args)
}

// read is query for stmt, or for text if that is nil.
func (d *database) read(ctx context.Context, stmt *sql.Stmt, text string, each func(scanner) error, args []any) error {
	leave, err := d.enter(ctx, d.readers)
	if err != nil {
		return err
	}
	defer leave()
	attempt := func() error {
		if stmt != nil {
			return rowsOf(stmt.QueryContext(ctx, args...)).each(each)
		}
		return rowsOf(d.pool.QueryContext(ctx, text, args...)).each(each)
	}
	// SQLite takes its locks before the first row, so no row is seen twice.
	if d.embedded {
		err = d.retryWhileLocked(ctx, time.Now(), attempt)
	} else {
		err = attempt()
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return d.failure(err)
}

// A result is what a query returned.
type result struct {
	rows *sql.Rows
	err  error
}

func rowsOf(rows *sql.Rows, err error) result { return result{rows, err} }

func (r result) each(f func(scanner) error) error {
	if r.err != nil {
		return r.err
	}
	defer r.rows.Close()
	for r.rows.Next() {
		if err := f(r.rows.Scan); err != nil {
			return err
		}
	}
	return r.rows.Err()
}

// into returns a row function that scans into dest.
func into(dest ...any) func(scanner) error {
	return func(scan scanner) error { return scan(dest...) }
}
