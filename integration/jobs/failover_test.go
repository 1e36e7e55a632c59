package jobs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
)

// The first attempt at each charge starts at its commit and fails, so River has to fetch the second.
func TestPostgresJobsGoOnAfterFailovers(t *testing.T) {
	long.Only(t)
	t.Parallel()
	dsn := postgres.DSN(t)
	direct := connect(t, postgres.Driver, dsn, sqlstore.PostgreSQL)
	proxy, reported := postgres.NewProxy(t, dsn), new(log)
	s := connect(t, postgres.Driver, proxy.DSN, sqlstore.PostgreSQL).open(t, sqlstore.Options{
		HoldTimeout: 2 * time.Second, OnError: func(_ context.Context, err error) { reported.add(err.Error()) },
	})
	var failovers atomic.Int32
	// paid has the keys of the orders that have had their receipts, and their namespaces.
	var paid sync.Map
	jobs, options := riverwork.New(s), riverwork.Options{Backoff: func(int) time.Duration { return 0 }}
	jobs.Work(OrderStateCharging, func(_ context.Context, v visit) (OrderEvent, error) {
		if v.Attempt == 1 {
			return nil, errors.New("busy")
		}
		return OrderEventCharged{}, nil
	}, decline, options)
	jobs.OnEnter(OrderStatePaid, "receipt", func(_ context.Context, n notice) error {
		paid.Store(n.Key.Namespace, true)
		paid.Store(n.Key, true)
		return nil
	}, options)
	stop := start(t, river.Config{JobTimeout: 2 * time.Second, FetchPollInterval: 20 * time.Millisecond}, jobs)

	load, endLoad := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	for caller := range 4 {
		callers.Go(func() {
			for i := 0; load.Err() == nil; i++ {
				key := store.Key{Namespace: fmt.Sprint(failovers.Load()), ID: fmt.Sprint(caller, "-", i)}
				_, _ = s.Create(t.Context(), key, must(RestoreOrder(OrderStateCharging, 0, OrderData{}))) // some fail, and may have been made
				time.Sleep(20 * time.Millisecond)
			}
		})
	}
	for round := range 4 {
		if round > 0 {
			proxy.GoSilent()
			failovers.Add(1)
		}
		eventually(t, fmt.Sprint("an order is paid after failover ", round), func() bool {
			_, ok := paid.Load(fmt.Sprint(round))
			return ok
		})
	}
	endLoad()
	callers.Wait()
	direct.awaitJobs(t)
	stop()

	reader := direct.open(t, sqlstore.Options{})
	for _, entry := range must(reader.List(t.Context(), store.Query[OrderState]{AllNamespaces: true, Limit: 1000})).Entries {
		if _, hasReceipt := paid.Load(entry.Key); !hasReceipt || entry.Machine.Version() != 1 {
			t.Errorf("%v is %v, and has a receipt: %t", entry.Key, entry.Machine, hasReceipt)
		}
	}
	if heard := strings.Join(reported.take(), "\n"); !strings.Contains(heard, "did not answer") {
		t.Errorf("OnError has heard only %q", heard)
	}
}
