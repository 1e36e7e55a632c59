package ordered

import (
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

type placed struct{ place int32 }

func TestHeapGivesTheLowestKey(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var h Heap[*placed]
	values := make([]placed, 200)
	keys := map[*placed]int64{}
	for range 20_000 {
		value := &values[random.IntN(len(values))]
		if _, lowest := h.Min(); lowest != nil && random.IntN(4) == 0 {
			value = lowest
		}
		keys[value] = random.Int64N(1000) - 500
		if random.IntN(3) == 0 {
			keys[value] = math.MaxInt64
		}
		h.Set(value, &value.place, keys[value])
		key, lowest := h.Min()
		if want := slices.Min(slices.Collect(maps.Values(keys))); key != want || lowest != nil && keys[lowest] != want {
			t.Fatalf("the lowest key is %d, of a value whose key is %d; want %d", key, keys[lowest], want)
		}
	}
}
