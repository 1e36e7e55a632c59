package store

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// sweepBatch is how many entries the timer handles before it lets other
// operations have the lock.
const sweepBatch = 256

// roomPause is how long a timeout waits before it looks again for room among its
// entry's hooks.
const roomPause engine.Micros = 250_000

// wakeAt brings the timer forward to a deadline or an expiry. It never puts the
// timer back: a sweep that finds nothing costs less than a reset per move.
func (s *Memory[M, S, E]) wakeAt(at engine.Micros) {
	if at >= s.timerAt || s.life.Err() != nil {
		return
	}
	s.timerAt = at
	if wait := time.Until(at.Time()); s.timer == nil {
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
	deadline, _ := s.deadlines.Min()
	expiry, _ := s.expiries.Min()
	s.wakeAt(engine.Micros(min(deadline, expiry)))
}

// fireOne fires the timeouts of the entry that is most overdue, if any is.
func (s *Memory[M, S, E]) fireOne(now engine.Micros) bool {
	at, e := s.deadlines.Min()
	if engine.Micros(at) > now {
		return false
	}
	switch key := e.key(); {
	case e.checking != nil:
		s.deadlines.Remove(&e.place) // until the check ends
	case !s.hooks.RoomForTimeout(key):
		s.deadlines.Set(e, &e.place, int64(now+roomPause))
	default:
		s.fireDue(&operation{ctx: context.Background(), key: key, now: now}, e)
		// On a goroutine of their own, so that a slow hook delays no timeout.
		s.hooks.Start(key)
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
