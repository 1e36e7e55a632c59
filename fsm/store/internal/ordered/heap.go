package ordered

import "math"

// arity makes the children of a node fill one cache line.
const arity = 4

// A Placed value keeps its own place in a Heap, so that it can be found there.
// It is in at most one Heap at a time.
type Placed interface {
	// Place points to the place, from 1, or to zero for none.
	Place() *int32
}

// A Heap gives the value with the lowest key. The zero Heap is empty.
type Heap[V Placed] struct {
	nodes []node[V]
}

type node[V Placed] struct {
	key   int64
	value V
}

// Min returns the lowest key and its value, or math.MaxInt64 if there is none.
func (h *Heap[V]) Min() (key int64, value V) {
	if len(h.nodes) == 0 {
		return math.MaxInt64, value
	}
	return h.nodes[0].key, h.nodes[0].value
}

// Set adds value or changes its key. The key math.MaxInt64 removes it.
func (h *Heap[V]) Set(value V, key int64) {
	i := int(*value.Place()) - 1
	switch {
	case key == math.MaxInt64:
		h.Remove(value)
	case i < 0:
		h.nodes = append(h.nodes, node[V]{})
		h.settle(len(h.nodes)-1, node[V]{key, value})
	case h.nodes[i].key != key:
		h.settle(i, node[V]{key, value})
	}
}

// Remove takes value out, if it is in.
func (h *Heap[V]) Remove(value V) {
	i := int(*value.Place()) - 1
	if i < 0 {
		return
	}
	*value.Place() = 0
	end := len(h.nodes) - 1
	last := h.nodes[end]
	h.nodes[end] = node[V]{}
	h.nodes = h.nodes[:end]
	if i < end {
		h.settle(i, last)
	}
}

// settle puts n where it belongs, starting from the free place i.
func (h *Heap[V]) settle(i int, n node[V]) {
	for ; i > 0 && h.nodes[(i-1)/arity].key > n.key; i = (i - 1) / arity {
		h.put(i, h.nodes[(i-1)/arity])
	}
	for first := i*arity + 1; first < len(h.nodes); first = i*arity + 1 {
		least := first
		for child := first + 1; child < min(first+arity, len(h.nodes)); child++ {
			if h.nodes[child].key < h.nodes[least].key {
				least = child
			}
		}
		if h.nodes[least].key >= n.key {
			break
		}
		h.put(i, h.nodes[least])
		i = least
	}
	h.put(i, n)
}

func (h *Heap[V]) put(i int, n node[V]) {
	h.nodes[i] = n
	*n.value.Place() = int32(i + 1)
}
