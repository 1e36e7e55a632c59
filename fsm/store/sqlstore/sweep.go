package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// sweepBatch is how many entries one statement of the sweeper handles.
const sweepBatch = 256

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
	// shelved holds when to try each corrupt entry again.
	shelved := map[int64]engine.Micros{}
	for s.life.Err() == nil {
		wake := engine.Ceil(time.Now().Add(s.poll))
		s.alarm.at.Store(int64(wake))
		next, err := s.sweep(shelved)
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

// sweep does what is due, and returns when there will be more. When nothing is
// due it makes one query and takes no lock.
func (s *Store[M, S, E]) sweep(shelved map[int64]engine.Micros) (engine.Micros, error) {
	now := engine.Now()
	var due, expires moment
	if err := s.db.query(s.life, readUpcoming, into(&due, &expires), int64(math.MinInt64)); err != nil {
		return engine.Never, err
	}
	if !due.came(now) && !expires.came(now) {
		return engine.Micros(min(due, expires)), nil
	}
	var fireErr, expireErr error
	var expired int
	if due.came(now) {
		fireErr = s.fireDue(now, shelved)
	}
	if expires.came(now) {
		// One batch a round, so that a backlog does not hold up the timeouts.
		expireErr = s.db.transact(s.life, func(ctx context.Context, c *session) (err error) {
			expired, err = s.remove(ctx, c, deleteExpired, int64(now), sweepBatch)
			return err
		})
	}
	if err := s.db.query(s.life, readUpcoming, into(&due, &expires), int64(now)); err != nil {
		return engine.Never, errors.Join(fireErr, expireErr, err)
	}
	if expires.came(now) && (expired == 0 || expireErr != nil) {
		// What is left is locked by someone else, or fails. Do not spin on it.
		expires = moment(engine.Never)
	}
	return engine.Micros(min(due, expires)), errors.Join(fireErr, expireErr)
}

// fireDue gives each due entry a transaction of its own, so that none can hold
// up the rest. It returns the last failure.
func (s *Store[M, S, E]) fireDue(now engine.Micros, shelved map[int64]engine.Micros) (failure error) {
	maps.DeleteFunc(shelved, func(_ int64, until engine.Micros) bool { return until <= now })
	lastDue, lastSeq := int64(math.MinInt64), int64(0)
	for {
		var batch []int64
		err := s.db.query(s.life, readDue, func(scan scanner) error {
			err := scan(&lastDue, &lastSeq)
			batch = append(batch, lastSeq)
			return err
		}, int64(now), lastDue, lastSeq, sweepBatch)
		if err != nil {
			return err
		}
		for _, seq := range batch {
			if _, skip := shelved[seq]; skip {
				continue
			}
			switch err := s.fireEntry(seq); {
			case errors.Is(err, store.ErrCorrupt):
				shelved[seq] = engine.Ceil(now.Time().Add(engine.RetryDelay))
				s.hooks.Report(fmt.Errorf("a timeout cannot fire: %w", err))
			case err != nil:
				failure = err
			}
		}
		if len(batch) < sweepBatch {
			return failure
		}
	}
}

// fireEntry passes over an entry that is locked: its holder has fired the
// timeouts, or else the next round will.
func (s *Store[M, S, E]) fireEntry(seq int64) error {
	return s.db.transact(s.life, func(ctx context.Context, c *session) error {
		rows, err := readRows(ctx, c, tryLockEntry, seq)
		if err != nil || len(rows) == 0 {
			return err
		}
		ed := &edit[M, S, E]{store: s, caller: context.Background(), background: true}
		if err := ed.open(c, rows[0], engine.Now()); err != nil {
			return err
		}
		return ed.save(ctx)
	})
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
			s.hooks.Report(fmt.Errorf("%s: %w", activity, err))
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
