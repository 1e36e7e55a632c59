package browser

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/console"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

func TestSQLiteJobs(t *testing.T) {
	needBrowser(t)
	watchJobs(t, sqliteFile(t))
}

func TestPostgresJobs(t *testing.T) {
	needBrowser(t)
	watchJobs(t, postgresSchema(t))
}

func watchJobs(t *testing.T, d database) {
	var bundles, parcels orderStore
	address := serveSite(t, func() []console.Machine {
		bundles, parcels = startWorkers(t, d)
		return []console.Machine{console.Store(OrderMachine, parcels), console.Store(OrderMachine, bundles)}
	})
	// The parcel is no parent, though it has the key of one.
	for _, orders := range []orderStore{bundles, parcels} {
		m, err := NewOrder(OrderData{Customer: "acme", Address: Address{City: "Leith", DoorCode: "4711"}})
		ok(t, err)
		for _, namespace := range []string{"eu", "us"} {
			_, err = orders.Create(t.Context(), store.Key{Namespace: namespace, ID: "order-7"}, m)
			ok(t, err)
		}
	}
	run(t, "jobs.js", address)
}

// startWorkers opens two stores. An unpaid bundle has a job that always fails, and one that is
// being packed has three parcels for children.
func startWorkers(t *testing.T, d database) (bundles, parcels orderStore) {
	parcels, db := d.open(t)
	bundles, err := sqlstore.Open(t.Context(), db, d.dialect, OrderMachine, sqlstore.Options{Paused: true, Table: "bundles"})
	ok(t, err)
	t.Cleanup(func() { _ = bundles.Close() })

	bundleJobs, parcelJobs := riverwork.New(bundles), riverwork.New(parcels)
	charge := func(_ context.Context, visit riverwork.Visit[Order]) (OrderEvent, error) {
		return nil, fmt.Errorf("the bank refused door code %s %s", visit.Machine.Data().Address.DoorCode, markup)
	}
	giveUp := func(riverwork.Visit[Order], error) OrderEvent { return OrderEventRemind{} }
	bundleJobs.Work(OrderStateUnpaid, charge, giveUp, riverwork.Options{Attempts: 2, Backoff: func(int) time.Duration { return time.Hour }})
	riverwork.Children(bundleJobs, OrderStatePacking, parcelJobs,
		func(bundle Order) (map[string]Order, error) {
			parcel, err := NewOrder(bundle.Data())
			return map[string]Order{"books": parcel, "kettle": parcel, "lamp": parcel}, err
		},
		func(string, Order) OrderEvent { return nil },
		func(Order) OrderEvent { return OrderEventHold{} })

	client, err := riverwork.Start(context.WithoutCancel(t.Context()), nil, bundleJobs, parcelJobs)
	ok(t, err)
	t.Cleanup(func() { ok(t, client.Stop(context.Background())) })
	return bundles, parcels
}
