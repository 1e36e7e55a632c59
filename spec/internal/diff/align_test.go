package diff

import (
	"slices"
	"testing"
)

func TestAligningCostsLittleForWhatIsUnchanged(t *testing.T) {
	const n = 1000
	older := slices.Collect(indexes(make([]int, n)))
	for name, newer := range map[string][]int{
		"unchanged":        older,
		"added first":      slices.Insert(slices.Clone(older), 0, -1),
		"removed":          slices.Delete(slices.Clone(older), n/2, n/2+1),
		"edited":           slices.Replace(slices.Clone(older), n/2, n/2+1, -1),
		"first moved last": append(slices.Clone(older[1:]), 0),
	} {
		calls, pairs := 0, 0
		newIndex, oldIndex := align(older, newer, func(a, b int) bool { calls++; return a == b })
		for i, j := range newIndex {
			if j < 0 {
				continue
			}
			if pairs++; older[i] != newer[j] || oldIndex[j] != i {
				t.Fatalf("%s: old item %d is paired with new item %d, and that with %d", name, i, j, oldIndex[j])
			}
		}
		if pairs < n-1 || calls > n+5 {
			t.Errorf("%s: %d pairs from %d comparisons, want about %d of each", name, pairs, calls, n)
		}
	}
}
