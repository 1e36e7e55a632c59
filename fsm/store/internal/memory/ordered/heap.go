package ordered

import (
	"container/heap"
	"iter"
	"math"
)

// An Item is a number with a key. Items are ordered by their keys, and then by their numbers.
type Item struct{ Key, Number int64 }

func (a Item) less(b Item) bool { return a.Key < b.Key || a.Key == b.Key && a.Number < b.Number }

// A Heap gives items in their order. The zero Heap is empty.
type Heap struct{ nodes nodes }

type node struct {
	Item
	// place is where the item's owner keeps its place from 1, or zero for none.
	place *int32
}

// Set adds an item or changes its key. The key math.MaxInt64 removes it. Its owner keeps
// its place, and has one item in at most one Heap at a time.
func (h *Heap) Set(item Item, place *int32) {
	switch i := int(*place) - 1; {
	case item.Key == math.MaxInt64:
		h.Remove(place)
	case i < 0: // heap.Push would allocate
		h.nodes = append(h.nodes, node{item, place})
		*place = int32(len(h.nodes))
		heap.Fix(&h.nodes, len(h.nodes)-1)
	case h.nodes[i].Key != item.Key:
		h.nodes[i].Key = item.Key
		heap.Fix(&h.nodes, i)
	}
}

// Remove takes out the item whose place that is, if it is in.
func (h *Heap) Remove(place *int32) {
	if *place > 0 {
		heap.Remove(&h.nodes, int(*place)-1)
		*place = 0
	}
}

// Ascend yields the items in order. The heap must not change meanwhile.
func (h *Heap) Ascend() iter.Seq[Item] {
	return func(yield func(Item) bool) {
		if len(h.nodes) == 0 || !yield(h.nodes[0].Item) {
			return
		}
		// The next item is always a child of one that has been yielded.
		next := &frontier{nodes: h.nodes}
		for i := 0; ; {
			for child := 2*i + 1; child < min(2*i+3, len(h.nodes)); child++ {
				heap.Push(next, child)
			}
			if next.Len() == 0 {
				return
			}
			i = heap.Pop(next).(int)
			if !yield(h.nodes[i].Item) {
				return
			}
		}
	}
}

// nodes implements heap.Interface.
type nodes []node

func (n *nodes) Len() int           { return len(*n) }
func (n *nodes) Less(i, j int) bool { return (*n)[i].less((*n)[j].Item) }
func (n *nodes) Push(added any)     { *n = append(*n, added.(node)) }

func (n *nodes) Swap(i, j int) {
	list := *n
	list[i], list[j] = list[j], list[i]
	*list[i].place, *list[j].place = int32(i+1), int32(j+1)
}

func (n *nodes) Pop() any {
	last := len(*n) - 1
	(*n)[last] = node{}
	*n = (*n)[:last]
	return nil
}

// frontier implements heap.Interface for some indexes into nodes.
type frontier struct {
	nodes   nodes
	indexes []int
}

func (f *frontier) Len() int           { return len(f.indexes) }
func (f *frontier) Less(i, j int) bool { return f.nodes.Less(f.indexes[i], f.indexes[j]) }
func (f *frontier) Swap(i, j int)      { f.indexes[i], f.indexes[j] = f.indexes[j], f.indexes[i] }
func (f *frontier) Push(added any)     { f.indexes = append(f.indexes, added.(int)) }

func (f *frontier) Pop() any {
	last := f.indexes[len(f.indexes)-1]
	f.indexes = f.indexes[:len(f.indexes)-1]
	return last
}
