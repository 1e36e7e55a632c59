//go:build otherdrivers

package stores

import (
	"database/sql"
	"database/sql/driver"
	"strings"

	_ "github.com/lib/pq"
	"github.com/mattn/go-sqlite3"
)

// These are behind a build tag because go-sqlite3 needs a C compiler, and a minute of it.
func init() {
	sqliteDriver, postgresDriver = "sqlite3-synced", "postgres"
	sql.Register(sqliteDriver, &syncedSQLite{})
}

// syncedSQLite asks for synchronous=FULL, as the manual says to. A store refuses the
// driver's own default, which is NORMAL.
type syncedSQLite struct{ sqlite3.SQLiteDriver }

// Open puts the setting last, because the driver heeds the first, and a test may have its own.
func (d *syncedSQLite) Open(dsn string) (driver.Conn, error) {
	switch {
	case strings.Contains(dsn, "?"):
		dsn += "&_synchronous=FULL"
	case dsn != "":
		dsn += "?_synchronous=FULL"
	}
	return d.SQLiteDriver.Open(dsn)
}
