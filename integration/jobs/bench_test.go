package jobs

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

func BenchmarkSQLiteChildren(b *testing.B)   { benchmarkChildren(b, newSQLite) }
func BenchmarkPostgresChildren(b *testing.B) { benchmarkChildren(b, newPostgres) }

// benchmarkChildren compares a visit that has 10,000 children with one that has 1,000, each on new tables.
func benchmarkChildren(b *testing.B, newDatabase func(testing.TB) database) {
	var few, many []float64
	for b.Loop() {
		few = append(few, timeVisit(b, newDatabase(b), 1000).Seconds())
		many = append(many, timeVisit(b, newDatabase(b), 10_000).Seconds())
	}
	slices.Sort(few)
	slices.Sort(many)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(few[len(few)/2], "s/1000")
	b.ReportMetric(many[len(many)/2], "s/10000")
	b.ReportMetric(many[len(many)/2]/few[len(few)/2], "x-1000")
}

// timeVisit returns how long it takes to create n children, to cancel them, and to tell the parent of each one's end.
func timeVisit(b *testing.B, d database, n int) time.Duration {
	parents, children := d.open(b, sqlstore.Options{}), d.open(b, sqlstore.Options{Table: "children"})
	parentJobs, childJobs := riverwork.New(parents), riverwork.New(children)
	riverwork.Children(parentJobs, OrderStateOpen, childJobs, func(Order) (map[string]Order, error) {
		all := make(map[string]Order, n)
		for i := range n {
			all[fmt.Sprint(i)] = must(NewOrder(OrderData{}))
		}
		return all, nil
	}, func(string, Order) OrderEvent { return OrderEventNote{} }, func(Order) OrderEvent { return OrderEventCancel{} })
	stop := start(b, river.Config{}, parentJobs, childJobs)
	defer func() {
		stop()
		check(errors.Join(parents.Close(), children.Close(), d.Close()))
	}()

	ctx, key := b.Context(), store.Key{ID: "parent"}
	must(parents.Create(ctx, key, must(NewOrder(OrderData{}))))
	began := time.Now()
	must(parents.Fire(ctx, key, OrderEventCheckout{}))
	must(parents.Fire(ctx, key, OrderEventHold{}))
	must(parents.Wait(ctx, key, func(m Order) bool { return m.Data().Notes == n }))
	return time.Since(began)
}
