// Package jobtable reads and writes River's table of jobs, where River's client has no method for
// what is needed. The statements are in postgres.sql and sqlite.sql.
//
// It imports only the standard library and River.
package jobtable

import (
	"context"
	"database/sql"
	_ "embed" // for the statements
	"encoding/json"
	"math/bits"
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

// A Table is River's in one database and schema.
type Table struct {
	// Client works no jobs.
	Client     *river.Client[*sql.Tx]
	sqlite     bool
	statements map[string]string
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

// New returns the table in a schema, or for an empty name in the connections' own.
func New(pool *sql.DB, sqlite bool, schema string) (*Table, error) {
	client, err := river.NewClient(Driver(pool, sqlite), &river.Config{Schema: schema})
	if err != nil {
		return nil, err
	}
	text := postgresStatements
	if sqlite {
		text = sqliteStatements
	}
	if schema != "" { // River has checked that it is a plain name
		text = strings.ReplaceAll(text, `"river_`, `"`+schema+`"."river_`)
	}
	t := &Table{Client: client, sqlite: sqlite, statements: map[string]string{}}
	for _, part := range strings.Split(text, "-- name: ")[1:] {
		name, statement, _ := strings.Cut(part, "\n")
		t.statements[name] = strings.TrimSuffix(strings.TrimSpace(statement), ";")
	}
	return t, nil
}

// query runs a statement, and calls each for every row that it returns.
func (t *Table) query(ctx context.Context, tx *sql.Tx, name string, each func(*sql.Rows) error, args ...any) error {
	text := t.statements[name]
	if t.sqlite {
		// To interrupt SQLite would roll back the whole transaction, which may be the user's.
		ctx = context.WithoutCancel(ctx)
	} else {
		// A connection keeps the plan of a text until the table is analysed, and a plan that was made
		// for a small table reads it whole. So the text changes as the table grows.
		text += " -- size " + strconv.Itoa(bits.Len64(uint64(t.highest.Load())/64))
	}
	rows, err := tx.QueryContext(ctx, text, args...)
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

func (t *Table) saw(id int64) {
	if id > t.highest.Load() {
		t.highest.Store(id)
	}
}

// moment returns a time as a parameter. SQLite compares times as text, so this is River's own form.
func (t *Table) moment(at time.Time) string {
	if t.sqlite {
		return at.UTC().Format("2006-01-02 15:04:05.000")
	}
	return at.UTC().Format(time.RFC3339Nano)
}

// jsonText is for this package's own types, which always encode.
func jsonText(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// A Completion is the end of a job whose result is being committed.
type Completion struct {
	ID int64 `json:"id"`
	// Metadata is merged into the job's.
	Metadata any `json:"metadata"`
}

// Complete completes jobs. It reports whether it could do so for them all, which it cannot for one that
// has been completed, cancelled or deleted.
func (t *Table) Complete(ctx context.Context, tx *sql.Tx, jobs []Completion) (all bool, err error) {
	for _, job := range jobs {
		t.saw(job.ID)
	}
	completed := 0
	err = t.query(ctx, tx, "complete", func(*sql.Rows) error {
		completed++
		return nil
	}, jsonText(jobs), t.moment(time.Now()))
	return completed == len(jobs), err
}
