// Package postgres gives a test a PostgreSQL schema, or a server, of its own.
//
// The tests that use it have "Postgres" in their top-level names, and are run
// by scripts/with-postgres. It imports the standard library and pgx, whose
// driver it registers.
package postgres

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver
)

// Driver is the name to give sql.Open.
const Driver = "pgx"

const dsnVariable = "FSMKIT_POSTGRES_DSN"

// Require skips the test unless there is a server to use, and returns its DSN.
// Tests should keep to a schema from [DSN].
func Require(t testing.TB) string {
	t.Helper()
	dsn := os.Getenv(dsnVariable)
	if dsn == "" {
		t.Skip(dsnVariable + " is not set; run make test-postgres")
	}
	return dsn
}

// DSN returns the address of a new, empty schema, which is dropped when the
// test ends. It can be handed to another process. Call it outside any synctest
// bubble. It skips the test if there is no server.
func DSN(t testing.TB) string {
	t.Helper()
	server := Require(t)
	schema := "fsmkit_test_" + strings.ToLower(rand.Text())
	execute(t, server, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { execute(t, server, "DROP SCHEMA "+schema+" CASCADE") })
	return With(server, "search_path", schema)
}

// With returns dsn, which is a URL or a list of keywords, with one more
// setting. The value has no spaces or quotes.
func With(dsn, name, value string) string {
	address, err := url.Parse(dsn)
	if err != nil || !strings.HasPrefix(address.Scheme, "postgres") {
		return dsn + " " + name + "=" + value
	}
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+name+"="+url.QueryEscape(value), "&")
	return address.String()
}

// execute uses a connection of its own, so that a test with hundreds of
// schemas holds none for them.
func execute(t testing.TB, dsn, statement string) {
	t.Helper()
	db, err := sql.Open(Driver, dsn)
	if err == nil {
		defer db.Close()
		_, err = db.Exec(statement)
	}
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
}
