package stores

import (
	"context"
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

// A transaction does not outlast its context for ever, and when it is given up
// the error does not claim that the context stopped it in time.
func TestPostgresGivesUpLongAfterTheContext(t *testing.T) {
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
