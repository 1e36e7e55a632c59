package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

var beforeCases = cases{
	"it sees every creation and move: fired, joined or timed out":      beforeSeesAll,
	"it is undone with the transaction that it joined":                 beforeInRolledBack,
	"it has to be added before the store is used":                      beforeComesFirst,
	"a failure undoes a creation and its evictions":                    eachFailure(beforeUndoesCreation),
	"a failure undoes its own move and nobody else's":                  eachFailure(beforeUndoesMove),
	"a failure leaves the timeouts that came first":                    eachFailure(beforeKeepsTimeouts),
	"a failure leaves a joined transaction usable":                     eachFailure(beforeInJoined),
	"a timeout that fails stays due, and no event gets in ahead of it": eachFailure(beforeStaysDue),
}

func TestSQLiteBeforeCommit(t *testing.T)   { beforeCases.run(t, newSQLite) }
func TestPostgresBeforeCommit(t *testing.T) { beforeCases.run(t, newPostgres) }

// An outbox is a paused store whose functions write a row for each creation and move, and
// then fail if the row is the one in failing.
type outbox struct {
	*orders
	t        *testing.T
	db       *sql.DB
	failing  atomic.Value
	failure  failure
	reported chan error
}

// A failure is a way for a function to go wrong, and what the error then says.
type failure struct {
	says string
	fail func(context.Context, *sql.Tx) error
}

var errOutbox = errors.New("the outbox is full")

func newOutbox(t *testing.T, d database, f failure) *outbox {
	o := &outbox{t: t, failure: f, reported: make(chan error, 10)}
	o.orders, o.db = open(t, d, order.OrderMachine, sqlstore.Options{Paused: true, OnError: func(_ context.Context, err error) { o.reported <- err }})
	execute(t, o.db, `CREATE TABLE outbox (line TEXT NOT NULL)`)
	write := func(ctx context.Context, tx *sql.Tx, line string) error {
		if _, err := tx.ExecContext(ctx, `INSERT INTO outbox VALUES ($1)`, line); err != nil || line != o.failing.Load() {
			return err
		}
		return f.fail(ctx, tx)
	}
	ok(t, o.BeforeCreate(func(ctx context.Context, tx *sql.Tx, k store.Key, _ order.Order) error { return write(ctx, tx, k.ID) }))
	ok(t, o.BeforeCommit(func(ctx context.Context, tx *sql.Tx, k store.Key, m order.OrderMove) error {
		return write(ctx, tx, k.ID+" "+m.Event.EventName())
	}))
	return o
}

// holds checks that the outbox and the histories both have just these lines.
func (o *outbox) holds(want ...string) {
	o.t.Helper()
	same(o.t, "the outbox", column[string](o.t, o.db, `SELECT line FROM outbox ORDER BY 1`), want)
	same(o.t, "the histories", column[string](o.t, o.db, `SELECT id || coalesce(' ' || event, '') FROM fsm_order JOIN fsm_order_history USING (seq) ORDER BY 1`), want)
	same(o.t, "errors reported", len(o.reported), 0)
}

func (o *outbox) failed(err error) {
	o.t.Helper()
	mentions(o.t, err, o.failure.says)
	_, panicked := errors.AsType[*fsm.PanicError](err)
	same(o.t, "whether it is a panic", panicked, strings.HasPrefix(o.failure.says, "panic"))
	same(o.t, "whether it is the function's", errors.Is(err, errOutbox), strings.HasSuffix(o.failure.says, errOutbox.Error()))
}

func eachFailure(test func(*testing.T, *outbox)) func(*testing.T, database) {
	return func(t *testing.T, d database) {
		bad := func(ctx context.Context, tx *sql.Tx) error {
			return errOf(tx.ExecContext(ctx, `INSERT INTO outbox VALUES (NULL)`))
		}
		failures := []failure{
			{errOutbox.Error(), func(context.Context, *sql.Tx) error { return errOutbox }},
			{"panic: " + errOutbox.Error(), func(context.Context, *sql.Tx) error { panic(errOutbox) }},
			{"constraint", bad},
		}
		if d.Dialect == sqlstore.PostgreSQL { // SQLite goes on after a statement that fails
			failures = append(failures, failure{"aborted", func(ctx context.Context, tx *sql.Tx) error { _ = bad(ctx, tx); return nil }})
		}
		for _, f := range failures {
			t.Log("the failure is:", f.says)
			o := newOutbox(t, d, f)
			test(t, o)
			ok(t, o.Close())
			execute(t, o.db, `DROP TABLE outbox`, `DELETE FROM fsm_order`)
		}
	}
}

func beforeSeesAll(t *testing.T, d database) {
	o, ctx, soon := newOutbox(t, d, failure{}), t.Context(), order.OrderData{TTL: time.Second}
	create(t, o.orders, "a", order.OrderData{})
	for range 2 {
		ok(t, errOf(o.FireWith(ctx, key("a"), order.OrderEventAdd{}, store.FireOptions{ID: "r"})))
	}
	is(t, errOf(o.Fire(ctx, key("a"), order.OrderEventLapse{})), fsm.ErrIllegal)
	is(t, errOf(o.FireIf(ctx, key("a"), order.OrderEventPay{}, func(order.OrderMove) error { return errOutbox })), errOutbox)
	ok(t, joined(t, o.db, func(tx *sqlstore.Tx) error {
		return errors.Join(errOf(o.In(tx).Create(ctx, key("b"), newOrder(t, soon))), errOf(o.In(tx).Fire(ctx, key("a"), order.OrderEventPay{})))
	}))
	is(t, errOf(o.Create(ctx, key("b"), newOrder(t, soon))), store.ErrDuplicate)
	create(t, o.orders, "c", soon)
	pass(time.Second)
	ok(t, errOf(o.Get(ctx, key("b"))))
	o.Start()
	pass(0)
	o.holds("a", "a add", "a pay", "b", "b abandon", "c", "c abandon")

	ok(t, errOf(o.Override(ctx, key("a"), newOrder(t, order.OrderData{}), byOps)))
	same(t, "the outbox after an override", count(t, o.db, "outbox"), 7)
}

var byOps = store.FireOptions{Actor: "ops", Reason: "a ticket"}

func beforeInRolledBack(t *testing.T, d database) {
	o := newOutbox(t, d, failure{})
	create(t, o.orders, "a", order.OrderData{})
	is(t, joined(t, o.db, func(tx *sqlstore.Tx) error {
		ok(t, errOf(o.In(tx).Fire(t.Context(), key("a"), order.OrderEventPay{})))
		return errOutbox
	}), errOutbox)
	o.holds("a")
}

func beforeComesFirst(t *testing.T, d database) {
	for name, use := range map[string]func(*orders){
		"Start": (*orders).Start,
		"Get":   func(s *orders) { is(t, errOf(s.Get(t.Context(), key("a"))), store.ErrNotFound) },
		"List":  func(s *orders) { ok(t, errOf(s.List(t.Context(), store.Query[order.OrderState]{}))) },
		"":      func(*orders) {},
	} {
		s, _ := open(t, d, order.OrderMachine, sqlstore.Options{Paused: name != ""})
		use(s)
		err := s.BeforeCommit(func(context.Context, *sql.Tx, store.Key, order.OrderMove) error { return nil })
		mentions(t, err, "BeforeCommit", "Options.Paused")
		are(t, []error{err, s.BeforeCreate(func(context.Context, *sql.Tx, store.Key, order.Order) error { return nil })}, fsm.ErrInvalid, fsm.ErrInvalid)
	}
}

func beforeUndoesCreation(t *testing.T, o *outbox) {
	o.failing.Store("b")
	create(t, o.orders, "a", order.OrderData{}, order.OrderEventPay{})
	o.OnCreate(func(context.Context, store.Key, order.Order) { t.Error("a hook ran") })
	o.failed(errOf(o.CreateWith(t.Context(), key("b"), newOrder(t, order.OrderData{}), store.Policy{Capacity: 1})))
	o.holds("a", "a pay")
}

func beforeUndoesMove(t *testing.T, o *outbox) {
	o.failing.Store("2 add")
	const callers = 4
	request := store.FireOptions{ID: "r"}
	for i := range callers {
		create(t, o.orders, fmt.Sprint(i), order.OrderData{})
	}
	remove := o.OnMove(func(_ context.Context, k store.Key, _ order.OrderMove) {
		if k.ID == "2" {
			t.Error("a hook ran")
		}
	})
	o.failed(together(callers, func(i int) error {
		return errOf(o.FireWith(t.Context(), key(fmt.Sprint(i)), order.OrderEventAdd{}, request))
	}))
	o.holds("0", "0 add", "1", "1 add", "2", "3", "3 add")
	remove()
	ok(t, errOf(o.FireWith(t.Context(), key("2"), order.OrderEventPay{}, request))) // the ID is not used up
}

func beforeKeepsTimeouts(t *testing.T, o *outbox) {
	o.failing.Store("a pay")
	create(t, o.orders, "a", order.OrderData{Hold: time.Second}, order.OrderEventReserve{})
	pass(time.Second)
	o.failed(errOf(o.Fire(t.Context(), key("a"), order.OrderEventPay{})))
	o.holds("a", "a lapse", "a reserve")
}

func beforeInJoined(t *testing.T, o *outbox) {
	ctx, m := t.Context(), newOrder(t, order.OrderData{})
	ok(t, joined(t, o.db, func(tx *sqlstore.Tx) error {
		ok(t, errOf(o.In(tx).Create(ctx, key("a"), m)))
		o.failing.Store("b")
		o.failed(errOf(o.In(tx).Create(ctx, key("b"), m)))
		o.failing.Store("a pay")
		o.failed(errOf(o.In(tx).Fire(ctx, key("a"), order.OrderEventPay{})))
		return errOf(o.In(tx).Fire(ctx, key("a"), order.OrderEventAdd{}))
	}))
	o.holds("a", "a add")
}

func beforeStaysDue(t *testing.T, o *outbox) {
	o.failing.Store("a lapse")
	for _, id := range []string{"a", "b"} {
		create(t, o.orders, id, order.OrderData{Hold: time.Second}, order.OrderEventReserve{})
	}
	o.Start()
	pass(time.Second)
	same(t, "errors reported", len(o.reported), 1)
	o.failed(<-o.reported)
	o.failed(errOf(o.Fire(t.Context(), key("a"), order.OrderEventPay{})))
	entry, err := o.Get(t.Context(), key("a"))
	ok(t, err)
	same(t, "the deadlines", len(entry.Deadlines), 1)
	pass(30 * time.Second)
	o.holds("a", "a reserve", "b", "b lapse", "b reserve")
	o.failing.Store("")
	pass(2 * time.Second)
	o.holds("a", "a lapse", "a reserve", "b", "b lapse", "b reserve")
}

// A statement can make SQLite roll back. What the store writes next must not commit by itself.
func TestSQLiteBeforeCommitSwallowsARollback(t *testing.T) {
	t.Parallel()
	inBubble(t, newSQLite(t), func(t *testing.T, d database) {
		o := newOutbox(t, d, failure{"rolled it back", func(ctx context.Context, tx *sql.Tx) error {
			_, _ = tx.ExecContext(ctx, `INSERT OR ROLLBACK INTO outbox VALUES (NULL)`)
			return nil
		}})
		create(t, o.orders, "a", order.OrderData{Hold: time.Second}, order.OrderEventReserve{})
		create(t, o.orders, "b", order.OrderData{Hold: time.Second}, order.OrderEventReserve{})
		o.failing.Store("a pay")
		o.failed(errOf(o.Fire(t.Context(), key("a"), order.OrderEventPay{})))
		o.failing.Store("a lapse")
		o.Start()
		pass(time.Second)
		o.failed(<-o.reported)
		o.holds("a", "a reserve", "b", "b lapse", "b reserve")
	})
}
