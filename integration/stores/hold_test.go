package stores

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// A process that goes silent under a lock loses it, and its move.
func TestPostgresFrozenHolderLosesItsLock(t *testing.T) {
	t.Parallel()
	d := newPostgres(t)
	other, _ := openOrders(t, d)
	create(t, other, "a", order.OrderData{})
	ctx, cancel := context.WithTimeout(t.Context(), longWait)
	defer cancel()

	// On a busy machine the limit can strike before the function. Then try again.
	var failure error
	for db, froze := d.connect(t), false; !froze; {
		ok(t, ctx.Err())
		s, err := sqlstore.Open(ctx, db, d.Dialect, order.OrderMachine, sqlstore.Options{HoldTimeout: 200 * time.Millisecond, Paused: true})
		if err != nil {
			t.Log(err)
			continue
		}
		s.OnMove(func(context.Context, store.Key, order.OrderMove) { t.Error("a hook ran") })
		_, failure = s.FireIf(ctx, key("a"), order.OrderEventPay{}, func(order.OrderMove) error {
			froze = true
			time.Sleep(200 * time.Millisecond) // by this process's clock too
			ok(t, errOf(other.Fire(ctx, key("a"), order.OrderEventReserve{})))
			return nil
		})
		ok(t, s.Close())
	}
	mentions(t, failure, "HoldTimeout")
	same(t, "whether it is the context's error", errors.Is(failure, context.DeadlineExceeded), false)
	history, err := other.History(ctx, key("a"))
	ok(t, err)
	same(t, "the events", history.Events(), []order.OrderEvent{order.OrderEventReserve{}})
}

// A holdAudit asks each connection, before every statement, what would happen
// if the process froze there.
type holdAudit struct {
	t *testing.T
	// locked is the limit to expect under a lock.
	locked string
}

// connectionLimit is the connection's own setting, which the store must leave.
const connectionLimit = "7h"

func (a holdAudit) TraceQueryStart(ctx context.Context, conn *pgx.Conn, next pgx.TraceQueryStartData) context.Context {
	// A transaction gets its id when it first locks or writes a row.
	results, err := conn.PgConn().Exec(context.WithoutCancel(ctx), `SELECT current_setting('idle_in_transaction_session_timeout'),
		pg_current_xact_id_if_assigned() IS NOT NULL OR EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())`).ReadAll()
	if err != nil {
		if !conn.IsClosed() { // as when Close interrupts the sweeper
			a.t.Errorf("before %s: %v", next.SQL, err)
		}
		return ctx
	}
	limit, locked := string(results[0].Rows[0][0]), string(results[0].Rows[0][1]) == "t"
	if idle := conn.PgConn().TxStatus() == 'I'; locked && limit != a.locked || idle && limit != connectionLimit {
		a.t.Errorf("the limit is %s (locked: %v) before %s", limit, locked, strings.Join(strings.Fields(next.SQL), " "))
	}
	return ctx
}

func (holdAudit) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func audited(t *testing.T, d database, locked string) database {
	config, err := pgx.ParseConfig(postgres.With(d.DSN, "idle_in_transaction_session_timeout", connectionLimit))
	ok(t, err)
	config.Tracer = holdAudit{t, locked}
	d.Driver, d.DSN = postgres.Driver, stdlib.RegisterConnConfig(config)
	t.Cleanup(func() { stdlib.UnregisterConnConfig(d.DSN) })
	return d
}

func TestPostgresEveryLockIsBounded(t *testing.T) {
	t.Parallel()
	for hold, setting := range map[time.Duration]string{0: "30s", time.Hour + 1: "3600001ms", store.Forever: "24d"} {
		t.Run(setting, func(t *testing.T) {
			inBubble(t, newPostgres(t), func(t *testing.T, d database) {
				s, db := open(t, audited(t, d, setting), order.OrderMachine, sqlstore.Options{HoldTimeout: hold, Paused: true})
				ctx, m := t.Context(), newOrder(t, order.OrderData{TTL: time.Second})
				create(t, s, "deleted", order.OrderData{}, order.OrderEventPay{})
				ok(t, s.Delete(ctx, key("deleted")))
				for _, id := range []string{"replaced", "swept"} {
					ok(t, errOf(s.CreateWith(ctx, key(id), m, store.Policy{Capacity: 2, Retention: time.Second})))
				}
				ok(t, errOf(s.Fire(ctx, key("replaced"), order.OrderEventPay{})))
				pass(time.Second)
				create(t, s, "replaced", order.OrderData{TTL: time.Hour})
				s.Start()
				pass(2 * time.Second)
				same(t, "the entries", column[string](t, db, `SELECT id FROM fsm_order`), []string{"replaced"})
			})
		})
	}
}

func TestPostgresJoinedTransactionKeepsItsLimit(t *testing.T) {
	t.Parallel()
	d := newPostgres(t)
	s := newShop(t, d)
	s.db = audited(t, d, connectionLimit).connect(t)
	_, tx := s.pay(t)
	ok(t, errOf(s.In(tx).CreateWith(t.Context(), key("b"), newOrder(t, order.OrderData{}), store.Policy{Capacity: 2})))
	ok(t, tx.Commit())
	s.shows(t, true)
}
