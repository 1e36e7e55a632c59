package fsm

import (
	"math/rand/v2"
	"time"
)

// Backoff returns how long to wait before a retry: base for attempt 1 or less,
// twice as long for each later attempt, and never more than limit. It cannot
// overflow. It is meant for a timeout's "after", where zero would mean no
// timeout at all, so the result is at least one nanosecond.
func Backoff(base, limit time.Duration, attempt int) time.Duration {
	base, limit = max(base, 1), max(limit, 1)
	doublings := max(attempt, 1) - 1
	if base > limit>>doublings {
		return limit
	}
	return base << doublings
}

// BackoffWithJitter is between half of what [Backoff] returns and all of it, so that
// machines which fail together do not retry together. It is pure: the same arguments give
// the same wait, in every release. Keep a seed in the data, such as a number that is drawn
// when the machine is created.
func BackoffWithJitter(base, limit time.Duration, attempt int, seed uint64) time.Duration {
	full := Backoff(base, limit, attempt)
	draw := rand.NewPCG(seed, uint64(max(attempt, 1))).Uint64()
	return full - time.Duration(draw%uint64(full/2+1))
}
