package sqlstore

import (
	"database/sql"
	"strconv"

	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/postgres"
	"github.com/fsmkit/fsmkit/fsm/store/internal/sqlite"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

// A Dialect says which kind of database is behind a *sql.DB.
type Dialect int

const (
	// SQLite is version 3.51.3 or later, in a file on a local disk. Open refuses earlier
	// versions, but for the patch releases 3.44.6 and 3.50.7, because a rare race
	// in them can corrupt a file in write-ahead log mode. It is tested with the
	// drivers modernc.org/sqlite and github.com/mattn/go-sqlite3.
	SQLite Dialect = iota + 1
	// PostgreSQL is tested at versions 15 and 18, with the drivers
	// github.com/jackc/pgx/v5/stdlib and github.com/lib/pq.
	PostgreSQL
)

// String returns the name of the database.
func (d Dialect) String() string {
	switch d {
	case SQLite:
		return "SQLite"
	case PostgreSQL:
		return "PostgreSQL"
	default:
		return "Dialect(" + strconv.Itoa(int(d)) + ")"
	}
}

func (d Dialect) open(db *sql.DB, options Options, report func(error)) (tables.Dialect, error) {
	switch d {
	case SQLite:
		return sqlite.New(db, options.Table, options.AllowLostCommits), nil
	case PostgreSQL:
		return postgres.New(db, options.Table, options.HoldTimeout, report), nil
	default:
		return nil, core.Invalid("%v is neither sqlstore.SQLite nor sqlstore.PostgreSQL", d)
	}
}
