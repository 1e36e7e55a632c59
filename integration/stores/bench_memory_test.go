package stores

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

type memoryOrders = store.Memory[order.Order, order.OrderState, order.OrderEvent]

const (
	hundredThousand = 100_000
	million         = 1_000_000
	idLength        = 16
)

func numberedKey(i int) store.Key {
	return store.Key{Namespace: "shop", ID: fmt.Sprintf("%0*d", idLength, i)}
}

// fillMemory returns a store that is full at size entries. Every order has a
// deadline, and then gets the events.
func fillMemory(b *testing.B, size int, events ...order.OrderEvent) *memoryOrders {
	s := store.NewMemory(order.OrderMachine, store.MemoryOptions{Policy: store.Policy{Capacity: size, Retention: time.Hour}})
	m := newOrder(b, order.OrderData{TTL: time.Hour, Hold: time.Hour})
	for i := range size {
		must(b, errOf(s.Create(b.Context(), numberedKey(i), m)))
	}
	// Orders do not move in the order of their creation.
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(size) {
		for _, event := range events {
			must(b, errOf(s.Fire(b.Context(), numberedKey(i), event)))
		}
	}
	return s
}

// must is ok without the cost of b.Helper.
func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

func heapInUse() int {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// BenchmarkMemoryOverhead reports what each of a million entries costs on top
// of its machine and its key.
func BenchmarkMemoryOverhead(b *testing.B) {
	own := reflect.TypeFor[order.Order]().Size() + reflect.TypeFor[store.Key]().Size() + idLength
	for _, kind := range []struct {
		name   string
		events []order.OrderEvent
	}{
		{"one deadline", nil},
		{"two deadlines", []order.OrderEvent{order.OrderEventReserve{}}},
		{"finished", []order.OrderEvent{order.OrderEventPay{}}},
	} {
		b.Run(kind.name, func(b *testing.B) {
			for b.Loop() {
				before := heapInUse()
				s := fillMemory(b, million, kind.events...)
				b.ReportMetric(float64(heapInUse()-before)/million-float64(own), "B/entry")
				ok(b, s.Close())
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkMemoryMove measures a move to another state, among a thousand entries.
func BenchmarkMemoryMove(b *testing.B) {
	const size = 1000
	events := []order.OrderEvent{order.OrderEventReserve{}, order.OrderEventLapse{}}
	for name, data := range map[string]order.OrderData{"no clocks": {}, "two clocks": {TTL: time.Hour, Hold: time.Hour}} {
		b.Run(name, func(b *testing.B) {
			s, ctx, keys := store.NewMemory(order.OrderMachine, store.MemoryOptions{}), b.Context(), make([]store.Key, size)
			defer s.Close()
			for i := range keys {
				keys[i] = numberedKey(i)
				must(b, errOf(s.Create(ctx, keys[i], newOrder(b, data))))
			}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				must(b, errOf(s.Fire(ctx, keys[i%size], events[i/size%2])))
			}
		})
	}
}

// A sized is a full store that holds the entries numbered below size, or did
// until next evicted some.
type sized struct {
	*memoryOrders
	size, next int
}

// BenchmarkMemoryScale reports how much slower an operation is among a million
// entries than among a hundred thousand. Keys are drawn from the whole store.
func BenchmarkMemoryScale(b *testing.B) {
	ctx, m := b.Context(), newOrder(b, order.OrderData{TTL: time.Hour})
	random := rand.New(rand.NewPCG(2, 2))
	existing := func(s *sized) store.Key { return numberedKey(random.IntN(s.size)) }
	unused := func(s *sized) store.Key { s.next++; return numberedKey(s.size + s.next) }
	for _, op := range []struct {
		name   string
		events []order.OrderEvent
		key    func(*sized) store.Key
		run    func(*sized, store.Key) error
	}{
		{"get", nil, existing, func(s *sized, k store.Key) error { return errOf(s.Get(ctx, k)) }},
		{"two moves", nil, existing, func(s *sized, k store.Key) error {
			return cmp.Or(errOf(s.Fire(ctx, k, order.OrderEventReserve{})), errOf(s.Fire(ctx, k, order.OrderEventLapse{})))
		}},
		{"list", nil, existing, func(s *sized, k store.Key) error {
			return errOf(s.List(ctx, store.Query[order.OrderState]{Namespace: k.Namespace, Limit: 10}))
		}},
		{"evict, create and finish", []order.OrderEvent{order.OrderEventPay{}}, unused, func(s *sized, k store.Key) error {
			return cmp.Or(errOf(s.Create(ctx, k, m)), errOf(s.Fire(ctx, k, order.OrderEventPay{})))
		}},
	} {
		b.Run(op.name, func(b *testing.B) {
			const batch = 2000
			var contenders []func() time.Duration
			for _, size := range []int{hundredThousand, million} {
				s := &sized{memoryOrders: fillMemory(b, size, op.events...), size: size}
				defer s.Close()
				keys := make([]store.Key, batch)
				contenders = append(contenders, func() time.Duration {
					for i := range keys {
						keys[i] = op.key(s)
					}
					return timeEach(batch, func(i int) { must(b, op.run(s, keys[i])) })
				})
			}
			times := interleave(b, contenders...)
			b.ReportMetric(times[0], "ns/100k")
			b.ReportMetric(times[1], "ns/1M")
			b.ReportMetric(times[1]/times[0], "1M/100k")
		})
	}
}

// timeEach returns the mean time of n calls.
func timeEach(n int, f func(i int)) time.Duration {
	start := time.Now()
	for i := range n {
		f(i)
	}
	return time.Since(start) / time.Duration(n)
}

// interleave gives the contenders turns, so that they share any noise, and
// returns the median of each one's results in nanoseconds.
func interleave(b *testing.B, contenders ...func() time.Duration) []float64 {
	results := make([][]time.Duration, len(contenders))
	for b.Loop() {
		for i, run := range contenders {
			results[i] = append(results[i], run())
		}
	}
	b.ReportMetric(0, "ns/op")
	medians := make([]float64, len(results))
	for i, times := range results {
		slices.Sort(times)
		medians[i] = float64(times[len(times)/2])
	}
	return medians
}
