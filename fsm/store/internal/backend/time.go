package backend

import (
	"cmp"
	"math"
	"time"
)

// Micros is a moment, in microseconds since 1970. Nanoseconds would overflow
// in 2262, which is nearer than the longest time.Duration.
type Micros int64

const (
	// Never is later than every moment.
	Never Micros = math.MaxInt64
	// Always is earlier than every moment.
	Always Micros = math.MinInt64
	// Forever is the retention that never ends.
	Forever time.Duration = math.MaxInt64
)

// Now returns the time as stores keep it.
func Now() Micros { return Micros(time.Now().UnixMicro()) }

// Ceil rounds t up, so that nothing that is due at t happens early.
func Ceil(t time.Time) Micros { return Micros(t.Add(time.Microsecond - 1).UnixMicro()) }

// Add returns the moment that is d later.
func (t Micros) Add(d time.Duration) Micros { return t + Micros(d.Microseconds()) }

// Time returns t in UTC, or the zero time for Never.
func (t Micros) Time() time.Time {
	if t == Never {
		return time.Time{}
	}
	return time.UnixMicro(int64(t)).UTC()
}

// A Due is an entry that needs attention at a moment.
type Due struct {
	At  Micros
	Seq int64
	// Owed means that it is for jobs that are owed, and not for a deadline.
	Owed bool
}

// Compare orders by the moment, and then by the entry.
func (a Due) Compare(b Due) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Seq, b.Seq)) }
