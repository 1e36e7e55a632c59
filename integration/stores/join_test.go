package stores

import (
	"context"
	"database/sql"
	"errors"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

func TestSQLiteJoin(t *testing.T) {
	t.Parallel()
	testJoin(t, newSQLite)
}

func TestPostgresJoin(t *testing.T) {
	postgres.Require(t)
	t.Parallel()
	testJoin(t, newPostgres)
}

func testJoin(t *testing.T, newDatabase func(testing.TB) database) {
	for name, test := range map[string]func(*testing.T, *shop){
		"a commit keeps the move and the rows, then runs the hooks": joinCommits,
		"a rollback drops both and runs no hook":                    joinRollsBack,
		"a failed commit runs no hook":                              joinFailsToCommit,
		"a failed operation leaves the transaction usable":          joinSurvivesFailures,
		"a check that has passed outlasts its context":              joinOutlastsContext,
		"a check's failed statement is its own affair":              joinSurvivesFailedCheck,
		"requests, overrides and purges stand or fall with it":      joinMends,
		"two stores share a transaction":                            joinTwoStores,
	} {
		t.Run(name, func(t *testing.T) { test(t, newShop(t, newDatabase(t))) })
	}
}

// A shop is a store with one order in it, beside a table of the user's own.
type shop struct {
	*orders
	database database
	db       *sql.DB
	hooked   []string
}

func newShop(t *testing.T, d database) *shop {
	s := &shop{database: d}
	s.orders, s.db = openOrders(t, d)
	execute(t, s.db, `CREATE TABLE payments (receipt TEXT)`)
	create(t, s.orders, "a", order.OrderData{})
	s.OnMove(func(_ context.Context, _ store.Key, move order.OrderMove) {
		s.hooked = append(s.hooked, move.Event.EventName())
	})
	return s
}

func (s *shop) begin(t *testing.T, level sql.IsolationLevel) (*sql.Tx, *sqlstore.Tx) {
	t.Helper()
	raw, err := s.db.BeginTx(t.Context(), &sql.TxOptions{Isolation: level})
	ok(t, err)
	tx := sqlstore.Join(raw)
	t.Cleanup(func() { _ = tx.Rollback() })
	return raw, tx
}

// pay begins a transaction, and in it moves the order and records a payment.
func (s *shop) pay(t *testing.T) (*sql.Tx, *sqlstore.Tx) {
	t.Helper()
	raw, tx := s.begin(t, sql.LevelDefault)
	ok(t, errOf(s.In(tx).Fire(t.Context(), key("a"), order.OrderEventAdd{})))
	ok(t, errOf(s.In(tx).FireIf(t.Context(), key("a"), order.OrderEventPay{Receipt: "r"}, func(order.OrderMove) error {
		return errOf(raw.Exec(`INSERT INTO payments VALUES ('r')`))
	})))
	return raw, tx
}

// shows checks that the order, the user's table and the hooks all agree.
func (s *shop) shows(t *testing.T, paid bool) {
	t.Helper()
	entry, err := s.Get(t.Context(), key("a"))
	ok(t, err)
	ok(t, s.Verify(t.Context(), key("a")))
	same(t, "whether it is paid", entry.Machine.IsFinal(), paid)
	same(t, "whether there is a payment", len(column[string](t, s.db, `SELECT receipt FROM payments`)) == 1, paid)
	var want []string
	if paid {
		want = []string{"add", "pay"}
	}
	same(t, "the hooks", s.hooked, want)
}

func joinCommits(t *testing.T, s *shop) {
	_, tx := s.pay(t)
	inside, err := s.In(tx).Get(t.Context(), key("a"))
	ok(t, err)
	same(t, "the state inside", inside.Machine.State(), order.OrderStatePaid)
	s.shows(t, false)
	ok(t, tx.Commit())
	s.shows(t, true)
	is(t, tx.Commit(), sql.ErrTxDone)
	is(t, errOf(s.In(tx).Get(t.Context(), key("a"))), sql.ErrTxDone)
	s.shows(t, true)
}

func joinRollsBack(t *testing.T, s *shop) {
	_, tx := s.pay(t)
	ok(t, errOf(s.In(tx).Create(t.Context(), key("b"), newOrder(t, order.OrderData{}))))
	ok(t, s.In(tx).Delete(t.Context(), key("a")))
	ok(t, tx.Rollback())
	s.shows(t, false)
	is(t, errOf(s.Get(t.Context(), key("b"))), store.ErrNotFound)
}

func joinFailsToCommit(t *testing.T, s *shop) {
	raw, tx := s.pay(t)
	ok(t, raw.Rollback())
	is(t, tx.Commit(), sql.ErrTxDone)
	s.shows(t, false)

	// The hooks that did not run are not in the way of later ones.
	_, tx = s.pay(t)
	ok(t, tx.Commit())
	s.shows(t, true)
}

func joinSurvivesFailures(t *testing.T, s *shop) {
	ctx, m := t.Context(), newOrder(t, order.OrderData{})
	create(t, s.orders, "live", order.OrderData{})
	_, tx := s.pay(t)
	joined := s.In(tx)
	is(t, errOf(joined.Create(ctx, key("a"), m)), store.ErrDuplicate)
	is(t, errOf(joined.CreateWith(ctx, key("b"), m, store.Policy{Capacity: 1})), store.ErrFull)
	is(t, errOf(joined.Fire(ctx, key("a"), order.OrderEventReserve{})), fsm.ErrIllegal)
	is(t, errOf(joined.Fire(ctx, key("b"), order.OrderEventReserve{})), store.ErrNotFound)
	is(t, joined.Delete(ctx, key("live")), store.ErrNotFinal)
	func() {
		defer func() { same(t, "the panic", recover(), "in the check") }()
		_, _ = joined.FireIf(ctx, key("live"), order.OrderEventReserve{}, func(order.OrderMove) error { panic("in the check") })
	}()
	ok(t, tx.Commit())
	s.shows(t, true)
	same(t, "the entries", column[string](t, s.db, `SELECT id || ' ' || state FROM fsm_order ORDER BY id`), []string{"a paid", "live open"})
}

func joinOutlastsContext(t *testing.T, s *shop) {
	raw, tx := s.begin(t, sql.LevelDefault)
	ok(t, errOf(s.In(tx).Fire(t.Context(), key("a"), order.OrderEventAdd{})))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ok(t, errOf(s.In(tx).FireIf(ctx, key("a"), order.OrderEventPay{}, func(order.OrderMove) error {
		cancel()
		return errOf(raw.Exec(`INSERT INTO payments VALUES ('r')`))
	})))
	is(t, errOf(s.In(tx).Get(ctx, key("a"))), context.Canceled)
	ok(t, tx.Commit())
	s.shows(t, true)
}

func joinSurvivesFailedCheck(t *testing.T, s *shop) {
	raw, tx := s.pay(t)
	ok(t, errOf(s.In(tx).Create(t.Context(), key("b"), newOrder(t, order.OrderData{}))))
	mentions(t, errOf(s.In(tx).FireIf(t.Context(), key("b"), order.OrderEventAdd{}, func(order.OrderMove) error {
		return errOf(raw.Exec(`INSERT INTO nowhere VALUES (1)`))
	})), "nowhere")
	ok(t, tx.Commit())
	s.shows(t, true)
}

func joinMends(t *testing.T, s *shop) {
	ctx, request := t.Context(), store.FireOptions{ID: "r"}
	create(t, s.orders, "b", order.OrderData{})
	for _, step := range []struct {
		end  func(*sqlstore.Tx) error
		want []string
	}{{(*sqlstore.Tx).Rollback, []string{"a open 0", "b open 0"}}, {(*sqlstore.Tx).Commit, []string{"a open 2"}}} {
		_, tx := s.begin(t, sql.LevelDefault)
		for range 2 {
			ok(t, errOf(s.In(tx).FireWith(ctx, key("a"), order.OrderEventPay{}, request)))
		}
		ok(t, errOf(s.In(tx).Override(ctx, key("a"), newOrder(t, order.OrderData{}), byOps)))
		ok(t, errors.Join(s.In(tx).Purge(ctx, key("b")), step.end(tx)))
		same(t, "the entries", column[string](t, s.db, `SELECT id || ' ' || state || ' ' || version FROM fsm_order ORDER BY id`), step.want)
	}
	ok(t, errors.Join(errOf(s.FireWith(ctx, key("a"), order.OrderEventPay{}, request)), s.Verify(ctx, key("a"))))
	same(t, "the hooks", s.hooked, []string{"pay"})
}

func joinTwoStores(t *testing.T, s *shop) {
	archive, _ := open(t, s.database, order.OrderMachine, sqlstore.Options{Table: "order"}) // a keyword
	create(t, archive, "a", order.OrderData{})
	var archived bool
	archive.OnMove(func(context.Context, store.Key, order.OrderMove) { archived = true })
	_, tx := s.pay(t)
	ok(t, errOf(archive.In(tx).Fire(t.Context(), key("a"), order.OrderEventArchive{})))
	ok(t, tx.Commit())
	s.shows(t, true)
	same(t, "whether the other store's hook ran", archived, true)
}

// A transaction whose snapshot is older than the entry cannot move it.
func TestSQLiteJoinConflict(t *testing.T) {
	t.Parallel()
	err := staleJoin(t, newShop(t, newSQLite(t)), sql.LevelDefault)
	mentions(t, err, "_txlock=immediate", "busy_timeout")
}

func TestPostgresJoinConflict(t *testing.T) {
	t.Parallel()
	_ = staleJoin(t, newShop(t, newPostgres(t)), sql.LevelRepeatableRead)
}

func staleJoin(t *testing.T, s *shop, level sql.IsolationLevel) error {
	raw, tx := s.begin(t, level)
	var payments int
	ok(t, raw.QueryRow(`SELECT count(*) FROM payments`).Scan(&payments))
	ok(t, errOf(s.Fire(t.Context(), key("a"), order.OrderEventAdd{})))
	_, err := s.In(tx).Fire(t.Context(), key("a"), order.OrderEventPay{})
	is(t, err, store.ErrConflict)
	return err
}

// The settings that the message names do what it says.
func TestSQLiteJoinsTakeTurnsWhenConfigured(t *testing.T) {
	t.Parallel()
	s, db := openOrders(t, newSQLite(t).with("_txlock", "immediate").with("busy_timeout", "60000"))
	create(t, s, "a", order.OrderData{})
	const writers = 8
	ok(t, together(writers, func(int) error {
		raw, err := db.Begin()
		if err != nil {
			return err
		}
		tx := sqlstore.Join(raw)
		return errors.Join(errOf(s.In(tx).Fire(t.Context(), key("a"), order.OrderEventAdd{})), tx.Commit())
	}))
	same(t, "the version", column[int](t, db, `SELECT version FROM fsm_order`), []int{writers})
}

// Without a capacity, an open transaction holds up no other creation, and its
// entry counts once it commits.
func TestPostgresCreationsDoNotQueue(t *testing.T) {
	t.Parallel()
	s := newShop(t, newPostgres(t))
	ctx, cancel := context.WithTimeout(t.Context(), longWait)
	defer cancel()
	m := newOrder(t, order.OrderData{})
	_, tx := s.begin(t, sql.LevelDefault)
	ok(t, errOf(s.In(tx).Create(ctx, key("b"), m)))
	ok(t, errOf(s.Create(ctx, key("c"), m)))
	ok(t, tx.Commit())
	is(t, errOf(s.CreateWith(ctx, key("d"), m, store.Policy{Capacity: 3})), store.ErrFull)
	ok(t, errOf(s.CreateWith(ctx, key("d"), m, store.Policy{Capacity: 4})))
}

// An entry that a transaction holds delays only its own timeout.
func TestPostgresLockedEntryHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s, db := open(t, newPostgres(t), order.OrderMachine, sqlstore.Options{Paused: true, PollInterval: 10 * time.Millisecond})
	fired := make(chan string, 2)
	s.OnMove(func(_ context.Context, key store.Key, _ order.OrderMove) { fired <- key.ID })
	create(t, s, "locked", order.OrderData{TTL: -time.Hour})
	create(t, s, "free", order.OrderData{TTL: -time.Second})
	tx, err := db.BeginTx(t.Context(), nil)
	ok(t, err)
	ok(t, errOf(tx.Exec(`SELECT 1 FROM fsm_order WHERE id = 'locked' FOR UPDATE`)))
	s.Start()
	same(t, "the first to fire", receive(t, fired), "free")
	ok(t, tx.Rollback())
	same(t, "the second to fire", receive(t, fired), "locked")
}
