package stores

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// With no busy timeout set, the store waits for SQLite's lock itself.
func TestSQLiteWaitsForTheLock(t *testing.T) {
	t.Parallel()
	inBubble(t, newSQLite(t), func(t *testing.T, d database) {
		s, db := openOrders(t, d)
		create(t, s, "a", order.OrderData{})
		blocker, err := db.Begin()
		ok(t, err)
		ok(t, errOf(blocker.Exec(`CREATE TABLE mine (id INTEGER)`)))

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		is(t, errOf(s.Fire(ctx, key("a"), order.OrderEventAdd{})), context.DeadlineExceeded)
		is(t, errOf(s.Fire(t.Context(), key("a"), order.OrderEventAdd{})), store.ErrConflict)
		ok(t, errOf(s.Get(t.Context(), key("a"))))

		time.AfterFunc(10*time.Second, func() { _ = blocker.Commit() })
		entry, err := s.Fire(t.Context(), key("a"), order.OrderEventAdd{})
		ok(t, err)
		same(t, "the version", entry.Machine.Version(), 1)
	})
}

// The wait is counted from the call, whatever is ahead of it in the queue.
func TestSQLiteQueuedWaitsDoNotAddUp(t *testing.T) {
	t.Parallel()
	for name, block := range map[string]func(t *testing.T, s *orders, db *sql.DB, meanwhile func()){
		"behind another connection": func(t *testing.T, _ *orders, db *sql.DB, meanwhile func()) {
			blocker, err := db.Begin()
			ok(t, err)
			ok(t, errOf(blocker.Exec(`CREATE TABLE mine (id INTEGER)`)))
			meanwhile()
			ok(t, blocker.Rollback())
		},
		"behind a slow check": func(t *testing.T, s *orders, _ *sql.DB, meanwhile func()) {
			ok(t, errOf(s.FireIf(t.Context(), key("a"), order.OrderEventAdd{}, func(order.OrderMove) error { meanwhile(); return nil })))
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, newSQLite(t), func(t *testing.T, d database) {
				s, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
				create(t, s, "a", order.OrderData{TTL: time.Hour})
				waits, errs := make([]time.Duration, 3), make([]error, 3)
				block(t, s, db, func() {
					_ = together(len(waits), func(i int) error {
						time.Sleep(time.Duration(i) * time.Second)
						start := time.Now()
						errs[i] = errOf(s.Fire(t.Context(), key("a"), order.OrderEventAdd{}))
						waits[i] = time.Since(start).Round(time.Second)
						return nil
					})
				})
				for i, wait := range waits {
					is(t, errs[i], store.ErrConflict)
					same(t, "the wait", wait, 30*time.Second)
				}
			})
		})
	}
}

// A transaction does not outlast its context for ever, and when it is given up
// the error does not claim that the context stopped it in time.
func TestPostgresGivesUpLongAfterTheContext(t *testing.T) {
	t.Parallel()
	inBubble(t, newPostgres(t), func(t *testing.T, d database) {
		s, _ := openOrders(t, d)
		create(t, s, "a", order.OrderData{})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := s.FireIf(ctx, key("a"), order.OrderEventAdd{}, func(order.OrderMove) error {
			cancel()
			pass(time.Minute)
			return nil
		})
		mentions(t, err, "gave up")
		same(t, "whether it is the context's error", errors.Is(err, context.Canceled), false)
		entry, err := s.Fire(t.Context(), key("a"), order.OrderEventAdd{})
		ok(t, err)
		same(t, "the version", entry.Machine.Version(), 1)
	})
}

func TestSQLitePaused(t *testing.T) {
	t.Parallel()
	inBubble(t, newSQLite(t), func(t *testing.T, d database) {
		s, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
		create(t, s, "a", order.OrderData{TTL: time.Second})
		pass(time.Minute)
		same(t, "the state", column[string](t, db, `SELECT state FROM fsm_order`), []string{"open"})
		s.Start()
		pass(0)
		same(t, "the state", column[string](t, db, `SELECT state FROM fsm_order`), []string{"abandoned"})
	})
}

func TestSQLiteOutageIsReportedOnceAMinute(t *testing.T) {
	t.Parallel()
	inBubble(t, newSQLite(t), func(t *testing.T, d database) {
		var reports atomic.Int32
		s, db := open(t, d, order.OrderMachine, sqlstore.Options{OnError: func(context.Context, error) { reports.Add(1) }})
		create(t, s, "a", order.OrderData{TTL: time.Second})
		pass(0)
		execute(t, db, `ALTER TABLE fsm_order RENAME TO elsewhere`)
		pass(90 * time.Second)
		same(t, "the reports", reports.Load(), 2)
		execute(t, db, `ALTER TABLE elsewhere RENAME TO fsm_order`)
		pass(time.Second)
		same(t, "the state", column[string](t, db, `SELECT state FROM fsm_order`), []string{"abandoned"})
	})
}

// The driver's own wait could not be interrupted, and would outlast the test.
func TestSQLiteHeedsItsContextWhateverTheBusyTimeout(t *testing.T) {
	t.Parallel()
	for _, lock := range []string{"deferred", "immediate"} {
		s, db := openOrders(t, newSQLite(t).with("busy_timeout", "3600000").with("_txlock", lock))
		create(t, s, "a", order.OrderData{})
		blocker, err := db.BeginTx(t.Context(), nil)
		ok(t, err)
		ok(t, errOf(blocker.Exec(`CREATE TABLE mine (id INTEGER)`)))
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		result := make(chan error, 1)
		go func() { result <- errOf(s.Fire(ctx, key("a"), order.OrderEventAdd{})) }()
		is(t, receive(t, result), context.DeadlineExceeded)
		cancel()
		same(t, "the setting of the store's connection", column[int](t, db, `PRAGMA busy_timeout`), []int{3600000})
		ok(t, blocker.Rollback())
	}
}

// A store with a long backlog of timeouts leaves gaps in which another gets the lock.
func TestSQLiteBacklogLetsOthersWrite(t *testing.T) {
	t.Parallel()
	inBubble(t, newSQLite(t).with("busy_timeout", "5000"), func(t *testing.T, d database) {
		s, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
		create(t, s, "a", order.OrderData{})
		create(t, s, "due", order.OrderData{TTL: -1})
		clone(t, db, "due", backlog)
		d, spy := spied(t, d)
		spy.onCommit.Store(new(func() { time.Sleep(20 * time.Millisecond) }))
		openOrders(t, d)
		for range 2 {
			pass(5 * time.Millisecond)
			before := spy.commits.Load()
			ok(t, errOf(s.Fire(t.Context(), key("a"), order.OrderEventAdd{})))
			atMost(t, "batches that went first", int(spy.commits.Load()-before), 2)
		}
		pass(time.Second)
		same(t, "timeouts fired", count(t, db, `fsm_order WHERE state = 'abandoned'`), backlog+1)
	})
}
