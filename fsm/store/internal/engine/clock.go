package engine

import (
	"math"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// Micros is a moment, in microseconds since 1970. Nanoseconds would overflow
// in 2262, which is nearer than the longest time.Duration.
type Micros int64

// Never is later than every moment.
const Never Micros = math.MaxInt64

// Now returns the time as stores keep it.
func Now() Micros { return Micros(time.Now().UnixMicro()) }

// Ceil rounds t up, so that nothing that is due at t happens early.
func Ceil(t time.Time) Micros { return Micros(t.Add(time.Microsecond - 1).UnixMicro()) }

// Time returns t in UTC, or the zero time for Never.
func (t Micros) Time() time.Time {
	if t == Never {
		return time.Time{}
	}
	return time.UnixMicro(int64(t)).UTC()
}

// Expiry returns when the retention of an entry that finished at t ends.
func (t Micros) Expiry(retention time.Duration) Micros {
	if t == Never || retention == request.Forever {
		return Never
	}
	return Ceil(t.Time().Add(retention))
}
