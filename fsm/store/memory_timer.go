package store

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// sweepBatch is how many entries the timer handles before it lets other
// operations have the lock.
const sweepBatch = 256

// arm brings the timer forward to the next deadline or expiry. It never puts
// the timer back: a sweep that finds nothing costs less than a reset per move.
func (s *Memory[M, S, E]) arm() {
	deadline, _ := s.deadlines.Min()
	expiry, _ := s.expiries.Min()
	next := engine.Micros(min(deadline, expiry))
	if next >= s.timerAt || s.life.Err() != nil {
		return
	}
	s.timerAt = next
	if wait := time.Until(next.Time()); s.timer == nil {
		s.timer = time.AfterFunc(wait, s.sweep)
	} else {
		s.timer.Reset(wait)
	}
}

// sweep is what the timer runs.
func (s *Memory[M, S, E]) sweep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return
	}
	now := engine.Now()
	for range sweepBatch {
		if fired, expired := s.fireOne(now), s.expireOne(now); !fired && !expired {
			break
		}
	}
	s.timerAt = engine.Never
	s.arm()
}

// fireOne fires the timeouts of the entry that is most overdue, if any is.
func (s *Memory[M, S, E]) fireOne(now engine.Micros) bool {
	at, e := s.deadlines.Min()
	if engine.Micros(at) > now {
		return false
	}
	if e.checking != nil {
		s.deadlines.Remove(e) // until the check ends
		return true
	}
	after := aftermath{key: e.key()}
	s.settle(context.Background(), e, now, &after)
	if after.hooked || len(after.problems) > 0 {
		// On a goroutine of their own, so that a slow hook delays no timeout.
		s.background.Go(func() { s.finish(&after) })
	}
	return true
}

// expireOne drops the entry whose retention ended first, if any has ended.
func (s *Memory[M, S, E]) expireOne(now engine.Micros) bool {
	at, e := s.expiries.Min()
	if engine.Micros(at) > now {
		return false
	}
	s.remove(e)
	return true
}
