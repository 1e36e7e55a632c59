package stores

import (
	"errors"
	"flag"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

var queueLength = flag.Int("queue", 400, "how many entries the workers of the FireNext tests take")

func TestSQLiteWorkersTakeEachOnce(t *testing.T) {
	t.Parallel()
	testWorkersTakeEachOnce(t, newSQLite)
}

func TestPostgresWorkersTakeEachOnce(t *testing.T) {
	t.Parallel()
	testWorkersTakeEachOnce(t, newPostgres)
}

func testWorkersTakeEachOnce(t *testing.T, newDatabase func(testing.TB) database) {
	for name, processes := range map[string]int{"one store": 1, "two stores": 2} {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t)
			if d.Dialect == sqlstore.SQLite {
				d = d.with("synchronous", "full")
			}
			stores := make([]*orders, processes)
			for i := range stores {
				s, db := openOrders(t, d)
				db.SetMaxIdleConns(16)
				stores[i] = s
			}
			workersTakeEachOnce(t, stores)
		})
	}
}

// workersTakeEachOnce has each worker go on until it finds none.
func workersTakeEachOnce(t *testing.T, stores []*orders) {
	const workers = 16
	ctx, m := t.Context(), newOrder(t, order.OrderData{Hold: time.Hour})
	ok(t, together(*queueLength, func(i int) error { return errOf(stores[0].Create(ctx, key(strconv.Itoa(i)), m)) }))
	query := store.Query[order.OrderState]{Namespace: "shop", States: []order.OrderState{order.OrderStateOpen}}
	takes := make([]atomic.Int32, *queueLength)
	var taken atomic.Int64
	start := time.Now()
	ok(t, together(workers, func(worker int) error {
		for {
			entry, err := stores[worker%len(stores)].FireNext(ctx, query, order.OrderEventReserve{}, store.FireOptions{})
			if errors.Is(err, store.ErrNotFound) {
				// All that are left must be in the hands of the other workers.
				if left := int64(*queueLength) - taken.Load(); left >= workers {
					t.Errorf("a worker has found none, with %d left", left)
				}
				return nil
			}
			if err != nil {
				return err
			}
			i, _ := strconv.Atoi(entry.Key.ID) // it is one of those above
			takes[i].Add(1)
			taken.Add(1)
		}
	}))
	t.Logf("%d entries, %.0f a second", *queueLength, float64(*queueLength)/time.Since(start).Seconds())
	for i := range takes {
		same(t, "the takes of entry "+strconv.Itoa(i), takes[i].Load(), 1)
	}
}
