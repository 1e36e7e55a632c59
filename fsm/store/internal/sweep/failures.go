package sweep

import (
	"sync"
	"time"
)

// ReportEvery is how often a lasting failure is reported.
const ReportEvery = time.Minute

// A FailureLog reports the failures of background work, and keeps an outage from being
// reported at every poll.
type FailureLog struct {
	Report func(error)

	mu         sync.Mutex
	quietUntil time.Time
}

// Note takes the outcome of one try.
func (f *FailureLog) Note(err error) {
	f.mu.Lock()
	now := time.Now()
	isNews := err != nil && !now.Before(f.quietUntil)
	if isNews {
		f.quietUntil = now.Add(ReportEvery)
	}
	f.mu.Unlock()
	if isNews {
		f.Report(err)
	}
}
