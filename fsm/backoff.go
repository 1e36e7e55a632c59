package fsm

import "time"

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
