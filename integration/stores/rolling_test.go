package stores

import (
	"database/sql"
	"errors"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
	"github.com/fsmkit/fsmkit/integration/stores/internal/renamed"
	"github.com/fsmkit/fsmkit/integration/stores/internal/retimed"
)

// In these, processes on two versions of a spec share the tables.
var rollingCases = cases{
	"an idle process keeps a deadline that it does not know":   idleKeepsDeadline,
	"a busy one keeps it until its state is left":              busyKeepsDeadline,
	"a history loads and verifies after a change":              historyAfterChange,
	"so does one from version 1 of the tables":                 firstHistoryAfterChange,
	"a request is known again after its event was renamed":     requestAfterRename,
	"an entry that does not load can be overridden, or purged": mendCorrupt,
}

func TestSQLiteRolling(t *testing.T)   { rollingCases.run(t, newSQLite) }
func TestPostgresRolling(t *testing.T) { rollingCases.run(t, newPostgres) }

// createRetimed stores open orders, whose reminders are due in an hour.
func createRetimed(t *testing.T, d database, ids ...string) (*sqlstore.Store[retimed.Order, retimed.OrderState, retimed.OrderEvent], *sql.DB) {
	s, db := open(t, d, retimed.OrderMachine, sqlstore.Options{Paused: true, PollInterval: time.Minute})
	m, err := retimed.NewOrder(retimed.OrderData{Hold: time.Minute})
	ok(t, err)
	for _, id := range ids {
		ok(t, errOf(s.Create(t.Context(), key(id), m)))
	}
	return s, db
}

func idleKeepsDeadline(t *testing.T, d database) {
	s, db := createRetimed(t, d, "a")
	clone(t, db, "a", 20)
	d, spy := spied(t, d)
	open(t, d, order.OrderMachine, sqlstore.Options{PollInterval: time.Minute})
	pass(time.Hour + time.Second)
	spy.rows.Store(0)
	spy.commits.Store(0)
	pass(10 * time.Minute)
	same(t, "the rows read and the commits in ten polls", []int64{spy.rows.Load(), spy.commits.Load()}, []int64{10, 0})
	same(t, "entries moved", count(t, db, `fsm_order WHERE version > 0`), 0)

	s.Start()
	pass(0)
	same(t, "reminders", count(t, db, `fsm_order_history WHERE event = 'remind'`), 21)
	same(t, "deadlines set aside", count(t, db, `"fsm_order$waiting"`), 0)
}

func busyKeepsDeadline(t *testing.T, d database) {
	s, db := createRetimed(t, d, "stays", "overridden", "returns", "ends", "purged")
	old, _ := open(t, d, order.OrderMachine, sqlstore.Options{PollInterval: time.Minute})
	ctx := t.Context()
	before := listAll(t, s, store.Query[retimed.OrderState]{Namespace: "shop"})
	pass(time.Minute)
	for _, entry := range before {
		moved, err := old.Fire(ctx, entry.Key, order.OrderEventAdd{})
		ok(t, err)
		same(t, "the deadlines that the old process shows", moved.Deadlines, nil)
	}
	ok(t, errors.Join(
		errOf(old.Override(ctx, key("overridden"), newOrder(t, order.OrderData{}), byOps)),
		errOf(old.Fire(ctx, key("returns"), order.OrderEventReserve{})),
		errOf(old.Fire(ctx, key("ends"), order.OrderEventPay{})),
		old.Purge(ctx, key("purged"))))
	same(t, "deadlines set aside", count(t, db, `"fsm_order$waiting"`), 2)
	entry, err := s.Get(ctx, key("stays"))
	ok(t, err)
	same(t, "the deadlines", entry.Deadlines, before[0].Deadlines)

	s.Start()
	pass(59*time.Minute - time.Microsecond)
	states(t, db, "ends paid 2", "overridden open 2", "returns open 3", "stays open 1")
	pass(time.Microsecond)
	states(t, db, "ends paid 2", "overridden open 3", "returns open 3", "stays open 2")
	same(t, "deadlines set aside", count(t, db, `"fsm_order$waiting"`), 0)
}

func historyAfterChange(t *testing.T, d database) {
	old, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	ctx, k := t.Context(), key("a")
	create(t, old, "a", order.OrderData{}, order.OrderEventAdd{}, order.OrderEventReserve{}, order.OrderEventLapse{})
	s, _ := createRetimed(t, d)
	for _, fire := range []func() error{
		func() error { return nil },
		func() error { return errOf(s.Fire(ctx, k, retimed.OrderEventAdd{})) },
		func() error { return errOf(old.Fire(ctx, k, order.OrderEventAdd{})) },
		func() error { return errOf(s.Upgrade(ctx, sqlstore.UpgradeOptions{})) },
		func() error { return errOf(s.Fire(ctx, k, retimed.OrderEventRemind{})) },
		func() error { return errOf(s.Fire(ctx, k, retimed.OrderEventAdd{})) },
	} {
		ok(t, errors.Join(fire(), s.Verify(ctx, k), old.Verify(ctx, k), errOf(old.History(ctx, k))))
	}
	history, err := s.History(ctx, k)
	ok(t, err)
	lost := history.Records[2]
	same(t, "the record of a lost event", []any{lost.Event, lost.EventName, lost.Exited(), lost.Entered()}, []any{nil, "lapse", []string{"held"}, []string{"open"}})

	// What has been done under today's spec is still checked.
	execute(t, db, `UPDATE fsm_order SET value = replace(value, '"items":6', '"items":5')`)
	mentions(t, s.Verify(ctx, k), "replays to")
}

func firstHistoryAfterChange(t *testing.T, d database) {
	old, db := openOrders(t, d)
	ctx, k := t.Context(), key("a")
	create(t, old, "a", order.OrderData{}, order.OrderEventAdd{}, order.OrderEventReserve{}, order.OrderEventLapse{})
	asVersion1(t, db)
	s, _ := createRetimed(t, d)
	ok(t, errors.Join(errOf(s.History(ctx, k)), errOf(s.Records(ctx, k, store.RecordQuery{}))))

	// Its records name no spec, so they are checked for as long as the tables have known only one.
	execute(t, db, forgetSpecs)
	old, _ = openOrders(t, d)
	ok(t, old.Verify(ctx, k))
	execute(t, db, `UPDATE fsm_order SET value = replace(value, '"items":1', '"items":2')`)
	mentions(t, old.Verify(ctx, k), "replays to")
	s, _ = createRetimed(t, d)
	ok(t, s.Verify(ctx, k))
}

func requestAfterRename(t *testing.T, d database) {
	old, _ := openOrders(t, d)
	create(t, old, "a", order.OrderData{})
	request := store.FireOptions{ID: "r"}
	ok(t, errOf(old.FireWith(t.Context(), key("a"), order.OrderEventAdd{Token: "x"}, request)))
	s, db := open(t, d, renamed.OrderMachine, sqlstore.Options{})
	ok(t, errOf(s.FireWith(t.Context(), key("a"), renamed.OrderEventAddLine{Sku: "x"}, request)))
	mentions(t, errOf(s.FireWith(t.Context(), key("a"), renamed.OrderEventAddLine{Sku: "y"}, request)), "another request")
	states(t, db, "a open 1")
}

func mendCorrupt(t *testing.T, d database) {
	old, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	s, _ := open(t, d, renamed.OrderMachine, sqlstore.Options{Paused: true})
	for _, id := range spoil(t, old, db) {
		ok(t, s.Purge(t.Context(), key(id)))
	}
	states(t, db)

	m, err := renamed.NewOrder(renamed.OrderData{TTL: time.Minute})
	ok(t, err)
	spoilt := spoil(t, old, db)
	for _, id := range spoilt {
		ok(t, errOf(s.Override(t.Context(), key(id), m, byOps)))
	}
	s.Start()
	pass(time.Minute)
	same(t, "timeouts fired", count(t, db, `fsm_order WHERE state = 'abandoned'`), len(spoilt))
	for _, id := range spoilt {
		ok(t, errors.Join(s.Verify(t.Context(), key(id)), errOf(s.History(t.Context(), key(id)))))
	}
	auditTables(t, db)
}
