package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// An alarm is when the sweeper means to wake next.
type alarm struct {
	at    atomic.Int64
	early chan struct{}
}

func newAlarm() *alarm { return &alarm{early: make(chan struct{}, 1)} }

func (a *alarm) noLaterThan(at engine.Micros) {
	if int64(at) < a.at.Load() {
		select {
		case a.early <- struct{}{}:
		default:
		}
	}
}

// sweepLoop fires timeouts and ends retentions. Every process runs one, and
// the locks on the rows let only one of them act.
func (s *Store[M, S, E]) sweepLoop() {
	select {
	case <-s.started:
	case <-s.life.Done():
	}
	failures := s.newFailureLog("running timeouts and retention")
	overdue := newOverdue(s.db, s.names.clocks, s.fireEntries, func(err error) { s.hooks.Report(s.life, err) })
	for s.life.Err() == nil {
		wake := engine.Ceil(time.Now().Add(s.poll))
		s.alarm.at.Store(int64(wake))
		next, err := s.sweep(overdue)
		failures.note(err)
		wake = min(wake, next)
		s.alarm.at.Store(int64(wake))
		select {
		case <-time.After(time.Until(wake.Time())):
		case <-s.alarm.early:
		case <-s.life.Done():
		}
	}
}

// upcoming returns the first deadline after a moment, and the first expiry.
func (s *Store[M, S, E]) upcoming(ctx context.Context, after engine.Micros) (due, expires moment, err error) {
	var aside moment
	err = s.db.query(ctx, readUpcoming, into(&due, &aside, &expires), int64(after), s.names.clocks)
	return min(due, aside), expires, err
}

// sweep does what is due, and returns when there will be more. When nothing is
// due it makes one query and takes no lock.
func (s *Store[M, S, E]) sweep(overdue *overdue) (engine.Micros, error) {
	now := engine.Now()
	due, expires, err := s.upcoming(s.life, math.MinInt64)
	if err != nil {
		return engine.Never, err
	}
	if !due.came(now) && !expires.came(now) {
		return engine.Micros(min(due, expires)), nil
	}
	var fireErr, expireErr error
	var moreDue, moreExpired bool
	if due.came(now) {
		moreDue, fireErr = overdue.fire(s.life, engine.Micros(due), now)
	}
	if expires.came(now) {
		// One batch a round, so that a backlog does not hold up the timeouts.
		moreExpired, expireErr = s.removeExpired(now)
	}
	due, expires, err = s.upcoming(s.life, now)
	switch err = errors.Join(fireErr, expireErr, err); {
	case moreDue || moreExpired:
		return now, err
	case err != nil:
		return engine.Never, err
	case expires.came(now): // what is left is locked by someone else, so do not spin on it
		return engine.Micros(due), nil
	default:
		return engine.Micros(min(due, expires)), nil
	}
}

// A failureLog reports the failures of a background loop, and keeps an outage
// from being reported at every poll.
type failureLog struct {
	report func(error)
	quiet  time.Time
}

func (s *Store[M, S, E]) newFailureLog(activity string) *failureLog {
	return &failureLog{report: func(err error) {
		if s.life.Err() == nil {
			s.hooks.Report(s.life, fmt.Errorf("%s: %w", activity, err))
		}
	}}
}

func (f *failureLog) note(err error) {
	if err == nil {
		f.quiet = time.Time{}
	} else if now := time.Now(); !now.Before(f.quiet) {
		f.quiet = now.Add(engine.RetryDelay)
		f.report(err)
	}
}
