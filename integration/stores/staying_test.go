package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/stores/internal/indexed"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
)

var stayingCases = cases{
	"a row that does not decode delays no late deadline":  corruptDelaysNoOther,
	"a store without a capacity keeps no counts":          noCountsWithoutCapacity,
	"tables that lack a trigger are refused":              incompleteTables,
	"a wrapper's own check is not batched or run twice":   wrappersCheckRunsOnce,
	"a connection that becomes writable needs no restart": becomesWritable,
}

func TestSQLiteStayingUp(t *testing.T)   { stayingCases.run(t, newSQLite) }
func TestPostgresStayingUp(t *testing.T) { stayingCases.run(t, newPostgres) }

func ignoreErrors(context.Context, error) {}

func corruptDelaysNoOther(t *testing.T, d database) {
	s, db := open(t, d, order.OrderMachine, sqlstore.Options{OnError: ignoreErrors})
	create(t, s, "corrupt", order.OrderData{TTL: time.Second})
	create(t, s, "late", order.OrderData{TTL: time.Hour})
	execute(t, db, `UPDATE fsm_order SET value = 'x' WHERE id = 'corrupt'`)
	pass(20 * time.Second)
	// This is how a deadline looks that a long transaction has just committed.
	execute(t, db, `UPDATE fsm_order SET deadlines = '[{"name":"abandon","at":1}]', wake_at = 1 WHERE id = 'late'`)
	pass(time.Second / 4)
	states(t, db, "corrupt open 0", "late abandoned 1")
}

func noCountsWithoutCapacity(t *testing.T, d database) {
	s, db := openOrders(t, d)
	for _, id := range []string{"a", "b", "c"} {
		create(t, s, id, order.OrderData{})
	}
	ok(t, s.Purge(t.Context(), key("c")))
	same(t, "counts", count(t, db, `fsm_order_counts`), 0)
	is(t, errOf(s.CreateWith(t.Context(), key("c"), newOrder(t, order.OrderData{}), store.Policy{Capacity: 2})), store.ErrFull)
	same(t, "counts once a capacity has needed them", count(t, db, `fsm_order_counts`), 2)
	auditTables(t, db)
}

func incompleteTables(t *testing.T, d database) {
	_, db := openOrders(t, d)
	drop := `DROP TRIGGER "fsm_order$added"`
	if d.Dialect == sqlstore.PostgreSQL {
		drop = `DROP FUNCTION "fsm_order$follow" CASCADE`
	}
	execute(t, db, drop)
	mentions(t, tryOpen(db, d.Dialect, order.OrderMachine, sqlstore.Options{}), "incomplete", "added", "fsmgen sql")
}

func wrappersCheckRunsOnce(t *testing.T, d database) {
	d, spy := spied(t, d)
	s, _ := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	for _, id := range []string{"a", "b"} {
		create(t, s, id, order.OrderData{})
	}
	release := spy.holdCommit(t)
	first := aside(func() error { return errOf(s.Fire(t.Context(), key("a"), order.OrderEventAdd{})) })
	var calls int
	quick := operation.QuickCheck(t.Context(), func(order.OrderMove) error { return nil })
	second := aside(func() (err error) {
		defer func() { err, _ = recover().(error) }()
		return errOf(s.FireIf(quick, key("b"), order.OrderEventAdd{}, func(order.OrderMove) error {
			calls++
			panic(errOutbox) // a batch would try it again alone
		}))
	})
	release()
	ok(t, <-first)
	is(t, <-second, errOutbox)
	same(t, "the calls", calls, 1)
}

func becomesWritable(t *testing.T, d database) {
	openOrders(t, d)
	readOnly, writable := `PRAGMA query_only = on`, `PRAGMA query_only = off`
	if d.Dialect == sqlstore.PostgreSQL {
		d.Driver = postgres.Driver // lib/pq asks for the right to write in every transaction
		readOnly, writable = `SET default_transaction_read_only = on`, `SET default_transaction_read_only = off`
	}
	db := d.connect(t)
	db.SetMaxOpenConns(1)
	execute(t, db, readOnly)
	s, err := sqlstore.Open(t.Context(), db, d.Dialect, indexed.OrderMachine, sqlstore.Options{Paused: true})
	ok(t, err)
	defer s.Close()
	execute(t, db, writable)
	ok(t, errOf(s.Create(t.Context(), key("a"), indexedOrder(t, indexed.OrderData{Items: 2}))))
	finds(t, s, withItems(2), "a")
}

func TestSQLiteRefusesCommitsThatMayBeLost(t *testing.T) {
	t.Parallel()
	db := newSQLite(t).with("synchronous", "normal").connect(t)
	mentions(t, tryOpen(db, sqlstore.SQLite, order.OrderMachine, sqlstore.Options{}), "synchronous=NORMAL", "FULL", "AllowLostCommits")
	ok(t, tryOpen(db, sqlstore.SQLite, order.OrderMachine, sqlstore.Options{AllowLostCommits: true}))
}

// busy fires events from several callers until the function that it returns is called.
func busy(t *testing.T, s *orders, callers int, result func(caller int, err error)) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	for i := range callers {
		create(t, s, fmt.Sprint(i), order.OrderData{})
	}
	for i := range callers {
		group.Go(func() {
			for ctx.Err() == nil {
				if err := errOf(s.Fire(ctx, key(fmt.Sprint(i)), order.OrderEventAdd{})); ctx.Err() == nil {
					result(i, err)
				}
			}
		})
	}
	return func() {
		cancel()
		group.Wait()
	}
}

func TestSQLiteLeavesTheProgramItsTurn(t *testing.T) {
	long.Only(t)
	t.Parallel()
	s, db := open(t, newSQLite(t).unsynced().with("busy_timeout", "5000"), order.OrderMachine, sqlstore.Options{Paused: true})
	execute(t, db, `CREATE TABLE own (n INTEGER)`)
	ok(t, s.BeforeCommit(func(context.Context, *sql.Tx, store.Key, order.OrderMove) error {
		time.Sleep(3 * time.Millisecond)
		return nil
	}))
	var moves atomic.Int64
	defer busy(t, s, 8, func(int, error) { moves.Add(1) })()
	for range 3 {
		before := moves.Load()
		eventually(t, "more moves", func() bool { return moves.Load() > before+8 })
		execute(t, db, `INSERT INTO own VALUES (1)`)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > longWait {
			t.Fatalf("after %v, still waiting for %s", longWait, what)
		}
	}
}

func TestPostgresOneEntrysTroubleDelaysNoOther(t *testing.T) {
	t.Parallel()
	s, db := open(t, newPostgres(t).unsynced(), order.OrderMachine, sqlstore.Options{Paused: true, HoldTimeout: time.Hour})
	execute(t, db, `CREATE TABLE stock (id TEXT PRIMARY KEY)`, `INSERT INTO stock VALUES ('stuck')`)
	ok(t, s.BeforeCommit(func(ctx context.Context, tx *sql.Tx, k store.Key, _ order.OrderMove) error {
		return errOf(tx.ExecContext(ctx, `UPDATE stock SET id = id WHERE id = $1`, k.ID))
	}))
	const locked = 40
	for i := range locked {
		create(t, s, fmt.Sprint(i), order.OrderData{})
	}
	holder, err := db.BeginTx(t.Context(), nil)
	ok(t, err)
	ok(t, errOf(holder.Exec(`UPDATE stock SET id = id; SELECT FROM fsm_order FOR UPDATE`)))
	create(t, s, "stuck", order.OrderData{TTL: time.Microsecond})
	s.Start()
	waiting := make(chan error, 1)
	go func() {
		waiting <- together(locked, func(i int) error { return errOf(s.Fire(t.Context(), key(fmt.Sprint(i)), order.OrderEventAdd{})) })
	}()
	eventually(t, "the waits", func() bool {
		return count(t, db, `pg_stat_activity WHERE pg_blocking_pids(pid) && ARRAY(SELECT pid FROM pg_locks WHERE relation = 'stock'::regclass)`) > 8
	})

	create(t, s, "moved", order.OrderData{}, order.OrderEventAdd{})
	create(t, s, "timed", order.OrderData{TTL: time.Millisecond})
	eventually(t, "the other timeout", func() bool { return count(t, db, `fsm_order WHERE id = 'timed' AND state = 'abandoned'`) == 1 })
	ok(t, errors.Join(holder.Rollback(), receive(t, waiting), errOf(s.Wait(t.Context(), key("stuck"), order.Order.IsFinal))))
}

func TestPostgresRemovalsSideBySideLeaveNoCounts(t *testing.T) {
	t.Parallel()
	s, db := open(t, newPostgres(t).unsynced(), order.OrderMachine, sqlstore.Options{Policy: store.Policy{Capacity: 10}})
	var txs []*sqlstore.Tx
	for _, id := range []string{"a", "b", "c"} {
		create(t, s, id, order.OrderData{})
	}
	for _, id := range []string{"a", "b", "c"} {
		sqlTx, err := db.BeginTx(t.Context(), nil)
		ok(t, err)
		txs = append(txs, sqlstore.Join(sqlTx))
		ok(t, s.In(txs[len(txs)-1]).Purge(t.Context(), key(id)))
	}
	ok(t, errors.Join(txs[0].Commit(), txs[1].Commit(), txs[2].Commit()))
	ok(t, errOf(s.Create(t.Context(), store.Key{Namespace: "other", ID: "a"}, newOrder(t, order.OrderData{}))))
	same(t, "the counts", column[string](t, db, `SELECT scope || ' ' || n FROM fsm_order_counts ORDER BY 1`), []string{"* 1", "/other 1"})
}

// Autovacuum gives way only to a session that has waited for deadlock_timeout without a break.
func TestPostgresMigrationOutwaitsAutovacuum(t *testing.T) {
	t.Parallel()
	d := newPostgres(t)
	db := d.connect(t)
	execute(t, db, frozen(t, "v1/postgres.sql"))
	vacuum, err := db.BeginTx(t.Context(), nil)
	ok(t, err)
	ok(t, errOf(vacuum.Exec(`LOCK fsm_order IN SHARE UPDATE EXCLUSIVE MODE`)))
	opened := make(chan error, 1)
	go func() { opened <- tryOpen(db, d.Dialect, order.OrderMachine, sqlstore.Options{Paused: true}) }()
	eventually(t, "a long wait", func() bool {
		return count(t, db, `pg_locks WHERE relation = 'fsm_order'::regclass AND waitstart < clock_timestamp() - current_setting('deadlock_timeout')::interval`) > 0
	})
	ok(t, errors.Join(vacuum.Rollback(), receive(t, opened)))
}

func TestPostgresRecoversFromSilentConnections(t *testing.T) {
	t.Parallel()
	d := newPostgres(t).unsynced()
	direct, _ := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	proxy := postgres.NewProxy(t, d.DSN)
	d.Driver, d.DSN = postgres.Driver, proxy.DSN
	var reports atomic.Int64
	s, db := open(t, d, order.OrderMachine, sqlstore.Options{HoldTimeout: 2 * time.Second, OnError: func(context.Context, error) { reports.Add(1) }})
	db.SetMaxIdleConns(20)
	var moves [8]atomic.Int64
	defer busy(t, s, len(moves), func(caller int, err error) {
		if err == nil {
			moves[caller].Add(1)
		}
		time.Sleep(time.Millisecond)
	})()
	for round := range 3 {
		id := fmt.Sprint("timed ", round)
		create(t, direct, id, order.OrderData{TTL: 500 * time.Millisecond})
		awaited := create(t, direct, fmt.Sprint("awaited ", round), order.OrderData{}).Key
		waiting, waited := make(chan struct{}), make(chan error, 1)
		seen := sync.OnceFunc(func() { close(waiting) })
		go func() {
			waited <- errOf(s.Wait(t.Context(), awaited, func(m order.Order) bool {
				seen()
				return m.IsFinal()
			}))
		}()
		receive(t, waiting)

		reported := reports.Load()
		proxy.GoSilent()
		ok(t, errOf(direct.Fire(t.Context(), awaited, order.OrderEventPay{})))
		ok(t, receive(t, waited))
		eventually(t, "a report", func() bool { return reports.Load() > reported })
		for i := range moves {
			before := moves[i].Load()
			eventually(t, "a move", func() bool { return moves[i].Load() > before+1 })
		}
		eventually(t, "the timeout", func() bool {
			page, err := direct.List(t.Context(), store.Query[order.OrderState]{Namespace: "shop", States: []order.OrderState{order.OrderStateAbandoned}})
			return err == nil && len(page.Entries) == round+1
		})
	}
}
