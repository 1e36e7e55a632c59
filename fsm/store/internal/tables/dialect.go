package tables

import (
	"context"
	"database/sql"
	_ "embed" // for the statements
	"regexp"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// A Dialect is all that differs between the databases: how each one locks, reads and writes.
// Its methods take statements by name, and return the driver's errors.
type Dialect interface {
	// Name is as fsmgen sql takes it.
	Name() string
	// Configure comes first, and proves the dialect right. Prepare follows the migration.
	Configure(ctx context.Context) error
	Prepare(ctx context.Context) error
	// Migrate runs f in a transaction that keeps other migrations out, and tries again while others
	// have the tables locked.
	Migrate(ctx context.Context, f func(*sql.Tx) error) error
	// Statement returns the text of one.
	Statement(name string) string
	// Script returns the SQL that brings the tables to [Version] from an earlier one, or for zero from nothing.
	Script(from int) string

	// Query runs a statement outside any transaction.
	Query(ctx context.Context, name string, args []any, each Each) error
	// Begin starts a transaction, or takes part in mode.Outer. It ends with ctx.
	Begin(ctx context.Context, mode backend.Mode) (Conn, error)
	// List returns a list of numbers or of strings as one parameter.
	List(items []any) any
	// Saw is told the number of an entry, which shows how large the tables have grown.
	Saw(seq int64)

	// Classify says what an error of the driver's means.
	Classify(err error) Class
	Close() error
}

// A Conn is one transaction of a [Dialect].
type Conn interface {
	SQL() *sql.Tx
	Query(ctx context.Context, name string, args []any, each Each) error
	// ForRows runs statements, each once for every row of its values. They must not depend on
	// one another. Only a single one can return anything.
	ForRows(ctx context.Context, statements []Rows, each Each) error
	// Lock and LockNumbered give each the columns of readEntry. A key is a namespace and an id.
	Lock(ctx context.Context, keys [][]any, each Each) error
	LockNumbered(ctx context.Context, seqs any, each Each) error
	// Call runs code that may use the transaction. Its failure is that the transaction has not survived that.
	Call(ctx context.Context, f func(context.Context) error) (refusal, failure error)
	// Commit is only for a transaction that Begin has started. End rolls that back if it has
	// not been committed.
	Commit() error
	End()
}

// A Carrier is a [Conn] that adds a statement to its next writes. Flush runs it if there have been none.
type Carrier interface {
	backend.Carrier
	Flush(ctx context.Context) error
}

// Rows is a statement, and the values for each run of it.
type Rows struct {
	Name   string
	Values [][]any
}

// Each is called for every row of a result. It is nil for a statement that returns none.
type Each = func(scan func(dest ...any) error) error

// ReadRows gives each the rows that a query has returned.
func ReadRows(rows *sql.Rows, err error, each Each) error {
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := each(rows.Scan); err != nil {
			return err
		}
	}
	return rows.Err()
}

// A Class is what an error of a driver's means.
type Class uint8

// The classes of error.
const (
	// Other is any failure, after which a commit may or may not have been made.
	Other Class = iota
	// Conflict means that another transaction won, and LockTimeout that one held a lock for too long.
	Conflict
	LockTimeout
	// ReadOnly means that the connection may not write.
	ReadOnly
	// Refused means that the server refused a statement or a commit, as for a constraint.
	Refused
)

//go:embed statements.sql
var sharedStatements string

// exampleTable is the name of the main table in the files of SQL.
const exampleTable = "fsm_machine"

// Parameter matches one in a statement.
var Parameter = regexp.MustCompile(`\$(\d+)`)

var comment = regexp.MustCompile(`(?m)^--.*\n`)

// Rename returns SQL from one of the files as it is for another main table.
func Rename(text, table string) string { return strings.ReplaceAll(text, exampleTable, table) }

// Statements returns the shared statements and a dialect's own by their names, for a main table.
// Each that has an order also has a twin for the newest first, whose name ends with "Newest".
func Statements(own, table string) map[string]string {
	statements := map[string]string{}
	for _, part := range strings.Split(sharedStatements+own, "-- name: ")[1:] {
		name, text, _ := strings.Cut(part, "\n")
		text = strings.TrimSuffix(strings.TrimSpace(comment.ReplaceAllString(text, "")), ";")
		statements[name] = Rename(text, table)
		if strings.Contains(text, " ASC") {
			statements[name+"Newest"] = Rename(strings.ReplaceAll(text, " ASC", " DESC"), table)
		}
	}
	return statements
}
