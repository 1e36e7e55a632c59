//go:build !otherdrivers

package stores

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/pgxstore"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
)

func TestPostgresPgxListens(t *testing.T) {
	t.Parallel()
	cases{
		"waiters, timeouts and readers need no poll":            pgxNeedsNoPoll,
		"the stores of a pool share one listener":               pgxSharesListener,
		"it listens again once its connection is lost":          pgxListensAgain,
		"many commits make few notifications":                   pgxCoalesces,
		"it recovers once all its connections have gone silent": pgxAfterSilence,
	}.inParallelOnPostgres(t)
}

// neverPolls opens a store that can learn of other processes only by listening. It returns once it does.
func neverPolls(t *testing.T, d database, options sqlstore.Options) (*orders, *sql.DB) {
	options.PollInterval, options.KeepChanges = time.Hour, time.Hour
	s, db := openOnPool(t, newPool(t, d.with("application_name", schemaOf(t, d))), options), d.connect(t)
	eventually(t, "a listener", func() bool { return count(t, db, listeners) == 1 })
	return s, db
}

const listeners = `pg_stat_activity WHERE application_name = current_schema() AND query LIKE 'LISTEN%' AND state = 'idle'`

// awaitMove returns once it waits for the next move of the order a.
func awaitMove(t *testing.T, s *orders) <-chan error {
	waiting, result := make(chan struct{}), make(chan error, 1)
	go func() {
		first := true
		result <- errOf(s.Wait(t.Context(), key("a"), func(order.Order) bool {
			defer func() { first = false }()
			if first {
				close(waiting)
			}
			return !first
		}))
	}()
	receive(t, waiting)
	return result
}

func pgxNeedsNoPoll(t *testing.T, d database) {
	ctx, pool := t.Context(), newPool(t, d)
	s, _ := neverPolls(t, d, sqlstore.Options{})
	other := openOnPool(t, pool, sqlstore.Options{Paused: true, NoListen: true})
	r := startReader(t, s, wholeFeed)
	create(t, other, "a", order.OrderData{Hold: 50 * time.Millisecond})
	r.gets("a 0 creation")

	moved := awaitMove(t, s)
	tx := pgxstore.Join(beginPgx(t, pool, pgx.TxOptions{}))
	ok(t, errors.Join(errOf(other.In(tx).Fire(ctx, key("a"), order.OrderEventAdd{})), tx.Commit(), receive(t, moved)))

	// The news of this move comes between a waiter's first look and its wait.
	limited, cancel := context.WithTimeout(ctx, longWait)
	defer cancel()
	ok(t, errOf(s.Wait(limited, key("a"), func(m order.Order) bool {
		if m.Version() == 1 {
			ok(t, errOf(other.Fire(ctx, key("a"), order.OrderEventAdd{})))
			r.gets("a 1 move", "a 2 move")
			time.Sleep(50 * time.Millisecond)
		}
		return m.Version() == 2
	})))

	// A process that ends at once has still told of its last commit, and the timeout is left to the other.
	ok(t, errors.Join(errOf(other.Fire(ctx, key("a"), order.OrderEventReserve{})), other.Close()))
	r.gets("a 3 move", "a 4 move")
}

func pgxSharesListener(t *testing.T, d database) {
	pool, db := newPool(t, d.with("application_name", schemaOf(t, d)).with("pool_max_conns", "1")), d.connect(t)
	options := sqlstore.Options{PollInterval: time.Hour}
	first, second := openOnPool(t, pool, options), openOnPool(t, pool, options)
	create(t, first, "a", order.OrderData{})
	eventually(t, "a listener", func() bool { return count(t, db, listeners) == 1 })
	moved := awaitMove(t, second)
	ok(t, errors.Join(errOf(first.Fire(t.Context(), key("a"), order.OrderEventAdd{})), first.Close(), receive(t, moved)))

	create(t, second, "b", order.OrderData{})
	same(t, "the listeners", count(t, db, listeners), 1)
	ok(t, second.Close())
	eventually(t, "the end of the listener", func() bool { return count(t, db, listeners) == 0 })
	create(t, openOnPool(t, pool, options), "c", order.OrderData{})
}

func pgxListensAgain(t *testing.T, d database) {
	s, db := neverPolls(t, d, sqlstore.Options{})
	other := openOnPool(t, newPool(t, d), sqlstore.Options{NoListen: true})
	create(t, other, "a", order.OrderData{})
	for range 2 {
		moved := awaitMove(t, s)
		execute(t, db, `SELECT pg_terminate_backend(pid) FROM `+listeners)
		ok(t, errors.Join(errOf(other.Fire(t.Context(), key("a"), order.OrderEventAdd{})), receive(t, moved)))
	}
}

func pgxCoalesces(t *testing.T, d database) {
	ctx, schema := t.Context(), schemaOf(t, d)
	conn, err := pgx.Connect(ctx, d.DSN)
	ok(t, err)
	defer conn.Close(ctx)
	ok(t, errOf(conn.Exec(ctx, `LISTEN fsmkit`)))
	pool, m := newPool(t, d), newOrder(t, order.OrderData{})
	s := openOnPool(t, pool, sqlstore.Options{})
	start := time.Now()
	for i := range 100 {
		ok(t, errOf(s.Create(ctx, key(strconv.Itoa(i)), m)))
	}
	ok(t, s.Close())
	// The first is sent at once, and the last at the close.
	most := 2 + int(time.Since(start)/(10*time.Millisecond))
	ok(t, errOf(pool.Exec(ctx, `SELECT pg_notify('fsmkit', $1)`, "end "+schema)))
	sent := 0
	for {
		notification, err := conn.WaitForNotification(ctx)
		ok(t, err)
		if notification.Payload == "end "+schema {
			break
		}
		if strings.HasSuffix(notification.Payload, " "+schema+".fsm_order") {
			sent++
		}
	}
	if sent == 0 || sent > most {
		t.Errorf("it has sent %d notifications, want 1 to %d", sent, most)
	}
}

func pgxAfterSilence(t *testing.T, d database) {
	long.Only(t)
	proxy := postgres.NewProxy(t, d.DSN)
	through := d
	through.DSN = proxy.DSN
	s, _ := neverPolls(t, through, sqlstore.Options{HoldTimeout: 4 * time.Second, OnError: func(context.Context, error) {}})
	other := openOnPool(t, newPool(t, d), sqlstore.Options{NoListen: true})
	create(t, other, "a", order.OrderData{})
	ok(t, together(16, func(int) error { return errOf(s.List(t.Context(), store.Query[order.OrderState]{})) }))
	moved := awaitMove(t, s)

	proxy.GoSilent()
	mentions(t, errOf(s.Get(t.Context(), key("a"))), "did not answer")
	failures := 0
	for errOf(s.Get(t.Context(), key("a"))) != nil {
		failures++
	}
	if failures > 1 {
		t.Errorf("%d more reads have failed, so the pool has kept its silent connections", failures)
	}
	ok(t, errors.Join(errOf(other.Fire(t.Context(), key("a"), order.OrderEventAdd{})), receive(t, moved)))
}
