// Package ordered has the memory store's two indexes: a sorted map and a heap.
// Both keep their keys beside their values in flat slices, because at a million
// entries an operation costs what its cache misses cost.
//
// It imports only the standard library.
package ordered

import (
	"iter"
	"slices"
	"sort"
)

// maxChunk trades the copying within a chunk against the number of chunks.
const maxChunk = 128

// A Map is a map with sorted keys: a B-tree of two levels. The zero Map is
// empty.
type Map[V any] struct {
	// No chunk is empty, and any two neighbours hold more than maxChunk/2.
	chunks []chunk[V]
}

type chunk[V any] struct {
	// last is the key of the last item.
	last  uint64
	items []item[V]
}

type item[V any] struct {
	key   uint64
	value V
}

// find returns the place of the first key that is at least key, or else the
// end of the last chunk. The map is not empty.
func (m *Map[V]) find(key uint64) (c, i int) {
	c = sort.Search(len(m.chunks)-1, func(c int) bool { return m.chunks[c].last >= key })
	items := m.chunks[c].items
	return c, sort.Search(len(items), func(i int) bool { return items[i].key >= key })
}

// Insert adds a key that is not in the map.
func (m *Map[V]) Insert(key uint64, value V) {
	added := item[V]{key, value}
	if len(m.chunks) == 0 {
		m.chunks = []chunk[V]{{key, []item[V]{added}}}
		return
	}
	c, i := m.find(key)
	// Keys mostly arrive in rising runs, so a key that falls between two
	// chunks extends the first.
	if i == 0 && c > 0 && len(m.chunks[c-1].items) < maxChunk {
		c, i = c-1, len(m.chunks[c-1].items)
	}
	items := m.chunks[c].items
	if len(items) < maxChunk {
		m.set(c, slices.Insert(items, i, added))
		return
	}
	m.split(c, i)
	m.Insert(key, value)
}

// split halves the full chunk c, into which an item is to go at i. At the very
// end of the map it moves only one item, so that rising keys fill their chunks.
func (m *Map[V]) split(c, i int) {
	items := m.chunks[c].items
	at := maxChunk / 2
	if i == maxChunk {
		at = maxChunk - 1
	}
	m.chunks = slices.Insert(m.chunks, c+1, chunk[V]{m.chunks[c].last, slices.Clone(items[at:])})
	m.set(c, slices.Clone(items[:at]))
}

func (m *Map[V]) set(c int, items []item[V]) {
	m.chunks[c] = chunk[V]{items[len(items)-1].key, items}
}

// Delete removes a key that is in the map.
func (m *Map[V]) Delete(key uint64) {
	c, i := m.find(key)
	items := slices.Delete(m.chunks[c].items, i, i+1)
	if len(items) == 0 {
		m.chunks = slices.Delete(m.chunks, c, c+1)
	} else {
		if len(items) < cap(items)/3 {
			items = slices.Clone(items)
		}
		m.set(c, items)
		m.merge(c)
	}
	m.merge(c - 1)
}

// merge joins chunk c and the next, if they exist and are small.
func (m *Map[V]) merge(c int) {
	if c < 0 || c+1 >= len(m.chunks) || len(m.chunks[c].items)+len(m.chunks[c+1].items) > maxChunk/2 {
		return
	}
	m.set(c, slices.Concat(m.chunks[c].items, m.chunks[c+1].items))
	m.chunks = slices.Delete(m.chunks, c+1, c+2)
}

// Range yields, in order, the values whose keys are from low to high. The map
// must not change meanwhile.
func (m *Map[V]) Range(low, high uint64) iter.Seq[V] {
	return func(yield func(V) bool) {
		if len(m.chunks) == 0 {
			return
		}
		for c, i := m.find(low); c < len(m.chunks); c, i = c+1, 0 {
			for _, it := range m.chunks[c].items[i:] {
				if it.key > high || !yield(it.value) {
					return
				}
			}
		}
	}
}
