package stores

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/indexed"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

func BenchmarkSQLitePage(b *testing.B)      { benchmarkPage(b, newSQLite) }
func BenchmarkPostgresPage(b *testing.B)    { benchmarkPage(b, newPostgres) }
func BenchmarkSQLiteScale(b *testing.B)     { benchmarkScale(b, newSQLite) }
func BenchmarkPostgresScale(b *testing.B)   { benchmarkScale(b, newPostgres) }
func BenchmarkSQLiteUpgrade(b *testing.B)   { benchmarkUpgrade(b, newSQLite(b)) }
func BenchmarkPostgresUpgrade(b *testing.B) { benchmarkUpgrade(b, newPostgres(b)) }

// benchmarkPage reports how much slower a page by one match is among a million entries
// than among a hundred thousand. A tenth of them meet each match.
func benchmarkPage(b *testing.B, newDatabase func(testing.TB) database) {
	const values = 10
	var contenders []func() time.Duration
	for _, size := range []int{hundredThousand, million} {
		d := newDatabase(b)
		s, db := open(b, d.unsynced(), indexed.OrderMachine, sqlstore.Options{})
		for items := range values {
			m, err := indexed.NewOrder(indexed.OrderData{Items: items})
			must(b, err)
			must(b, errOf(s.Create(b.Context(), key(fmt.Sprint(items)), m)))
			clone(b, db, fmt.Sprint(items), size/values-1)
		}
		settle(b, db, d.Dialect)
		contenders = append(contenders, func() time.Duration {
			return timeEach(2*values, func(i int) {
				query := withItems(i % values)
				query.Limit, query.Newest = 20, i < values
				page, err := s.List(b.Context(), query)
				if err != nil || len(page.Entries) != query.Limit {
					b.Fatal(len(page.Entries), err)
				}
			})
		})
	}
	times := interleave(b, contenders...)
	b.ReportMetric(times[0], "ns/100k")
	b.ReportMetric(times[1], "ns/1M")
	b.ReportMetric(times[1]/times[0], "1M/100k")
}

// benchmarkScale reports the rate of moves among a million entries as a multiple of that among a
// hundred thousand. The entries are drawn from the whole store, whose tables nobody analyses.
func benchmarkScale(b *testing.B, newDatabase func(testing.TB) database) {
	var contenders []func() time.Duration
	for _, size := range []int{hundredThousand, million} {
		d := newDatabase(b)
		filler, db := openOrders(b, d.unsynced())
		create(b, filler, "a", order.OrderData{})
		clone(b, db, "a", size)
		ok(b, filler.Close())
		s, _ := openOrders(b, d)
		contenders = append(contenders, func() time.Duration {
			return inParallel(b, benchCallers, 32*benchCallers, func(int) error {
				return errOf(s.Fire(b.Context(), key(fmt.Sprint("a.", 1+rand.IntN(size))), order.OrderEventAdd{}))
			})
		})
	}
	times := interleave(b, contenders...)
	b.ReportMetric(times[0], "ns/100k")
	b.ReportMetric(times[1], "ns/1M")
	b.ReportMetric(times[0]/times[1], "x-rate-at-100k")
}

// settle leaves a database that was filled by copying as time would have.
func settle(b *testing.B, db *sql.DB, dialect sqlstore.Dialect) {
	if execute(b, db, `ANALYZE`); dialect == sqlstore.PostgreSQL {
		execute(b, db, `VACUUM fsm_order_counts`)
	}
}

// benchmarkUpgrade gives a million entries an index while four writers move them. Two
// processes are killed on the way, and the third run is measured.
func benchmarkUpgrade(b *testing.B, d database) {
	const writers = 4
	filler, db := openOrders(b, d.unsynced())
	create(b, filler, "a", order.OrderData{})
	clone(b, db, "a", million)
	settle(b, db, d.Dialect)
	s, _ := open(b, d, indexed.OrderMachine, sqlstore.Options{})

	var done atomic.Bool
	waits := make([][]time.Duration, writers)
	written := make(chan error, 1)
	go func() {
		written <- together(writers, func(i int) (err error) {
			for random := rand.New(rand.NewPCG(3, uint64(i))); err == nil && !done.Load(); time.Sleep(5 * time.Millisecond) {
				began := time.Now()
				_, err = s.Fire(b.Context(), key(fmt.Sprint("a.", 1+random.IntN(million))), indexed.OrderEventAdd{})
				waits[i] = append(waits[i], time.Since(began))
			}
			return err
		})
	}()

	killed := &crew{t: b, job: job{Database: d, Upgrade: true}}
	for _, batches := range []int64{50, 100} {
		w := killed.start()
		w.progress(batches)
		w.kill()
	}
	var heaps []int
	began := time.Now()
	report, err := s.Upgrade(b.Context(), sqlstore.UpgradeOptions{Progress: func(r sqlstore.UpgradeReport) {
		if r.Read%hundredThousand < batchSize {
			heaps = append(heaps, heapInUse())
		}
	}})
	took := time.Since(began)
	done.Store(true)
	must(b, err)
	must(b, <-written)

	all := slices.Sorted(slices.Values(slices.Concat(waits...)))
	same(b, "the moves that are stored", column[int](b, db, `SELECT sum(version) FROM fsm_order`)[0], len(all))
	same(b, "the entries in the index", count(b, db, `"fsm_order$index" WHERE state <> ''`), million+1)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(report.Changed)/took.Seconds(), "entries/s")
	b.ReportMetric(all[len(all)*99/100].Seconds()*1000, "ms/p99-move")
	b.ReportMetric(all[len(all)-1].Seconds()*1000, "ms/slowest-move")
	b.ReportMetric(float64(heaps[0])/1e6, "MB/first-heap")
	b.ReportMetric(float64(slices.Max(heaps))/1e6, "MB/largest-heap")
}
