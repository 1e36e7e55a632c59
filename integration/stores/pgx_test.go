//go:build !otherdrivers

package stores

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/pgxstore"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/fsm/store/storetest"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// The suite runs on fake time, which stands still while a goroutine listens on a socket.
func TestPostgresPgxSuite(t *testing.T) {
	postgres.Require(t)
	t.Parallel()
	storetest.Run(t, storetest.Backend{Shared: true, New: func(t *testing.T) storetest.Opener {
		d := newPostgres(t).unsynced()
		return func(ctx context.Context, def *storetest.Definition, options storetest.Options) (storetest.Store, error) {
			pool, err := pgxpool.New(ctx, d.DSN)
			if err != nil {
				return nil, err
			}
			s, err := pgxstore.Open(ctx, pool, def, sqlstore.Options{Policy: options.Policy, OnError: options.OnError, NoListen: true})
			if err != nil {
				pool.Close()
				return nil, err
			}
			return withPgxPool{s, pool}, nil
		}
	}})
}

type withPgxPool struct {
	storetest.Store
	pool *pgxpool.Pool
}

func (s withPgxPool) Close() error {
	defer s.pool.Close()
	return s.Store.Close()
}

func newPool(t testing.TB, d database) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(t.Context(), d.DSN)
	ok(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// openOnPool is like open.
func openOnPool(t testing.TB, pool *pgxpool.Pool, options sqlstore.Options) *orders {
	t.Helper()
	if options.OnError == nil {
		options.OnError = func(_ context.Context, err error) { t.Errorf("in the background: %v", err) }
	}
	s, err := pgxstore.Open(t.Context(), pool, order.OrderMachine, options)
	ok(t, err)
	t.Cleanup(func() { ok(t, s.Close()) })
	return s
}

// inParallelOnPostgres runs the cases on real time.
func (c cases) inParallelOnPostgres(t *testing.T) {
	for name, test := range c {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newPostgres(t).unsynced())
		})
	}
}

func TestPostgresPgx(t *testing.T) {
	t.Parallel()
	cases{
		"a move commits or rolls back with a joined transaction": pgxJoins,
		"it joins in every mode of pgx":                          pgxJoinsInEveryMode,
		"a conflict and a lost transaction are as in sqlstore":   pgxJoinFails,
		"a handle that is dropped leaves the transaction alone":  pgxHandleDropped,
		"a function gets the pgx transaction of every change":    pgxWithTx,
		"the end of a context waits for that function":           pgxWithTxCancelled,
		"a joined transaction scans as pgx's own driver does":    pgxScans,
		"locked entries do not use up a small pool":              pgxSmallPool,
	}.inParallelOnPostgres(t)
}

func beginPgx(t *testing.T, pool *pgxpool.Pool, options pgx.TxOptions) pgx.Tx {
	t.Helper()
	tx, err := pool.BeginTx(t.Context(), options)
	ok(t, err)
	t.Cleanup(func() { _ = tx.Rollback(context.Background()) })
	return tx
}

func pgxJoins(t *testing.T, d database) {
	ctx, pool, db := t.Context(), newPool(t, d), d.connect(t)
	s := openOnPool(t, pool, sqlstore.Options{KeepChanges: time.Hour})
	execute(t, db, `CREATE TABLE payments (receipt TEXT)`)
	create(t, s, "a", order.OrderData{})
	hooks := 0
	s.OnMove(func(context.Context, store.Key, order.OrderMove) { hooks++ })
	for committed, end := range []func(*sqlstore.Tx) error{(*sqlstore.Tx).Rollback, (*sqlstore.Tx).Commit} {
		pgxTx := beginPgx(t, pool, pgx.TxOptions{})
		tx := pgxstore.Join(pgxTx)
		is(t, errOf(s.In(tx).Fire(ctx, key("a"), order.OrderEventLapse{})), fsm.ErrIllegal)
		is(t, errOf(s.In(tx).Create(ctx, key("a"), newOrder(t, order.OrderData{}))), store.ErrDuplicate)
		ok(t, errOf(s.In(tx).FireWith(ctx, key("a"), order.OrderEventPay{Receipt: `it's "r1"`}, store.FireOptions{ID: "r"})))
		ok(t, errOf(pgxTx.Exec(ctx, `INSERT INTO payments VALUES ('r1')`)))
		same(t, "the hooks before the end", hooks, 0)
		ok(t, end(tx))
		is(t, tx.Rollback(), sql.ErrTxDone)
		same(t, "the hooks", hooks, committed)
		same(t, "the payments", count(t, db, `payments`), committed)
		same(t, "the paid orders", count(t, db, `fsm_order WHERE state = 'paid'`), committed)
		is(t, pgxTx.Rollback(ctx), pgx.ErrTxClosed)
	}
	ok(t, s.Verify(ctx, key("a")))
	startReader(t, s, wholeFeed).gets("a 0 creation", "a 1 move")
}

func pgxJoinsInEveryMode(t *testing.T, _ database) {
	for _, mode := range []string{"cache_describe", "describe_exec", "exec", "simple_protocol"} {
		t.Run(mode, func(t *testing.T) { pgxJoins(t, newPostgres(t).unsynced().with("default_query_exec_mode", mode)) })
	}
}

func pgxJoinFails(t *testing.T, d database) {
	ctx, pool := t.Context(), newPool(t, d)
	s := openOnPool(t, pool, sqlstore.Options{})
	create(t, s, "a", order.OrderData{})
	pgxTx := beginPgx(t, pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead})
	ok(t, errOf(pgxTx.Exec(ctx, `SELECT 1`)))
	ok(t, errOf(s.Fire(ctx, key("a"), order.OrderEventAdd{})))
	s.OnCreate(func(context.Context, store.Key, order.Order) { t.Error("a hook ran") })

	tx := pgxstore.Join(pgxTx)
	is(t, errOf(s.In(tx).Fire(ctx, key("a"), order.OrderEventAdd{})), store.ErrConflict)
	ok(t, errOf(s.In(tx).Create(ctx, key("b"), newOrder(t, order.OrderData{}))))
	mentions(t, errOf(pgxTx.Exec(ctx, `SELECT 1/0`)), "division")
	is(t, tx.Commit(), pgx.ErrTxCommitRollback)
	is(t, errOf(s.Get(ctx, key("b"))), store.ErrNotFound)
	is(t, errOf(s.In(pgxstore.Join(pgxTx)).Get(ctx, key("a"))), sql.ErrTxDone)
}

func pgxHandleDropped(t *testing.T, d database) {
	ctx, pool := t.Context(), newPool(t, d)
	s := openOnPool(t, pool, sqlstore.Options{Paused: true})
	ended := make(chan *sql.Tx, 1)
	ok(t, s.BeforeCreate(func(ctx context.Context, tx *sql.Tx, _ store.Key, _ order.Order) error {
		runtime.GC() // the handle is still in use
		ended <- tx
		return errOf(tx.ExecContext(ctx, `SELECT pg_sleep(0.05)`))
	}))
	pgxTx := beginPgx(t, pool, pgx.TxOptions{})
	ok(t, errOf(s.In(pgxstore.Join(pgxTx)).Create(ctx, key("a"), newOrder(t, order.OrderData{}))))
	sqlTx := receive(t, ended)
	eventually(t, "the end of the handle's goroutine", func() bool {
		runtime.GC()
		return errors.Is(errOf(sqlTx.Exec(`SELECT 1`)), sql.ErrTxDone)
	})
	ok(t, pgxTx.Commit(ctx))
	ok(t, errOf(s.Get(ctx, key("a"))))
}

func pgxWithTx(t *testing.T, d database) {
	ctx, pool, db := t.Context(), newPool(t, d), d.connect(t)
	s := openOnPool(t, pool, sqlstore.Options{Paused: true})
	execute(t, db, `CREATE TABLE outbox (n SERIAL, line TEXT)`)
	ok(t, s.BeforeChange(func(orderChange) bool { return true }, func(ctx context.Context, tx *sql.Tx, c orderChange) error {
		return pgxstore.WithTx(tx, func(tx pgx.Tx) error {
			_, err := tx.CopyFrom(ctx, pgx.Identifier{"outbox"}, []string{"line"}, pgx.CopyFromRows([][]any{{describeChange(c)}}))
			switch c.Record.EventName {
			case "archive":
				return errOutbox
			case "abandon":
				panic(errOutbox)
			}
			return err
		})
	}))
	s.Start()
	create(t, s, "a", order.OrderData{Hold: time.Millisecond}, order.OrderEventReserve{})
	ok(t, errOf(s.Wait(ctx, key("a"), func(m order.Order) bool { return m.Version() == 2 })))
	is(t, errOf(s.Fire(ctx, key("a"), order.OrderEventArchive{})), errOutbox)
	mentions(t, errOf(s.Fire(ctx, key("a"), order.OrderEventAbandon{})), "panic")

	tx := pgxstore.Join(beginPgx(t, pool, pgx.TxOptions{}))
	is(t, errOf(s.In(tx).Fire(ctx, key("a"), order.OrderEventArchive{})), errOutbox)
	ok(t, errors.Join(s.In(tx).Purge(ctx, key("a")), tx.Commit()))
	same(t, "the outbox", column[string](t, db, `SELECT line FROM outbox ORDER BY n`), []string{"a 0 creation", "a 1 move", "a 2 move", "a 3 removal"})

	foreign, err := db.BeginTx(ctx, nil)
	ok(t, err)
	is(t, pgxstore.WithTx(foreign, nil), fsm.ErrInvalid)
	ok(t, foreign.Rollback())
	is(t, pgxstore.WithTx(foreign, nil), sql.ErrTxDone)
}

// Otherwise the function would go on with a connection that the pool has lent to someone else.
func pgxWithTxCancelled(t *testing.T, d database) {
	s := openOnPool(t, newPool(t, d), sqlstore.Options{Paused: true, NoListen: true})
	ctx, cancel := context.WithCancel(t.Context())
	ok(t, s.BeforeCreate(func(ctx context.Context, tx *sql.Tx, _ store.Key, _ order.Order) error {
		return pgxstore.WithTx(tx, func(tx pgx.Tx) error {
			cancel()
			<-ctx.Done()
			if _, err := tx.Exec(t.Context(), `SELECT pg_sleep(0.1)`); err != nil {
				t.Error(err)
			}
			return ctx.Err()
		})
	}))
	is(t, errOf(s.Create(ctx, key("a"), newOrder(t, order.OrderData{}))), context.Canceled)
	is(t, errOf(s.Get(t.Context(), key("a"))), store.ErrNotFound)
}

func pgxScans(t *testing.T, d database) {
	type row struct {
		Int     int
		Float   float64
		Bool    bool
		Bytes   []byte
		JSON    json.RawMessage
		Time    time.Time
		Null    sql.NullString
		Numeric string
		UUID    string
		Array   string
	}
	ctx, pool := t.Context(), newPool(t, d)
	s := openOnPool(t, pool, sqlstore.Options{Paused: true})
	var rows []row
	ok(t, s.BeforeCreate(func(ctx context.Context, tx *sql.Tx, _ store.Key, _ order.Order) error {
		var r row
		err := tx.QueryRowContext(ctx, `SELECT 1::int2, 0.5::float4, true, '\x00ff'::bytea, '{"a": 1}'::jsonb, '2020-01-02 03:04:05Z'::timestamptz,
			NULL, 1.10, '00000000-0000-0000-0000-000000000001'::uuid, $1::int[]`, []int{1, 2}).
			Scan(&r.Int, &r.Float, &r.Bool, &r.Bytes, &r.JSON, &r.Time, &r.Null, &r.Numeric, &r.UUID, &r.Array)
		r.Time = r.Time.UTC()
		rows = append(rows, r)
		return err
	}))
	m := create(t, s, "a", order.OrderData{}).Machine
	tx := pgxstore.Join(beginPgx(t, pool, pgx.TxOptions{}))
	ok(t, errors.Join(errOf(s.In(tx).Create(ctx, key("b"), m)), tx.Commit()))
	same(t, "the row", rows[1], rows[0])
}

func pgxSmallPool(t *testing.T, d database) {
	const locked = 6
	ctx := t.Context()
	s := openOnPool(t, newPool(t, d.with("pool_max_conns", "4")), sqlstore.Options{HoldTimeout: time.Hour})
	db := d.connect(t)
	create(t, s, "free", order.OrderData{})
	tx := beginJoined(t, db)
	for i := range locked {
		create(t, s, strconv.Itoa(i), order.OrderData{})
		ok(t, errOf(s.In(tx).Get(ctx, key(strconv.Itoa(i)))))
	}
	waiters := make(chan error, 1)
	go func() {
		waiters <- together(locked, func(i int) error { return errOf(s.Fire(ctx, key(strconv.Itoa(i)), order.OrderEventAdd{})) })
	}()
	eventually(t, "a wait for a lock", func() bool {
		return count(t, db, `pg_locks WHERE locktype = 'tuple' AND relation = 'fsm_order'::regclass`) >= 2
	})
	limited, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	for range 50 {
		ok(t, errOf(s.Fire(limited, key("free"), order.OrderEventAdd{})))
	}
	ok(t, errors.Join(tx.Commit(), receive(t, waiters)))
}
