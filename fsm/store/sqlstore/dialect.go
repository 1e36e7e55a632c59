package sqlstore

import (
	"context"
	"database/sql"
	"strconv"
	"time"
)

// A Dialect says which kind of database is behind a *sql.DB.
type Dialect int

const (
	// SQLite is version 3.51.3 or later, in a file on a local disk. Earlier
	// versions, but for the patch releases 3.44.6 and 3.50.7, have a rare race
	// that can corrupt a file in write-ahead log mode. It is tested with the
	// drivers modernc.org/sqlite and github.com/mattn/go-sqlite3.
	SQLite Dialect = iota + 1
	// PostgreSQL is tested at versions 15 and 18, with the drivers
	// github.com/jackc/pgx/v5/stdlib and github.com/lib/pq.
	PostgreSQL
)

// String returns the name of the database.
func (d Dialect) String() string {
	if known, ok := dialects[d]; ok {
		return known.name
	}
	return "Dialect(" + strconv.Itoa(int(d)) + ")"
}

var dialects = map[Dialect]*dialect{SQLite: &sqlite, PostgreSQL: &postgres}

// A dialect is all that differs between the databases.
type dialect struct {
	name string
	// embedded means that the database runs in this process and has one lock
	// for all writers.
	embedded bool
	// isolation is that of the store's own transactions.
	isolation sql.IsolationLevel
	// words fills in the <names> in the shared statements.
	words []string
	// statements holds those that are not shared. An empty one is not needed.
	statements map[statement]string
	// bound returns what stands for [bounded] in the store's own transactions.
	bound func(hold time.Duration) string
	// shortWait is what stands for [shortWait] in a batch.
	shortWait string
	// version1 makes the tables of the first release, and each of revisions leads on
	// from the one before. Once released, neither changes.
	version1  []string
	revisions [][]string
	// configure runs before anything else, and proves the dialect right.
	configure func(context.Context, *database) error
	// conflict reports whether err means that another transaction won.
	conflict func(error) bool
	// readOnly reports whether err means that this connection may not write.
	readOnly func(error) bool
}
