package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
	"github.com/fsmkit/fsmkit/integration/stores/internal/renamed"
)

// tryOpen opens a store and closes it again.
func tryOpen[M fsm.Machine[S], S fsm.State, E fsm.Event](db *sql.DB, dialect sqlstore.Dialect, def *fsm.Definition[M, S, E], options sqlstore.Options) error {
	s, err := sqlstore.Open(context.Background(), db, dialect, def, options)
	if err != nil {
		return err
	}
	return s.Close()
}

func TestSQLiteOpenTogether(t *testing.T) {
	t.Parallel()
	testOpenTogether(t, newSQLite)
}

func TestPostgresOpenTogether(t *testing.T) {
	t.Parallel()
	testOpenTogether(t, newPostgres)
}

func testOpenTogether(t *testing.T, newDatabase func(testing.TB) database) {
	for range 5 {
		d := newDatabase(t)
		db := d.connect(t)
		ok(t, together(8, func(int) error { return tryOpen(db, d.Dialect, order.OrderMachine, sqlstore.Options{}) }))
		same(t, "the schema versions", column[int](t, db, `SELECT version FROM fsm_order_schema`), []int{3})
	}
}

func TestSQLiteOpenRefuses(t *testing.T) {
	t.Parallel()
	testOpenRefuses(t, newSQLite(t), sqlstore.PostgreSQL)
}

func TestPostgresOpenRefuses(t *testing.T) {
	t.Parallel()
	testOpenRefuses(t, newPostgres(t), sqlstore.SQLite)
}

func testOpenRefuses(t *testing.T, d database, wrong sqlstore.Dialect) {
	s, db := openOrders(t, d)
	before := create(t, s, "a", order.OrderData{})

	mentions(t, tryOpen(db, wrong, order.OrderMachine, sqlstore.Options{}), "as "+wrong.String())
	is(t, tryOpen(db, 0, order.OrderMachine, sqlstore.Options{}), fsm.ErrInvalid)
	for _, options := range []sqlstore.Options{
		{Table: `x"; DROP TABLE fsm_order; --`},
		{Table: strings.Repeat("x", 41)},
		{PollInterval: -1},
		{HoldTimeout: -1},
		{Policy: store.Policy{Retention: -1}},
	} {
		is(t, tryOpen(db, d.Dialect, order.OrderMachine, options), fsm.ErrInvalid)
	}
	ok(t, tryOpen(db, d.Dialect, order.OrderMachine, sqlstore.Options{Table: strings.Repeat("x", 40)}))

	mentions(t, tryOpen(db, d.Dialect, generated.TaskMachine, sqlstore.Options{Table: "fsm_order"}), `"order"`, `"task"`, "Options.Table")

	execute(t, db, `CREATE TABLE mine (id INTEGER)`, `INSERT INTO mine VALUES (7)`)
	mentions(t, tryOpen(db, d.Dialect, order.OrderMachine, sqlstore.Options{Table: "mine"}), "mine", "already exists")
	same(t, "the user's table", column[int](t, db, `SELECT id FROM mine`), []int{7})
	mentions(t, errOf(db.Exec(`SELECT 1 FROM mine_schema`)), "mine_schema")

	execute(t, db, `UPDATE fsm_order_schema SET version = 2`)
	mentions(t, tryOpen(db, d.Dialect, order.OrderMachine, sqlstore.Options{}), "schema version 2", "upgrade")

	after, err := s.Get(t.Context(), key("a"))
	ok(t, err)
	same(t, "the entry", after, before)
}

// Each connection of a pool would have a database of its own.
func TestSQLiteInMemoryIsRefused(t *testing.T) {
	t.Parallel()
	for _, dsn := range []string{":memory:", "", "file::memory:?cache=shared"} {
		db := database{Driver: sqliteDriver, DSN: dsn}.connect(t)
		mentions(t, tryOpen(db, sqlstore.SQLite, order.OrderMachine, sqlstore.Options{}), "path of a file", "store.NewMemory")
	}
}

// Connections that share a cache lock each other out of tables.
func TestSQLiteSharedCacheIsRefused(t *testing.T) {
	t.Parallel()
	d := newSQLite(t)
	d.DSN = "file:" + filepath.ToSlash(d.DSN) + "?cache=shared"
	db := d.connect(t)
	mentions(t, tryOpen(db, d.Dialect, order.OrderMachine, sqlstore.Options{}), "remove cache=shared")
	same(t, "the setting that was probed", column[int](t, db, `PRAGMA journal_size_limit`), column[int](t, newSQLite(t).connect(t), `PRAGMA journal_size_limit`))
	db.SetMaxOpenConns(1)
	ok(t, tryOpen(db, d.Dialect, order.OrderMachine, sqlstore.Options{}))
}

func TestSQLiteReadOnly(t *testing.T) {
	t.Parallel()
	d := newSQLite(t)
	s, _ := openOrders(t, d)
	create(t, s, "a", order.OrderData{}, order.OrderEventAdd{})
	d.DSN = "file:" + filepath.ToSlash(d.DSN) + "?mode=ro"
	testReadOnly(t, d)
}

// testReadOnly opens a store that holds the order a, under a spec that is new to the tables.
func testReadOnly(t *testing.T, d database) {
	s, _ := open(t, d, renamed.OrderMachine, sqlstore.Options{Paused: true})
	counts, err := s.Count(t.Context(), store.Query[renamed.OrderState]{Namespace: "shop"})
	ok(t, errors.Join(err, s.Verify(t.Context(), key("a")), errOf(s.History(t.Context(), key("a")))))
	same(t, "the open orders", counts[renamed.OrderStateOpen], 1)
	mentions(t, errOf(s.Fire(t.Context(), key("a"), renamed.OrderEventAddLine{})), "fsm_order")
}

func TestSQLiteOneConnectionIsEnough(t *testing.T) {
	t.Parallel()
	testOneConnection(t, newSQLite(t))
}

func TestPostgresOneConnectionIsEnough(t *testing.T) {
	t.Parallel()
	testOneConnection(t, newPostgres(t))
}

func testOneConnection(t *testing.T, d database) {
	db := d.connect(t)
	db.SetMaxOpenConns(1)
	s, err := sqlstore.Open(t.Context(), db, d.Dialect, order.OrderMachine, sqlstore.Options{Policy: store.Policy{Capacity: 1}})
	ok(t, err)
	defer s.Close()
	verified := make(chan error, 2)
	s.OnMove(func(ctx context.Context, key store.Key, _ order.OrderMove) { verified <- s.Verify(ctx, key) })
	create(t, s, "a", order.OrderData{TTL: time.Hour, Hold: time.Millisecond}, order.OrderEventReserve{})
	ok(t, errOf(s.Wait(t.Context(), key("a"), func(m order.Order) bool { return m.Version() == 2 })))
	ok(t, errors.Join(receive(t, verified), receive(t, verified)))
}

func TestPostgresServerDefaultIsolationIsIgnored(t *testing.T) {
	t.Parallel()
	d := newPostgres(t)
	d.DSN = postgres.With(d.DSN, "default_transaction_isolation", "serializable")
	s, _ := openOrders(t, d)
	create(t, s, "a", order.OrderData{})
	ok(t, together(16, func(int) error { return errOf(s.Fire(t.Context(), key("a"), order.OrderEventAdd{})) }))
}

// Tables further along the search path belong to another deployment.
func TestPostgresOpenKeepsToTheFirstSchema(t *testing.T) {
	t.Parallel()
	public, staging := newPostgres(t), newPostgres(t)
	far, farDB := openOrders(t, public)
	before := create(t, far, "a", order.OrderData{})
	schema := func(db *sql.DB) string { return column[string](t, db, `SELECT current_schema()`)[0] }
	both := staging
	both.DSN = postgres.With(both.DSN, "search_path", schema(staging.connect(t))+","+schema(farDB))

	near, _ := openOrders(t, both)
	is(t, errOf(near.Get(t.Context(), key("a"))), store.ErrNotFound)
	create(t, near, "a", order.OrderData{}, order.OrderEventPay{})
	again, db := openOrders(t, staging)
	ok(t, again.Verify(t.Context(), key("a")))
	auditTables(t, db)
	after, err := far.Get(t.Context(), key("a"))
	ok(t, err)
	same(t, "the other schema's entry", after, before)
	auditTables(t, farDB)
}

func TestSQLiteEmptiedByHand(t *testing.T) {
	t.Parallel()
	testEmptied(t, newSQLite(t), `DELETE FROM fsm_order`)
}

func TestPostgresEmptiedByHand(t *testing.T) {
	t.Parallel()
	testEmptied(t, newPostgres(t), `DELETE FROM fsm_order`, `TRUNCATE fsm_order`, `TRUNCATE fsm_order, fsm_order_history`,
		`TRUNCATE fsm_order, fsm_order_history, fsm_order_counts`, `TRUNCATE fsm_order RESTART IDENTITY`)
}

func testEmptied(t *testing.T, d database, statements ...string) {
	s, db := open(t, d, order.OrderMachine, sqlstore.Options{Policy: store.Policy{Capacity: 1, NamespaceCapacity: 1}, Paused: true})
	create(t, s, "a", order.OrderData{})
	for _, statement := range statements {
		execute(t, db, statement)
		same(t, "the history after "+statement, column[int](t, db, `SELECT count(*) FROM fsm_order_history`), []int{0})
		create(t, s, "a", order.OrderData{})
		is(t, errOf(s.Create(t.Context(), key("b"), newOrder(t, order.OrderData{}))), store.ErrFull)
	}
}

// Earlier versions can corrupt a write-ahead log, which the crash tests would
// blame on the store.
func TestSQLiteIsTheDocumentedVersion(t *testing.T) {
	t.Parallel()
	version := make([]int, 3)
	text := column[string](t, newSQLite(t).connect(t), `SELECT sqlite_version()`)[0]
	ok(t, errOf(fmt.Sscanf(text, "%d.%d.%d", &version[0], &version[1], &version[2])))
	t.Log("SQLite", text)
	same(t, "whether "+text+" is at least 3.51.3", slices.Compare(version, []int{3, 51, 3}) >= 0, true)
}

func TestSQLiteBackendFailure(t *testing.T) {
	t.Parallel()
	testBackendFailure(t, newSQLite(t))
}

func TestPostgresBackendFailure(t *testing.T) {
	t.Parallel()
	testBackendFailure(t, newPostgres(t))
}

// A failure must not pass for a verdict, and a half-written move must not stay.
func testBackendFailure(t *testing.T, d database) {
	s, db := openOrders(t, d)
	before := create(t, s, "a", order.OrderData{})
	s.OnMove(func(context.Context, store.Key, order.OrderMove) { t.Error("a hook ran") })
	execute(t, db, `CREATE UNIQUE INDEX in_the_way ON fsm_order (version)`)
	other, err := order.RestoreOrder(order.OrderStateOpen, 1, order.OrderData{})
	ok(t, err)
	ok(t, errOf(s.Create(t.Context(), key("b"), other)))

	_, failure := s.Fire(t.Context(), key("a"), order.OrderEventAdd{})
	mentions(t, failure, "fsm_order")
	for _, verdict := range []error{store.ErrNotFound, store.ErrDuplicate, store.ErrFull, store.ErrConflict, store.ErrCorrupt, fsm.ErrInvalid} {
		same(t, "whether it matches "+verdict.Error(), errors.Is(failure, verdict), false)
	}
	after, err := s.Get(t.Context(), key("a"))
	ok(t, err)
	same(t, "the entry", after, before)
	same(t, "the history", column[int](t, db, `SELECT count(*) FROM fsm_order_history`), []int{2})
}
