// Package tables keeps a store's entries in SQL tables. It knows what the rows mean, and leaves to
// a [Dialect] how one database locks, reads and writes them. Users' text reaches the database only
// as parameters.
//
// It imports only the standard library, fsmimpl, backend and batch.
package tables

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// Tables implements [backend.Database].
type Tables struct {
	Options
	spec  int64
	names *storedNames
	// settings is the latest that has been read of what all processes share.
	settings atomic.Pointer[settings]
	// jobs is what this process has declared.
	jobs atomic.Pointer[declaredJobs]
}

// Options says which tables to open.
type Options struct {
	Def     *fsmimpl.Definition
	Pool    *sql.DB
	Dialect Dialect
	// Table names the main one.
	Table string
	// NoMigrate refuses tables that are missing or behind, in place of running DDL.
	NoMigrate bool
}

// Open creates or migrates the tables, and leaves them ready to use.
func Open(ctx context.Context, options Options) (*Tables, error) {
	t := &Tables{Options: options, spec: backend.SpecNumber(options.Def.Table), names: newStoredNames(options.Def.Table)}
	t.settings.Store(new(settings))
	t.jobs.Store(&declaredJobs{waitingFor: t.Dialect.List(t.names.clocks)})
	for _, step := range []func(context.Context) error{t.Dialect.Configure, t.migrate, t.Dialect.Prepare, t.register, t.convert} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// Close implements [backend.Backend]. It leaves the pool open.
func (t *Tables) Close() error { return t.Dialect.Close() }

// failure turns an error of the driver's into one for the caller.
func (t *Tables) failure(err error) error {
	if err == nil || errors.Is(err, backend.ErrLocked) {
		return err
	}
	if class := t.Dialect.Classify(err); class == Conflict || class == LockTimeout {
		return fmt.Errorf("%w: table %s: %w", backend.ErrConflict, t.Table, err)
	}
	return fmt.Errorf("sqlstore: table %s: %w", t.Table, err)
}

// A reader runs queries, inside a transaction or outside.
type reader func(name string, each Each, args ...any) error

// outside returns the reader that uses no transaction.
func (t *Tables) outside(ctx context.Context) reader {
	return func(name string, each Each, args ...any) error {
		err := t.Dialect.Query(ctx, name, args, each)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		return t.failure(err)
	}
}

// into returns a row function that scans into dest.
func into(dest ...any) Each {
	return func(scan func(...any) error) error { return scan(dest...) }
}

// numbers returns the one column of a query.
func (read reader) numbers(name string, args ...any) (numbers []int64, err error) {
	err = read(name, func(scan func(...any) error) error {
		numbers = append(numbers, 0)
		return scan(&numbers[len(numbers)-1])
	}, args...)
	return numbers, err
}

func (t *Tables) numberList(numbers []int64) any {
	items := make([]any, len(numbers))
	for i, n := range numbers {
		items[i] = n
	}
	return t.Dialect.List(items)
}

// Get implements [backend.Backend].
func (t *Tables) Get(ctx context.Context, key backend.Key) (*backend.Entry, error) {
	var rows rowList
	name := "getEntry"
	if t.Dialect.Statement(name) == "" {
		name = "readEntry"
	}
	if err := t.outside(ctx)(name, rows.scan, key.Namespace, key.ID); err != nil || len(rows) == 0 {
		return nil, err
	}
	return t.decode(rows[0]), nil
}

// Entries implements [backend.Database].
func (t *Tables) Entries(ctx context.Context, seqs []int64) ([]*backend.Entry, error) {
	var rows rowList
	err := t.outside(ctx)("readEntries", rows.scan, t.numberList(seqs))
	return t.decodeAll(rows), err
}

// Versions implements [backend.Database].
func (t *Tables) Versions(ctx context.Context, seqs []int64) (map[int64]uint64, error) {
	return t.readVersions(t.outside(ctx), seqs)
}

func (t *Tables) readVersions(read reader, seqs []int64) (map[int64]uint64, error) {
	versions := make(map[int64]uint64, len(seqs))
	return versions, read("readVersions", func(scan func(...any) error) error {
		var seq int64
		var version uint64
		err := scan(&seq, &version)
		versions[seq] = version
		return err
	}, t.numberList(seqs))
}

// inOrder returns the name of a statement for the order of a page.
func inOrder(name string, page backend.Page) string {
	if page.Newest {
		return name + "Newest"
	}
	return name
}

// Records implements [backend.Backend].
func (t *Tables) Records(ctx context.Context, seq int64, page backend.Page) (records []backend.Record, err error) {
	err = t.outside(ctx)(inOrder("readRecords", page), func(scan func(...any) error) error {
		var r backend.Record
		err := scan(&r.Version, &r.At, &r.Name, &r.Args, &r.Note, &r.Checkpoint)
		records = append(records, r)
		return err
	}, seq, page.Low, page.High, cmp.Or(int64(page.Limit), math.MaxInt64))
	return records, err
}

// Upcoming implements [backend.Backend].
func (t *Tables) Upcoming(ctx context.Context, after backend.Micros) (due, expires backend.Micros, err error) {
	var own, waiting, expiry moment
	err = t.outside(ctx)("readUpcoming", into(&own, &waiting, &expiry), int64(after), t.jobs.Load().waitingFor)
	return backend.Micros(min(own, waiting)), backend.Micros(expiry), err
}

// Due implements [backend.Backend].
func (t *Tables) Due(ctx context.Context, after backend.Due, by backend.Micros, limit int) (found []backend.Due, err error) {
	add := func(scan func(...any) error) error {
		var due backend.Due
		err := scan(&due.At, &due.Seq, &due.Owed)
		found = append(found, due)
		return err
	}
	read, args := t.outside(ctx), []any{int64(by), int64(after.At), after.Seq, limit}
	if err := read("readDue", add, args...); err != nil {
		return nil, err
	}
	err = read("readWaiting", add, append(args, t.jobs.Load().waitingFor)...)
	slices.SortFunc(found, backend.Due.Compare)
	return found[:min(len(found), limit)], err
}
