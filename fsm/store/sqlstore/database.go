package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// How a store waits for the lock of an embedded database.
const (
	lockPatience = 30 * time.Second
	minLockPause = 100 * time.Microsecond
	maxLockPause = 5 * time.Millisecond
)

// A database is the tables of one store. It knows nothing of machines.
type database struct {
	*dialect
	pool  *sql.DB
	table string
	// holdTimeout is [Options.HoldTimeout].
	holdTimeout time.Duration
	// sql sets the hold timeout as it takes a lock, and joinedSQL does not.
	sql, joinedSQL [statementCount]string
	// prepared is filled only for an embedded database. PostgreSQL's drivers
	// cache statements themselves, in a way that suits the user's pooler.
	prepared [statementCount]*sql.Stmt
	// turn queues this process's writers for an embedded database, so that
	// they do not poll for its lock against each other.
	turn chan struct{}
}

func openDatabase(ctx context.Context, pool *sql.DB, kind Dialect, table, machine string, hold time.Duration) (*database, error) {
	d := &database{dialect: dialects[kind], pool: pool, table: table, holdTimeout: hold, turn: make(chan struct{}, 1)}
	if d.dialect == nil {
		return nil, request.Invalid("%v is neither sqlstore.SQLite nor sqlstore.PostgreSQL", kind)
	}
	if len(table) > maxTableLength || notInTable.MatchString(table) {
		return nil, request.Invalid("the table name %q is not up to %d lower-case letters, digits and underscores", table, maxTableLength)
	}
	for st := range statementCount {
		text := d.expand(cmp.Or(d.statements[st], sharedStatements[st]), table)
		d.sql[st] = strings.ReplaceAll(text, bounded, d.bound(hold))
		d.joinedSQL[st] = strings.ReplaceAll(text, bounded, "")
	}
	start := time.Now()
	for _, step := range []func() error{
		func() error { return d.configure(ctx, pool) },
		func() error { return d.migrate(ctx, machine) },
		func() error { return d.prepare(ctx) },
	} {
		if err := d.patiently(ctx, start, step); err != nil {
			return nil, errors.Join(fmt.Errorf("sqlstore: opening table %s as %s: %w", table, d.name, err), d.close())
		}
	}
	return d, nil
}

func (d *database) prepare(ctx context.Context) (err error) {
	for st := firstPrepared; d.embedded && st < statementCount && err == nil; st++ {
		if d.sql[st] != "" && d.prepared[st] == nil {
			d.prepared[st], err = d.pool.PrepareContext(ctx, d.sql[st])
		}
	}
	return err
}

func (d *database) close() error {
	var errs []error
	for _, stmt := range d.prepared {
		if stmt != nil {
			errs = append(errs, stmt.Close())
		}
	}
	return errors.Join(errs...)
}

// patiently repeats attempt while an embedded database is locked, until
// lockPatience after start. That is what lets SQLite work with no busy timeout
// set.
func (d *database) patiently(ctx context.Context, start time.Time, attempt func() error) error {
	err := attempt()
	for pause := minLockPause; err != nil && d.embedded && d.conflict(err); pause = min(2*pause, maxLockPause) {
		if time.Since(start) > lockPatience {
			break
		}
		time.Sleep(pause/2 + rand.N(pause/2))
		if err := ctx.Err(); err != nil {
			return err
		}
		err = attempt()
	}
	return err
}

// failure dresses an error of the driver's for the caller.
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
	// SQLite takes its locks before the first row, so no row is seen twice.
	err := d.patiently(ctx, time.Now(), func() error {
		if stmt := d.prepared[st]; stmt != nil {
			return rowsOf(stmt.QueryContext(ctx, args...)).each(each)
		}
		return rowsOf(d.pool.QueryContext(ctx, d.sql[st], args...)).each(each)
	})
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
