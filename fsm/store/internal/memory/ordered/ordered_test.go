package ordered

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSetAgreesWithSortedKeys(t *testing.T) {
	const span, stride = 8 * maxChunk, 37 // some share a word
	random := rand.New(rand.NewPCG(1, 2))
	for name, next := range map[string]func(step int) uint64{
		"random":  func(int) uint64 { return random.Uint64N(span) },
		"rising":  func(step int) uint64 { return uint64(step % span) },
		"falling": func(step int) uint64 { return uint64(span - step%span) },
		"in runs": func(step int) uint64 { return uint64(step%4*span + step/4%(span/2)) },
	} {
		t.Run(name, func(t *testing.T) {
			var m Set
			want := map[uint64]bool{}
			for step := range 10 * span {
				if key := next(step) * stride; want[key] {
					m.Remove(key)
					delete(want, key)
				} else {
					m.Add(key)
					want[key] = true
				}
				if step%37 == 0 {
					low := random.Uint64N(span * stride)
					checkRange(t, &m, want, 0, math.MaxUint64)
					checkRange(t, &m, want, low, low+random.Uint64N(span*stride))
				}
			}
		})
	}
}

func checkRange(t *testing.T, m *Set, keys map[uint64]bool, low, high uint64) {
	t.Helper()
	want := slices.DeleteFunc(slices.Sorted(maps.Keys(keys)), func(key uint64) bool { return key < low || key > high })
	if got := slices.Collect(m.Ascend(low, high)); !slices.Equal(got, want) {
		t.Fatalf("from %d to %d:\n got %v\nwant %v", low, high, got, want)
	}
	slices.Reverse(want)
	if got := slices.Collect(m.Descend(low, high)); !slices.Equal(got, want) {
		t.Fatalf("from %d down to %d:\n got %v\nwant %v", high, low, got, want)
	}
}

// A few long-lived entries among many that come and go must not each be left
// with a chunk, or the list of chunks would grow as long as the store.
func TestSetStaysCompactWhenThinned(t *testing.T) {
	const total, kept = 100 * maxChunk, 100
	var m Set
	for key := range uint64(total) {
		m.Add(key * 64)
	}
	if len(m.chunks) > total/maxChunk+1 {
		t.Errorf("%d rising keys take %d chunks", total, len(m.chunks))
	}
	for key := range uint64(total) {
		if key%(total/kept) != 0 {
			m.Remove(key * 64)
		}
	}
	if len(m.chunks) > 4 {
		t.Errorf("%d keys take %d chunks", kept, len(m.chunks))
	}
}

func TestHeapGivesItemsInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var h Heap
	places := make([]int32, 200)
	held := map[int64]Item{}
	for range 5_000 {
		item := Item{Key: random.Int64N(100) - 50, Number: random.Int64N(int64(len(places)))}
		held[item.Number] = item
		if random.IntN(3) == 0 {
			item.Key = math.MaxInt64
			delete(held, item.Number)
		}
		h.Set(item, &places[item.Number])
		want := slices.SortedFunc(maps.Values(held), func(a, b Item) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Number, b.Number)) })
		if got := slices.Collect(h.Ascend()); !slices.Equal(got, want) {
			t.Fatalf("the heap gives %v, want %v", got, want)
		}
	}
}
