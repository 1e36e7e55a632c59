package fsm_test

import (
	"math"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

func TestBackoffAgreesWithUnboundedArithmetic(t *testing.T) {
	durations := []time.Duration{1, 2, 3, time.Second, time.Minute + 1, 1 << 62, math.MaxInt64 - 1, math.MaxInt64}
	for _, base := range durations {
		for _, limit := range durations {
			for doublings := range 130 {
				exact, expected := new(big.Int).Lsh(big.NewInt(int64(base)), uint(doublings)), limit
				if exact.Cmp(big.NewInt(int64(limit))) < 0 {
					expected = time.Duration(exact.Int64())
				}
				if got := fsm.Backoff(base, limit, doublings+1); got != expected {
					t.Fatalf("Backoff(%d, %d, %d) = %d, want %d", base, limit, doublings+1, got, expected)
				}
			}
		}
	}
}

func TestBackoffAtTheEdges(t *testing.T) {
	want(t, "attempt 0", fsm.Backoff(time.Second, time.Hour, 0), time.Second)
	want(t, "the least attempt", fsm.Backoff(time.Second, time.Hour, math.MinInt), time.Second)
	want(t, "the greatest attempt", fsm.Backoff(time.Second, time.Hour, math.MaxInt), time.Hour)
	want(t, "no base", fsm.Backoff(0, time.Hour, 1), time.Nanosecond)
	want(t, "a negative limit", fsm.Backoff(time.Second, -1, 3), time.Nanosecond)
}

func TestJitterSpreadsTheWaitsOverTheUpperHalf(t *testing.T) {
	var tenths [10]int
	for seed := range uint64(1000) {
		wait := fsm.BackoffWithJitter(5*time.Second, time.Hour, 3, seed)
		if wait < 10*time.Second || wait > 20*time.Second {
			t.Fatalf("seed %d waits %v", seed, wait)
		}
		tenths[min(wait/time.Second-10, 9)]++
	}
	if slices.Min(tenths[:]) < 70 {
		t.Errorf("the waits are bunched: %v", tenths)
	}
	want(t, "the least wait", fsm.BackoffWithJitter(0, 0, math.MinInt, 1), 1)
	want(t, "the longest is in range", fsm.BackoffWithJitter(time.Hour, math.MaxInt64, math.MaxInt, 1) > math.MaxInt64/2, true)
	// Stored histories replay with these.
	want(t, "a fixed wait", fsm.BackoffWithJitter(time.Second, time.Second, 1, 7), 687681172)
	want(t, "the next, at the limit too", fsm.BackoffWithJitter(time.Second, time.Second, 2, 7), 563902911)
}
