package stores

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

func BenchmarkSQLiteFeed(b *testing.B)   { benchmarkFeed(b, newSQLite) }
func BenchmarkPostgresFeed(b *testing.B) { benchmarkFeed(b, newPostgres) }

// benchmarkFeed reports the time of a move with the feed on, as a multiple of that with it off.
func benchmarkFeed(b *testing.B, newDatabase func(testing.TB) database) {
	for _, callers := range []int{1, benchCallers} {
		b.Run(fmt.Sprint("callers=", callers), func(b *testing.B) {
			contender := func(keep time.Duration) func() time.Duration {
				s, _ := open(b, filled(b, newDatabase, 0), order.OrderMachine, sqlstore.Options{KeepChanges: keep})
				return moves(b, callers, func(ctx context.Context, k store.Key, e order.OrderEvent) error { return errOf(s.Fire(ctx, k, e)) })
			}
			times := interleave(b, contender(time.Hour), contender(0))
			b.ReportMetric(times[0], "ns/move")
			b.ReportMetric(times[0]/times[1], "x-time-without-feed")
		})
	}
}
