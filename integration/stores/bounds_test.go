package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
	"github.com/fsmkit/fsmkit/integration/stores/internal/renamed"
)

// These count what one call or one transaction does when the store is in a bad way.
var boundsCases = cases{
	"a full namespace leaves others' expired entries alone":  fullBesideExpired,
	"a lowered capacity is reached in steps that stand":      loweredCapacity,
	"a capacity that cannot be reached evicts nothing":       unreachableCapacity,
	"many callers need few connections":                      fewConnections,
	"overdue rows that do not decode are not read each poll": manyCorruptRows,
	"the sweep is bounded by its records":                    longHistories,
	"removals that are refused hold up no others":            refusedRemovals,
	"a removal that fails is tried once in each round":       failedRemovalIsTriedAgain,
}

func TestSQLiteBounds(t *testing.T)   { boundsCases.run(t, newSQLite) }
func TestPostgresBounds(t *testing.T) { boundsCases.run(t, newPostgres) }

const (
	// backlog is several times what one transaction may handle, which is batchSize.
	backlog   = 2000
	batchSize = 256
)

// finish stores a finished order.
func finish(t *testing.T, s *orders, k store.Key, policy store.Policy) {
	t.Helper()
	ok(t, errors.Join(errOf(s.CreateWith(t.Context(), k, newOrder(t, order.OrderData{}), policy)), errOf(s.Fire(t.Context(), k, order.OrderEventPay{}))))
}

func refusedRemovals(t *testing.T, d database) {
	s, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true, OnError: ignoreErrors})
	type change = sqlstore.Change[order.Order, order.OrderEvent]
	ok(t, s.BeforeChange(
		func(c change) bool { return c.Kind == sqlstore.Removal && c.Key.Namespace == "held" },
		func(context.Context, *sql.Tx, change) error { return errOutbox }))
	finish(t, s, store.Key{Namespace: "held", ID: "old"}, store.Policy{Retention: time.Second})
	clone(t, db, "old", batchSize)
	finish(t, s, key("later"), store.Policy{Retention: time.Minute})
	pass(time.Minute)
	s.Start()
	pass(0)
	same(t, "the entries that are held", count(t, db, `fsm_order WHERE namespace = 'held'`), batchSize+1)
	same(t, "the others", count(t, db, `fsm_order WHERE namespace = 'shop'`), 0)
}

func failedRemovalIsTriedAgain(t *testing.T, d database) {
	s, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true, OnError: ignoreErrors})
	type change = sqlstore.Change[order.Order, order.OrderEvent]
	var tries atomic.Int32
	ok(t, s.BeforeChange(
		func(c change) bool { return c.Kind == sqlstore.Removal },
		func(context.Context, *sql.Tx, change) error {
			switch tries.Add(1) {
			case 1:
				return errOutbox
			case 2:
				runtime.Goexit()
			}
			return nil
		}))
	finish(t, s, key("a"), store.Policy{Retention: time.Second})
	pass(time.Second)
	s.Start()
	pass(0)
	same(t, "the tries in the first round", tries.Load(), 1)
	pass(time.Second)
	same(t, "the entries", count(t, db, `fsm_order`), 0)
}

func fullBesideExpired(t *testing.T, d database) {
	d, spy := spied(t, d)
	s, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	finish(t, s, store.Key{Namespace: "other", ID: "old"}, store.Policy{Retention: time.Second})
	clone(t, db, "old", backlog)
	finish(t, s, key("kept"), store.Policy{})
	finish(t, s, key("expired"), store.Policy{Retention: time.Minute, NoEvict: true})
	pass(time.Minute)

	for i, step := range []struct {
		err  error
		left []string
	}{{nil, []string{"kept", "0"}}, {nil, []string{"0", "1"}}, {store.ErrFull, []string{"0", "1"}}} {
		spy.rows.Store(0)
		is(t, errOf(s.CreateWith(t.Context(), key(fmt.Sprint(i)), newOrder(t, order.OrderData{}), store.Policy{NamespaceCapacity: 2})), step.err)
		atMost(t, "rows read", int(spy.rows.Load()), 2*batchSize)
		same(t, "the namespace", column[string](t, db, `SELECT id FROM fsm_order WHERE namespace = 'shop' ORDER BY seq`), step.left)
	}
	same(t, "the other namespace", count(t, db, `fsm_order WHERE namespace = 'other'`), backlog+1)
}

func atMost(t *testing.T, what string, got, limit int) {
	t.Helper()
	if got > limit {
		t.Fatalf("%s: got %d, want at most %d", what, got, limit)
	}
}

// eachCommit calls f before each of the spy's commits with the number of rows in a table,
// as others see it. It returns a function that gives the most that one commit removed.
func eachCommit(t *testing.T, spy *spy, db *sql.DB, table string, f func(rows int)) (largestStep func() int) {
	last, steps := count(t, db, table), []int{0}
	note := func() {
		var rows int
		if err := db.QueryRow(`SELECT count(*) FROM ` + table).Scan(&rows); err != nil {
			t.Error(err)
		}
		last, steps = rows, append(steps, last-rows)
		f(rows)
	}
	spy.onCommit.Store(&note)
	return func() int { note(); return slices.Max(steps) }
}

func loweredCapacity(t *testing.T, d database) {
	watched, spy := spied(t, d)
	s, _ := open(t, watched, order.OrderMachine, sqlstore.Options{Paused: true})
	db, m := d.connect(t), newOrder(t, order.OrderData{})
	for _, policy := range []store.Policy{{Capacity: 3}, {NamespaceCapacity: 3}} {
		execute(t, db, `DELETE FROM fsm_order`)
		finish(t, s, key("old"), store.Policy{})
		clone(t, db, "old", backlog)
		ctx, cancel := context.WithCancel(t.Context())
		largestStep := eachCommit(t, spy, db, "fsm_order", func(rows int) {
			if rows < backlog {
				cancel()
			}
		})
		is(t, errOf(s.CreateWith(ctx, key("new"), m, policy)), context.Canceled)
		same(t, "the entries after two steps", count(t, db, "fsm_order"), backlog+1-2*batchSize)
		ok(t, errOf(s.CreateWith(t.Context(), key("new"), m, policy)))
		atMost(t, "entries removed at once", largestStep(), batchSize)
		same(t, "the entries", column[string](t, db, `SELECT id FROM fsm_order ORDER BY seq`), []string{"old.1999", "old.2000", "new"})
		auditTables(t, db)
	}
}

func unreachableCapacity(t *testing.T, d database) {
	s, db := openOrders(t, d)
	finish(t, s, key("old"), store.Policy{})
	clone(t, db, "old", 2*batchSize)
	create(t, s, "live", order.OrderData{})
	m := newOrder(t, order.OrderData{})
	is(t, errOf(s.CreateWith(t.Context(), key("new"), m, store.Policy{Capacity: 1})), store.ErrFull)
	ok(t, joined(t, db, func(tx *sqlstore.Tx) error {
		is(t, errOf(s.In(tx).CreateWith(t.Context(), key("new"), m, store.Policy{NamespaceCapacity: 1})), store.ErrFull)
		same(t, "the entries", count(t, db, "fsm_order"), 2*batchSize+2)
		return errOf(s.In(tx).CreateWith(t.Context(), key("new"), m, store.Policy{Capacity: 2}))
	}))
	same(t, "the entries", column[string](t, db, `SELECT id FROM fsm_order ORDER BY seq`), []string{"live", "new"})
}

// joined runs f in a transaction, and commits unless it fails.
func joined(t *testing.T, db *sql.DB, f func(*sqlstore.Tx) error) error {
	t.Helper()
	raw, err := db.BeginTx(t.Context(), nil)
	ok(t, err)
	tx := sqlstore.Join(raw)
	defer func() { _ = tx.Rollback() }()
	if err := f(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func fewConnections(t *testing.T, d database) {
	const callers = 600
	d, spy := spied(t, d)
	s, db := openOrders(t, d)
	db.SetMaxIdleConns(callers) // for speed alone, since the pool still has no limit
	ctx, m := t.Context(), newOrder(t, order.OrderData{})
	k := func(i int) store.Key { return key(fmt.Sprint(i % (callers / 3))) }
	ok(t, together(callers/3, func(i int) error { return errOf(s.Create(ctx, k(i), m)) }))
	ok(t, together(callers, func(i int) error {
		if i < callers/3 {
			return errOf(s.FireIf(ctx, k(i), order.OrderEventPay{}, func(order.OrderMove) error { return nil }))
		}
		return errOf(s.Wait(ctx, k(i), order.Order.IsFinal))
	}))
	synctest.Wait()
	atMost(t, "connections", spy.peak, 32)
}

func manyCorruptRows(t *testing.T, d database) {
	old, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	create(t, old, "legacy", order.OrderData{TTL: time.Second}, order.OrderEventArchive{})
	clone(t, db, "legacy", backlog)
	create(t, old, "behind", order.OrderData{TTL: 2 * time.Second})
	create(t, old, "later", order.OrderData{TTL: time.Minute + 30*time.Second})
	pass(time.Minute)

	d, spy := spied(t, d)
	reported := make(chan error, backlog)
	open(t, d, renamed.OrderMachine, sqlstore.Options{OnError: func(_ context.Context, err error) { reported <- err }})
	pass(time.Second)
	abandoned := func() []string {
		return column[string](t, db, `SELECT id FROM fsm_order WHERE state = 'abandoned' ORDER BY seq`)
	}
	same(t, "the timeouts fired at the start", abandoned(), []string{"behind"})
	same(t, "errors reported", len(reported), 1)
	mentions(t, <-reported, fmt.Sprint("cannot fire: ", backlog+1))

	spy.rows.Store(0)
	pass(29 * time.Second)
	same(t, "the timeouts fired on time", abandoned(), []string{"behind", "later"})
	atMost(t, "rows read in 116 polls", int(spy.rows.Load()), 300)
	pass(time.Minute)
	same(t, "errors reported since", len(reported), 1)
}

func longHistories(t *testing.T, d database) {
	const budget = 10_000
	watched, spy := spied(t, d)
	s, _ := open(t, watched, order.OrderMachine, sqlstore.Options{Paused: true})
	db := d.connect(t)
	for i, moves := range []int{4000, 4000, 4000, 22_000} {
		id := fmt.Sprint(i)
		finish(t, s, key(id), store.Policy{Retention: time.Second})
		execute(t, db, fmt.Sprintf(`UPDATE fsm_order SET version = %d WHERE id = '%s'`, moves, id),
			fmt.Sprintf(`WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
				INSERT INTO fsm_order_history (seq, version, at, event, args) SELECT seq, n, 0, 'add', '{}' FROM fsm_order, numbers WHERE id = '%s'`, moves, id))
	}
	largestStep := eachCommit(t, spy, db, "fsm_order_history", func(int) {})
	s.Start()
	pass(2 * time.Second)
	atMost(t, "records removed at once", largestStep(), budget)
	same(t, "what is left", count(t, db, "fsm_order")+count(t, db, "fsm_order_history"), 0)
}
