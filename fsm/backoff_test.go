package fsm_test

import (
	"math"
	"math/big"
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
