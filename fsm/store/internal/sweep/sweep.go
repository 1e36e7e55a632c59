// Package sweep does what falls due in a store when nobody is looking: it has timeouts fired, and
// entries removed whose retention has ended. It has one timer, and no goroutine while it is idle.
// Every process runs a sweeper, and the entries' locks let only one of them act.
//
// It imports only the standard library, fsmimpl, backend and batch.
package sweep

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// Options says what a [Sweeper] works on.
type Options struct {
	// Life ends when the store is closed.
	Life    context.Context
	Backend backend.Backend
	// Poll, unless zero, is how often to look for what other processes have set.
	Poll time.Duration
	// AtOnce is how many shared transactions may run side by side.
	AtOnce int
	// Fire attends to some entries in one transaction, and returns the outcome for each Seq.
	Fire func(entries []backend.Due, shared bool) (map[int64]Outcome, error)
	// Shares reports whether it is worth trying entries in a shared transaction.
	Shares func() bool
	// Expire removes what has expired, and reports whether there was any that it could.
	Expire func() (progress bool, err error)
	// Trim, if set, drops old changes from the feed.
	Trim   func(context.Context) error
	Report func(error)
}

// A Sweeper works in rounds. A round only starts the work that it finds, so no entry's trouble
// delays the next round.
type Sweeper struct {
	Options
	// wakeAt is when the next round begins. It is Never during a round, and Always until Start.
	wakeAt atomic.Int64
	// work counts the round that is under way, and the goroutines that rounds have started.
	work sync.WaitGroup
	// shared and single hold a value for each transaction of that kind.
	shared, single chan struct{}
	failures       FailureLog

	mu       sync.Mutex
	timer    *time.Timer
	inRound  bool
	expiring bool
	// expireAt is when to try again to remove what was locked.
	expireAt backend.Micros
	// trimAt is when to call Trim again. It is Never during a call.
	trimAt backend.Micros
	overdue
}

// MaxSingle is how many entries may be in transactions of their own at once.
const MaxSingle = 16

// pause is how long the sweeper leaves an entry that is locked, or whose hooks are far behind.
const pause = 250 * time.Millisecond

// New returns a sweeper that does nothing until Start.
func New(options Options) *Sweeper {
	s := &Sweeper{Options: options, shared: make(chan struct{}, options.AtOnce), single: make(chan struct{}, MaxSingle)}
	s.failures.Report = func(err error) { s.report(fmt.Errorf("running timeouts and retention: %w", err)) }
	s.busy, s.resting, s.corrupt = map[int64]bool{}, map[backend.Due]rest{}, map[backend.Due]bool{}
	s.wakeAt.Store(int64(backend.Always))
	return s
}

func (s *Sweeper) report(err error) {
	if s.Life.Err() == nil {
		s.Report(err)
	}
}

// Start begins the rounds. Calling it again does nothing.
func (s *Sweeper) Start() {
	if s.wakeAt.CompareAndSwap(int64(backend.Always), int64(backend.Never)) && s.Poll > 0 {
		s.WakeBy(backend.Now())
	}
}

// WakeBy makes sure of a round at a moment, or before it. It never puts the timer back, since a
// round that finds nothing costs less than a reset for each move.
func (s *Sweeper) WakeBy(at backend.Micros) {
	if int64(at) >= s.wakeAt.Load() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if int64(at) < s.wakeAt.Load() {
		s.wakeAt.Store(int64(at))
		s.setTimer()
	}
}

func (s *Sweeper) setTimer() {
	at := backend.Micros(s.wakeAt.Load())
	switch {
	case s.inRound || at == backend.Never || s.Life.Err() != nil:
	case s.timer == nil:
		s.timer = time.AfterFunc(time.Until(at.Time()), s.onTimer)
	default:
		s.timer.Reset(time.Until(at.Time()))
	}
}

// Stop waits for the work that is under way. It follows the end of Life.
func (s *Sweeper) Stop() {
	s.mu.Lock()
	if s.timer != nil {
		s.timer.Stop()
	}
	s.mu.Unlock()
	s.work.Wait()
}

func (s *Sweeper) onTimer() {
	s.mu.Lock()
	if s.inRound || s.Life.Err() != nil {
		s.mu.Unlock()
		return
	}
	s.inRound = true
	s.wakeAt.Store(int64(backend.Never))
	s.work.Add(1)
	defer s.work.Done()
	s.mu.Unlock()

	now := backend.Now()
	next, err := s.round(now)
	s.failures.Note(err)
	if s.Poll > 0 {
		next = min(next, now.Add(s.Poll))
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.inRound = false
	s.wakeAt.Store(min(s.wakeAt.Load(), int64(next)))
	s.setTimer()
}

// round starts what is due, and returns when there will be more. When nothing is
// due it makes one query and takes no lock.
func (s *Sweeper) round(now backend.Micros) (next backend.Micros, err error) {
	due, expires, err := s.Backend.Upcoming(s.Life, backend.Always)
	if err != nil {
		return backend.Never, err
	}
	s.startTrimming(now)
	if expires <= now {
		expires = s.startExpiring(now)
	}
	if due > now {
		s.forgetOverdue()
		return min(due, expires), nil
	}
	again, err := s.startOverdue(now)
	if err == nil {
		due, _, err = s.Backend.Upcoming(s.Life, now)
	}
	if err != nil {
		return backend.Never, err
	}
	return min(again, due, expires), nil
}

// trimEvery is the time between calls of Trim.
const trimEvery = time.Minute

func (s *Sweeper) startTrimming(now backend.Micros) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Trim == nil || now < s.trimAt {
		return
	}
	s.trimAt = backend.Never
	s.work.Go(func() {
		if err := s.Trim(s.Life); err != nil {
			s.failures.Note(fmt.Errorf("dropping old changes: %w", err))
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.trimAt = backend.Now().Add(trimEvery)
	})
}

// startExpiring returns when a round is needed to try again.
func (s *Sweeper) startExpiring(now backend.Micros) backend.Micros {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.expiring:
	case now < s.expireAt:
		return s.expireAt
	default:
		s.expiring = true
		s.work.Go(s.expire)
	}
	return backend.Never
}

func (s *Sweeper) expire() {
	wentWell := false
	// This is deferred, so that retention goes on after a function of the user's has ended the goroutine.
	defer func() {
		s.mu.Lock()
		s.expiring = false
		if !wentWell { // what is left is refused or locked, so do not spin on it
			s.expireAt = backend.Now().Add(pause)
		}
		s.mu.Unlock()
		s.WakeBy(backend.Now())
	}()
	progress, err := s.Expire()
	if err != nil {
		s.failures.Note(err)
	}
	wentWell = progress && err == nil
}
