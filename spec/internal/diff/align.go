package diff

import "slices"

// align pairs the unchanged items of two lists, keeping their order. For each
// index in one list it returns the index in the other, or -1.
//
// It calls same once for an item that is paired, and for the rest at most about
// the square of their number. It may miss pairs that a longer search would find,
// so an item without one may still be unchanged.
func align[T any](older, newer []T, same func(a, b T) bool) (newIndex, oldIndex []int) {
	newIndex, oldIndex = slices.Repeat([]int{-1}, len(older)), slices.Repeat([]int{-1}, len(newer))
	for i, j := 0, 0; ; {
		skipOld, skipNew, ok := nearestPair(older[i:], newer[j:], same)
		if !ok {
			return newIndex, oldIndex
		}
		i, j = i+skipOld, j+skipNew
		newIndex[i], oldIndex[j] = j, i
		i, j = i+1, j+1
	}
}

// nearestPair returns the pair of items with the fewest others before them.
func nearestPair[T any](older, newer []T, same func(a, b T) bool) (i, j int, ok bool) {
	for skipped := range len(older) + len(newer) {
		for i := max(skipped-len(newer)+1, 0); i <= min(skipped, len(older)-1); i++ {
			if same(older[i], newer[skipped-i]) {
				return i, skipped - i, true
			}
		}
	}
	return 0, 0, false
}
