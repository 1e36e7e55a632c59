package ordered

import (
	"container/heap"
	"math"
)

// A Heap gives the value with the lowest key. The zero Heap is empty.
type Heap[V any] struct{ nodes nodes[V] }

type node[V any] struct {
	key   int64
	value V
	// place points into the value, which keeps its place from 1, or zero for none.
	place *int32
}

// Min returns the lowest key and its value, or math.MaxInt64 if there is none.
func (h *Heap[V]) Min() (key int64, value V) {
	if len(h.nodes) == 0 {
		return math.MaxInt64, value
	}
	return h.nodes[0].key, h.nodes[0].value
}

// Set adds value or changes its key. The key math.MaxInt64 removes it. place is where
// the value keeps its place; it is in at most one Heap at a time.
func (h *Heap[V]) Set(value V, place *int32, key int64) {
	switch i := int(*place) - 1; {
	case key == math.MaxInt64:
		h.Remove(place)
	case i < 0: // heap.Push would allocate
		h.nodes = append(h.nodes, node[V]{key, value, place})
		*place = int32(len(h.nodes))
		heap.Fix(&h.nodes, len(h.nodes)-1)
	case h.nodes[i].key != key:
		h.nodes[i].key = key
		heap.Fix(&h.nodes, i)
	}
}

// Remove takes out the value that keeps its place there, if it is in.
func (h *Heap[V]) Remove(place *int32) {
	if *place > 0 {
		heap.Remove(&h.nodes, int(*place)-1)
		*place = 0
	}
}

// nodes implements heap.Interface.
type nodes[V any] []node[V]

func (n *nodes[V]) Len() int           { return len(*n) }
func (n *nodes[V]) Less(i, j int) bool { return (*n)[i].key < (*n)[j].key }
func (n *nodes[V]) Push(added any)     { *n = append(*n, added.(node[V])) }

func (n *nodes[V]) Swap(i, j int) {
	list := *n
	list[i], list[j] = list[j], list[i]
	*list[i].place, *list[j].place = int32(i+1), int32(j+1)
}

func (n *nodes[V]) Pop() any {
	last := len(*n) - 1
	(*n)[last] = node[V]{}
	*n = (*n)[:last]
	return nil
}
