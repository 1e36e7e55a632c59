package stores

import (
	"database/sql"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/internal/tools"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
	claim "github.com/fsmkit/fsmkit/internal/frozen/v2"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
)

// A scriptRunner runs the SQL in a file.
type scriptRunner func(t *testing.T, d database, file string)

func TestSQLiteNoMigrate(t *testing.T) {
	t.Parallel()
	testNoMigrate(t, newSQLite, "sqlite.sql", describeSQLite, func(t *testing.T, d database, file string) {
		script, err := os.ReadFile(file)
		ok(t, err)
		execute(t, d.connect(t), string(script))
	})
}

func TestPostgresNoMigrate(t *testing.T) {
	postgres.Require(t)
	t.Parallel()
	t.Run("psql", func(t *testing.T) { testNoMigrate(t, newPostgres, "postgres.sql", describePostgres, psql) })
	t.Run("goose", func(t *testing.T) {
		tools.Need(t, "goose", "install it as .ci/run does")
		testNoMigrate(t, newPostgres, "postgres.sql", describePostgres, func(t *testing.T, d database, file string) {
			command(t, "goose", "-no-versioning", "-dir", filepath.Dir(file), "postgres", d.DSN, "up")
		})
	})
}

func command(t *testing.T, name string, args ...string) (output []byte) {
	t.Helper()
	output, err := exec.Command(name, args...).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		t.Fatalf("%s %v: %v\n%s", name, args, err, exit.Stderr)
	}
	ok(t, err)
	return output
}

func schemaOf(t *testing.T, d database) string {
	return column[string](t, d.connect(t), `SELECT current_schema()`)[0]
}

func psql(t *testing.T, d database, file string) {
	tools.Need(t, "psql", "install PostgreSQL's client")
	command(t, "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--single-transaction", "--command=SET search_path = "+schemaOf(t, d), "--file="+file, postgres.Require(t))
}

var adviceToRun = regexp.MustCompile(`run the output of: (fsmgen sql .*) SPEC`)

// testNoMigrate does what Open advises, for missing tables and for those of each release.
func testNoMigrate(t *testing.T, newDatabase func(testing.TB) database, dump, describe string, run scriptRunner) {
	long.Only(t)
	for _, version := range []string{"none", "v1", "v2"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			d, fresh := newDatabase(t), newDatabase(t).connect(t)
			table, spec := "fsm_order", "internal/order/order.yaml"
			openWith := func(db *sql.DB, options sqlstore.Options) error {
				return tryOpen(db, d.Dialect, order.OrderMachine, options)
			}
			if version == "v2" {
				table, spec = "fsm_claim", "../../internal/frozen/v2/claim.yaml"
				openWith = func(db *sql.DB, options sqlstore.Options) error {
					return tryOpen(db, d.Dialect, claim.ClaimMachine, options)
				}
			}
			db, entries, options := d.connect(t), 0, sqlstore.Options{NoMigrate: true, Paused: true}
			if version != "none" {
				execute(t, db, frozen(t, version+"/"+dump))
				entries = count(t, db, table)
			}
			before := column[string](t, db, describe)
			err := openWith(db, options)
			mentions(t, err, "NoMigrate", "fsmgen sql")
			same(t, "the schema after the refusal", column[string](t, db, describe), before)

			args := strings.Fields("tool " + adviceToRun.FindStringSubmatch(err.Error())[1] + " " + spec)
			file := filepath.Join(t.TempDir(), "1_store.sql")
			ok(t, os.WriteFile(file, command(t, "go", args...), 0o600))
			run(t, d, file)
			ok(t, errors.Join(openWith(db, options), openWith(fresh, sqlstore.Options{})))
			same(t, "the schema", column[string](t, db, describe), column[string](t, fresh, describe))
			same(t, "the entries that have their visits", count(t, db, table+` WHERE visits IS NOT NULL`), entries)
		})
	}
}

// The ways to back up and restore are those of the manual.

func TestSQLiteBackup(t *testing.T) {
	t.Parallel()
	testBackup(t, newSQLite, func(t *testing.T, d database, withRows bool) database {
		copied := newSQLite(t)
		execute(t, d.connect(t), `VACUUM INTO '`+copied.DSN+`'`)
		if db := copied.connect(t); !withRows {
			for _, table := range column[string](t, db, `SELECT name FROM sqlite_schema WHERE type = 'table'`) {
				execute(t, db, `DELETE FROM "`+table+`"`)
			}
		}
		return copied
	})
}

func TestPostgresBackup(t *testing.T) {
	postgres.Require(t)
	t.Parallel()
	tools.Need(t, "pg_dump", "install PostgreSQL's client")
	testBackup(t, newPostgres, func(t *testing.T, d database, withRows bool) database {
		file, server := filepath.Join(t.TempDir(), "shop.dump"), postgres.Require(t)
		args := []string{"--format=custom", "--file=" + file, "--schema=" + schemaOf(t, d), server}
		if !withRows {
			args = append(args, "--schema-only")
		}
		command(t, "pg_dump", args...)
		execute(t, d.connect(t), `DROP SCHEMA `+schemaOf(t, d)+` CASCADE`)
		command(t, "pg_restore", "--single-transaction", "--dbname="+server, file)
		return d
	})
}

func testBackup(t *testing.T, newDatabase func(testing.TB) database, restored func(t *testing.T, d database, withRows bool) database) {
	options := sqlstore.Options{KeepChanges: time.Hour, Policy: store.Policy{Capacity: 2}, Paused: true}
	for name, withRows := range map[string]bool{"whole": true, "without rows": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, options := newDatabase(t), options
			original, _ := open(t, d, order.OrderMachine, options)
			before := create(t, original, "a", order.OrderData{Hold: time.Hour}, order.OrderEventReserve{})
			cursor, err := original.LatestCursor(t.Context())
			ok(t, errors.Join(err, original.Close()))

			options.NoMigrate = true
			s, db := open(t, restored(t, d, withRows), order.OrderMachine, options)
			entry, err := s.Get(t.Context(), key("a"))
			if withRows {
				ok(t, errors.Join(err, s.Verify(t.Context(), key("a"))))
				same(t, "the entry", entry, before)
			} else {
				is(t, err, store.ErrNotFound)
				is(t, receive(t, startReader(t, s, after(cursor)).ended), sqlstore.ErrCursorExpired)
				cursor, err = s.LatestCursor(t.Context())
				ok(t, err)
				create(t, s, "a", order.OrderData{})
			}
			create(t, s, "b", order.OrderData{})
			is(t, errOf(s.Create(t.Context(), key("c"), before.Machine)), store.ErrFull)
			auditTables(t, db)
			r := startReader(t, s, after(cursor))
			if !withRows {
				r.gets("a 0 creation")
			}
			r.gets("b 0 creation")
		})
	}
}
