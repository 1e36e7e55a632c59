package stores

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	_ "modernc.org/sqlite"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/bulk"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

type (
	orders     = sqlstore.Store[order.Order, order.OrderState, order.OrderEvent]
	orderEntry = store.Entry[order.Order, order.OrderState]
)

// A database is the address of an empty one. Its fields are exported so that it
// can be sent to another process.
type database struct {
	Dialect     sqlstore.Dialect
	Driver, DSN string
}

// The drivers under test. The build tag otherdrivers replaces them.
var sqliteDriver, postgresDriver = "sqlite", postgres.Driver

// newSQLite has the driver's default settings, as a new user would.
func newSQLite(t testing.TB) database {
	return database{sqlstore.SQLite, sqliteDriver, filepath.Join(t.TempDir(), "store.db")}
}

func newPostgres(t testing.TB) database {
	return database{sqlstore.PostgreSQL, postgresDriver, postgres.DSN(t)}
}

// unsynced spares a test that no crash follows from waiting for the disk.
func (d database) unsynced() database {
	if d.Dialect == sqlstore.SQLite {
		return d.with("synchronous", "off")
	}
	return d.with("synchronous_commit", "off")
}

// with returns d with one more setting. SQLite's are pragmas, unless they begin with an underscore.
func (d database) with(name, value string) database {
	if d.Dialect == sqlstore.PostgreSQL {
		d.DSN = postgres.With(d.DSN, name, value)
		return d
	}
	if !strings.Contains(d.DSN, "?") {
		d.DSN += "?"
	}
	switch {
	case strings.HasPrefix(name, "_"):
		d.DSN += "&" + name + "=" + value
	case d.Driver == "sqlite":
		d.DSN += "&_pragma=" + name + "(" + value + ")"
	default:
		d.DSN += "&_" + name + "=" + value
	}
	return d
}

// cases are tests by name, each of which needs an empty database.
type cases map[string]func(*testing.T, database)

// run runs them on fake time, beside each other and beside other tests.
func (c cases) run(t *testing.T, newDatabase func(testing.TB) database) {
	t.Parallel()
	for _, name := range slices.Sorted(maps.Keys(c)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inBubble(t, newDatabase(t), c[name])
		})
	}
}

// inBubble runs test under fake time. The database is made outside it.
func inBubble(t *testing.T, d database, test func(*testing.T, database)) {
	synctest.Test(t, func(t *testing.T) { test(t, d.unsynced()) })
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// aside starts f in a bubble, and returns once it has blocked or ended.
func aside(f func() error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- f() }()
	synctest.Wait()
	return result
}

func (d database) connect(t testing.TB) *sql.DB {
	t.Helper()
	db, err := sql.Open(d.Driver, d.DSN)
	ok(t, err)
	t.Cleanup(func() { ok(t, db.Close()) })
	return db
}

// open returns a store on a pool of its own. Unless options has a handler, an
// error in the background fails the test.
func open[M fsm.Machine[S], S fsm.State, E fsm.Event](t testing.TB, d database, def *fsm.Definition[M, S, E], options sqlstore.Options) (*sqlstore.Store[M, S, E], *sql.DB) {
	t.Helper()
	if options.OnError == nil {
		options.OnError = func(_ context.Context, err error) { t.Errorf("in the background: %v", err) }
	}
	db := d.connect(t)
	s, err := sqlstore.Open(t.Context(), db, d.Dialect, def, options)
	ok(t, err)
	t.Cleanup(func() { ok(t, s.Close()) })
	return s, db
}

func openOrders(t testing.TB, d database) (*orders, *sql.DB) {
	t.Helper()
	return open(t, d, order.OrderMachine, sqlstore.Options{})
}

func key(id string) store.Key { return store.Key{Namespace: "shop", ID: id} }

func newOrder(t testing.TB, data order.OrderData) order.Order {
	t.Helper()
	m, err := order.NewOrder(data)
	ok(t, err)
	return m
}

// create stores a new order and fires events on it.
func create(t testing.TB, s *orders, id string, data order.OrderData, events ...order.OrderEvent) orderEntry {
	t.Helper()
	entry, err := s.Create(t.Context(), key(id), newOrder(t, data))
	ok(t, err)
	for _, event := range events {
		entry, err = s.Fire(t.Context(), key(id), event)
		ok(t, err)
	}
	return entry
}

func execute(t testing.TB, db *sql.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		ok(t, errOf(db.Exec(statement)))
	}
}

// column returns the one column that a query selects.
func column[T any](t testing.TB, db *sql.DB, query string) []T {
	t.Helper()
	rows, err := db.Query(query)
	ok(t, err)
	defer rows.Close()
	var values []T
	for rows.Next() {
		var value T
		ok(t, rows.Scan(&value))
		values = append(values, value)
	}
	ok(t, rows.Err())
	return values
}

// count returns the number of rows in a table, which may be followed by a condition.
func count(t testing.TB, db *sql.DB, from string) int {
	t.Helper()
	return column[int](t, db, `SELECT count(*) FROM `+from)[0]
}

var clone = bulk.Clone

func errOf[T any](_ T, err error) error { return err }

func ok(t testing.TB, err error) {
	t.Helper()
	is(t, err, nil)
}

func is(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func mentions(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("the error %v does not mention %q", err, word)
		}
	}
}

// together runs f on n goroutines, and returns their errors.
func together(n int, f func(i int) error) error {
	errs := make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { errs[i] = f(i) })
	}
	group.Wait()
	return errors.Join(errs...)
}

func receive[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(longWait):
		t.Fatalf("nothing has happened for %v", longWait)
	}
	return value
}
