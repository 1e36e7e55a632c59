package stores

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// lost checks that err says the transaction is lost, and that a caller who
// carries on regardless commits nothing.
func (s *shop) lost(t *testing.T, raw *sql.Tx, tx *sqlstore.Tx, err error) {
	t.Helper()
	is(t, err, sql.ErrTxDone)
	mentions(t, err, "lost")
	is(t, errOf(s.In(tx).Fire(t.Context(), key("a"), order.OrderEventPay{})), sql.ErrTxDone)
	is(t, errOf(raw.Exec(`INSERT INTO payments VALUES ('after')`)), sql.ErrTxDone)
	mentions(t, tx.Commit(), "lost")
	s.shows(t, false)
	same(t, "the versions", column[int](t, s.db, `SELECT DISTINCT version FROM fsm_order`), []int{0})

	// The connections, the locks and the queue of hooks are all fit for use.
	_, tx = s.pay(t)
	ok(t, tx.Commit())
	s.shows(t, true)
}

func TestSQLiteJoinIsLostToAFullDisk(t *testing.T) {
	t.Parallel()
	d := newSQLite(t)
	d.Driver, d.DSN = "sqlite", d.DSN+"?_pragma=max_page_count(60)"
	s := newShop(t, d)
	create(t, s.orders, "b", order.OrderData{})
	raw, tx := s.pay(t)
	_, err := s.In(tx).Fire(t.Context(), key("b"), order.OrderEventPay{Receipt: strings.Repeat("x", 1<<20)})
	mentions(t, err, "full")
	s.lost(t, raw, tx, err)
}

func TestSQLiteJoinIsLostToTheCallersStatement(t *testing.T) {
	t.Parallel()
	for name, check := range map[string]func(rollBack func() error) error{
		"before the operation":        nil,
		"in a check that returns it":  func(rollBack func() error) error { return rollBack() },
		"in a check that swallows it": func(rollBack func() error) error { _ = rollBack(); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, newSQLite(t))
			execute(t, s.db, `CREATE TABLE strict (n INTEGER NOT NULL ON CONFLICT ROLLBACK)`)
			create(t, s.orders, "b", order.OrderData{})
			raw, tx := s.pay(t)
			rollBack := func() error { return errOf(raw.Exec(`INSERT INTO strict VALUES (NULL)`)) }
			if check == nil {
				mentions(t, rollBack(), "NOT NULL")
			}
			_, err := s.In(tx).FireIf(t.Context(), key("b"), order.OrderEventAdd{}, func(order.OrderMove) error { return check(rollBack) })
			s.lost(t, raw, tx, err)
		})
	}
}

// lockB adds the order b, and keeps it locked.
func (s *shop) lockB(t *testing.T) {
	create(t, s.orders, "b", order.OrderData{})
	blocker, _ := s.begin(t, sql.LevelDefault)
	ok(t, errOf(blocker.Exec(`SELECT 1 FROM fsm_order WHERE id = 'b' FOR UPDATE`)))
}

func TestPostgresJoinIsLostToAContextThatEndsInALockWait(t *testing.T) {
	t.Parallel()
	s := newShop(t, newPostgres(t))
	s.lockB(t)
	raw, tx := s.pay(t)
	var pid int
	ok(t, raw.QueryRow(`SELECT pg_backend_pid()`).Scan(&pid))
	ctx, cancel := context.WithTimeout(t.Context(), longWait)
	defer cancel()
	go func() {
		defer cancel()
		for waits := false; !waits && ctx.Err() == nil; time.Sleep(time.Millisecond) {
			_ = s.db.QueryRowContext(ctx, `SELECT cardinality(pg_blocking_pids($1)) > 0`, pid).Scan(&waits) // asks again
		}
	}()
	_, err := s.In(tx).Fire(ctx, key("b"), order.OrderEventAdd{})
	is(t, err, context.Canceled)
	s.lost(t, raw, tx, err)
}

func TestPostgresJoinSurvivesALockTimeout(t *testing.T) {
	t.Parallel()
	s := newShop(t, newPostgres(t))
	s.lockB(t)
	raw, tx := s.pay(t)
	ok(t, errOf(raw.Exec(`SET LOCAL lock_timeout = 10`)))
	_, err := s.In(tx).Fire(t.Context(), key("b"), order.OrderEventAdd{})
	is(t, err, store.ErrConflict)
	same(t, "whether it is lost", errors.Is(err, sql.ErrTxDone), false)
	ok(t, tx.Commit())
	s.shows(t, true)
}
