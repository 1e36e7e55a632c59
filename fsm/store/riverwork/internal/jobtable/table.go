// Package jobtable reads and writes River's table of jobs, where River's client has no method for
// what is needed. The statements are in postgres.sql and sqlite.sql.
//
// It imports only the standard library, River and backend.
package jobtable

import (
	"context"
	"database/sql"
	_ "embed" // for the statements
	"encoding/json"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

var (
	//go:embed postgres.sql
	postgresStatements string
	//go:embed sqlite.sql
	sqliteStatements string
)

var comment = regexp.MustCompile(`(?m)^--.*\n`)

// Options says where River's table is.
type Options struct {
	Pool   *sql.DB
	SQLite bool
	// Schema is empty for the connections' own.
	Schema string
	// Store is the main table of the store whose jobs are meant.
	Store string
	// Deadline is how long a statement may take outside a transaction.
	Deadline time.Duration
	// Transact is for SQLite. It commits what f does, in the store's turn to write.
	Transact func(ctx context.Context, f func(context.Context, *sql.Tx) error) error
}

// A Table is River's, as far as it holds the jobs of one store.
type Table struct {
	Options
	// client works no jobs.
	client     *river.Client[*sql.Tx]
	statements map[string]string
	prepared   map[string]*sql.Stmt
	// highest is the highest ID that has been seen, which shows how large the table has grown.
	highest atomic.Int64
}

// Driver returns River's driver for a pool.
func Driver(pool *sql.DB, sqlite bool) riverdriver.Driver[*sql.Tx] {
	if sqlite {
		return riversqlite.New(pool)
	}
	return riverdatabasesql.New(pool)
}

// New does not use the database.
func New(options Options) (*Table, error) {
	client, err := river.NewClient(Driver(options.Pool, options.SQLite), &river.Config{Schema: options.Schema})
	if err != nil {
		return nil, err
	}
	text := postgresStatements
	if options.SQLite {
		text = sqliteStatements
	}
	if options.Schema != "" { // River has checked that it is a plain name
		text = strings.ReplaceAll(text, `"river_`, `"`+options.Schema+`"."river_`)
	}
	t := &Table{Options: options, client: client, statements: map[string]string{}}
	for _, part := range strings.Split(text, "-- name: ")[1:] {
		name, statement, _ := strings.Cut(part, "\n")
		t.statements[name] = strings.TrimSuffix(strings.TrimSpace(comment.ReplaceAllString(statement, "")), ";")
	}
	return t, nil
}

// Prepare compiles the statements that every job needs, which on SQLite takes longer than to run them. It comes
// before any other use, once River has its tables. They are closed when life ends.
func (t *Table) Prepare(ctx, life context.Context) error {
	if !t.SQLite {
		return nil
	}
	t.prepared = map[string]*sql.Stmt{}
	for _, name := range []string{"complete", "insertStarted", "start", "settle"} {
		stmt, err := t.Pool.PrepareContext(ctx, t.statements[name])
		if err != nil {
			return err
		}
		t.prepared[name] = stmt
		context.AfterFunc(life, func() { _ = stmt.Close() })
	}
	return nil
}

// text returns that of a statement. A connection to PostgreSQL keeps the plan of a text until the table is
// analysed, and a plan that was made for a small table reads it whole. So the text changes as the table grows.
func (t *Table) text(name string) string {
	return t.statements[name] + " /* size " + strconv.Itoa(bits.Len64(uint64(t.highest.Load())/64)/2) + " */"
}

// A querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// An each is called for every row that a statement returns.
type each func(*sql.Rows) error

func (t *Table) query(ctx context.Context, q querier, name string, each each, args ...any) error {
	if _, inTransaction := q.(*sql.Tx); t.SQLite && inTransaction {
		// To interrupt SQLite would roll back the whole transaction, which may be the user's.
		ctx = context.WithoutCancel(ctx)
	}
	var rows *sql.Rows
	var err error
	if tx, inTransaction := q.(*sql.Tx); inTransaction && t.prepared[name] != nil {
		rows, err = tx.StmtContext(ctx, t.prepared[name]).QueryContext(ctx, args...)
	} else {
		rows, err = q.QueryContext(ctx, t.text(name), args...)
	}
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// read runs a statement outside any transaction.
func (t *Table) read(ctx context.Context, name string, each each, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, t.Deadline)
	defer cancel()
	return t.query(ctx, t.Pool, name, each, args...)
}

// write runs a statement in tx or, if that is nil, commits it by itself.
func (t *Table) write(ctx context.Context, tx *sql.Tx, name string, each each, args ...any) error {
	switch {
	case tx != nil:
		return t.query(ctx, tx, name, each, args...)
	case t.SQLite:
		return t.Transact(ctx, func(ctx context.Context, tx *sql.Tx) error { return t.query(ctx, tx, name, each, args...) })
	default:
		return t.read(ctx, name, each, args...)
	}
}

// collect returns the function that appends a statement's one column to ids.
func (t *Table) collect(ids *[]int64) each {
	return func(rows *sql.Rows) error {
		var id int64
		err := rows.Scan(&id)
		*ids = append(*ids, id)
		t.saw(id)
		return err
	}
}

func (t *Table) saw(id int64) {
	if id > t.highest.Load() {
		t.highest.Store(id)
	}
}

// moment returns a time as a parameter. SQLite compares times as text, so this is River's own form.
func (t *Table) moment(at time.Time) string {
	if t.SQLite {
		return at.UTC().Format("2006-01-02 15:04:05.000")
	}
	return at.UTC().Format(time.RFC3339Nano)
}

// jsonText is for values that always encode.
func jsonText(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
