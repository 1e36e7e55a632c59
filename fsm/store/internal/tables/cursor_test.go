package tables

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// A position is held to the plain set of the numbers that it still waits for.
func TestPositionFollowsItsGaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var p position
	var missing []int64
	for range 2000 {
		switch choice := random.IntN(10); {
		case choice == 0:
			n := p.last - random.Int64N(30)
			p.giveUp(n)
			missing = slices.DeleteFunc(missing, func(m int64) bool { return m <= n })
		case choice < 5 && len(missing) > 0:
			i := random.IntN(len(missing))
			p.pass(missing[i], 1)
			missing = slices.Delete(missing, i, i+1)
		default:
			n := p.last + 1
			for range random.IntN(4) {
				missing = append(missing, n)
				n++
			}
			p.pass(n, 1_700_000_000_000_000)
		}
		parsed, valid := parseCursor(p.cursor())
		var got []int64
		for _, g := range parsed.gaps {
			for n := g.low; n <= g.high; n++ {
				got = append(got, n)
			}
		}
		if !valid || parsed.last != p.last || parsed.at != p.at || !slices.Equal(got, missing) {
			t.Fatalf("%+v comes back as %+v (%v), and should wait for %v", p, parsed, valid, missing)
		}
	}
}

func TestStoredCursor(t *testing.T) {
	const stored = "f1.gID5wMHEggMHAMEBBGAjZ5OW"
	want := position{last: 300, at: 1_700_000_000_000_000, gaps: []gap{{7, 7}, {200, 204}}}
	if got, valid := parseCursor(stored); !valid || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v (%v), want %+v, which is now written as %s", got, valid, want, want.cursor())
	}
	for size := range len(stored) {
		if got, valid := parseCursor(stored[:size]); valid {
			t.Errorf("%q passes for %+v", stored[:size], got)
		}
	}
}
