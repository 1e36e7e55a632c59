package sweep

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// An Outcome is what came of attending to one entry. The zero Outcome is that it has to wait
// a little, because it is locked or its hooks are far behind.
type Outcome struct {
	Done bool
	// Alone means that it needs a transaction of its own.
	Alone bool
	// Corrupt says why it does not decode.
	Corrupt error
	// Failure is why it failed for a reason outside the spec.
	Failure error
}

const (
	// RetryAfter is how long an entry rests after a failure.
	RetryAfter = 2 * time.Second
	// pageSize is how many overdue entries are read at once.
	pageSize = batch.MaxSize * batch.MaxAtOnce
	// Entries that do not decode stay overdue for ever. So each of them puts off the next round that looks
	// at all overdue entries by costPerEntry, and the rounds until then look back only for recentSpan.
	recentSpan   = 5 * time.Second
	costPerEntry = 20 * time.Millisecond
)

// overdue is what a sweeper remembers of the entries whose time has come.
type overdue struct {
	// busy has those that are being attended to, and resting those that are to be tried again soon.
	busy    map[int64]bool
	resting map[backend.Due]rest
	// corrupt has those that do not decode, until they are all tried again at retryCorrupt.
	corrupt      map[backend.Due]bool
	retryCorrupt backend.Micros
	// example is one of them, until they have been reported.
	example error
	// lastFull is when a round last looked at all of them, and lookFrom where the next begins if it does not.
	lastFull, lookFrom backend.Micros
}

type rest struct {
	until backend.Micros
	// quietUntil is when its failure is worth reporting again.
	quietUntil backend.Micros
}

func (s *Sweeper) forgetOverdue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.resting)
	clear(s.corrupt)
}

// Retry has an overdue entry tried at once, such as one that has been unlocked.
func (s *Sweeper) Retry(due backend.Due) {
	s.mu.Lock()
	if s.resting[due].quietUntil == 0 {
		delete(s.resting, due)
	}
	s.lookFrom = min(s.lookFrom, due.At)
	s.mu.Unlock()
	s.WakeBy(due.At)
}

// startOverdue hands out the entries whose time has come. It returns when one of those
// that it has passed over is to be tried.
func (s *Sweeper) startOverdue(now backend.Micros) (again backend.Micros, err error) {
	after, rested := s.beginRound(now)
	ready, again := s.claim(rested, now)
	s.handOut(ready)
	seen := map[backend.Due]bool{}
	isFull := after.At == backend.Always
	for more := true; more && s.Life.Err() == nil; {
		page, err := s.Backend.Due(s.Life, after, now, pageSize)
		if err != nil {
			return again, err
		}
		more = len(page) == pageSize
		if more {
			after = page[len(page)-1]
		}
		s.noteResting(page, seen)
		ready, until := s.claim(page, now)
		again = min(again, until)
		s.handOut(ready)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if isFull { // those that it has not seen have been dealt with elsewhere
		maps.DeleteFunc(s.resting, func(due backend.Due, r rest) bool { return !seen[due] && r.until <= now })
		s.lastFull = now
	}
	if len(s.corrupt) > 0 {
		again = min(again, s.retryCorrupt)
	}
	return again, nil
}

// beginRound returns where a round starts to read, and the resting entries that it would not come to.
func (s *Sweeper) beginRound(now backend.Micros) (after backend.Due, rested []backend.Due) {
	s.summarize()
	s.mu.Lock()
	defer s.mu.Unlock()
	if now >= s.retryCorrupt {
		clear(s.corrupt)
	}
	after.At = s.lookFrom
	if now >= s.lastFull.Add(time.Duration(len(s.corrupt))*costPerEntry) {
		after.At = backend.Always
	}
	s.lookFrom = now.Add(-recentSpan)
	for due := range s.resting {
		if due.At < after.At {
			rested = append(rested, due)
		}
	}
	return after, rested
}

func (s *Sweeper) noteResting(page []backend.Due, seen map[backend.Due]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, due := range page {
		if _, isResting := s.resting[due]; isResting {
			seen[due] = true
		}
	}
}

// claim marks as busy those of entries that are ready. until is when the first of the others will be.
func (s *Sweeper) claim(entries []backend.Due, now backend.Micros) (ready []backend.Due, until backend.Micros) {
	s.mu.Lock()
	defer s.mu.Unlock()
	until = backend.Never
	for _, due := range entries {
		switch rest := s.resting[due]; {
		case s.busy[due.Seq] || s.corrupt[due]:
		case rest.until > now:
			until = min(until, rest.until)
		default:
			s.busy[due.Seq] = true
			ready = append(ready, due)
		}
	}
	return ready, until
}

// handOut waits only for places among the transactions.
func (s *Sweeper) handOut(entries []backend.Due) {
	if !s.Shares() {
		s.handOutSingly(entries)
		return
	}
	// In the order of the table, a batch rewrites few pages.
	slices.SortFunc(entries, func(a, b backend.Due) int { return cmp.Compare(a.Seq, b.Seq) })
	for part := range slices.Chunk(entries, batch.MaxSize) {
		s.shared <- struct{}{}
		s.work.Go(func() { s.attend(part, true) })
	}
}

func (s *Sweeper) handOutSingly(entries []backend.Due) {
	for part := range slices.Chunk(entries, 1) {
		s.single <- struct{}{}
		s.work.Go(func() { s.attend(part, false) })
	}
}

// attend runs on a goroutine of its own, which the user's code is free to end. If a shared
// transaction fails, its entries are tried singly, so that none can hold up the rest.
func (s *Sweeper) attend(entries []backend.Due, shared bool) {
	var outcomes map[int64]Outcome
	err := fsmimpl.ErrGoexit
	defer func() {
		if shared {
			<-s.shared
		} else {
			<-s.single
		}
		var alone []backend.Due
		for _, due := range entries {
			switch outcome := outcomes[due.Seq]; {
			case shared && s.Life.Err() == nil && (err != nil || outcome.Alone):
				alone = append(alone, due)
			case err != nil:
				s.failures.Note(err)
				s.settle(due, Outcome{}, RetryAfter)
			default:
				s.settle(due, outcome, pause)
			}
		}
		s.handOutSingly(alone)
		s.WakeBy(backend.Now())
	}()
	outcomes, err = s.Fire(entries, shared)
}

// settle notes the outcome for an entry. wait is its rest, unless the outcome calls for another.
func (s *Sweeper) settle(due backend.Due, outcome Outcome, wait time.Duration) {
	s.mu.Lock()
	now, r := backend.Now(), s.resting[due]
	isNews := outcome.Failure != nil && now >= r.quietUntil
	delete(s.busy, due.Seq)
	delete(s.resting, due)
	switch {
	case outcome.Done:
	case outcome.Corrupt != nil:
		if len(s.corrupt) == 0 && now >= s.retryCorrupt {
			s.example, s.retryCorrupt = outcome.Corrupt, now.Add(ReportEvery)
		}
		s.corrupt[due] = true
	case isNews:
		s.resting[due] = rest{now.Add(RetryAfter), now.Add(ReportEvery)}
	case outcome.Failure != nil:
		s.resting[due] = rest{now.Add(RetryAfter), r.quietUntil}
	default:
		s.resting[due] = rest{now.Add(wait), r.quietUntil}
	}
	s.mu.Unlock()
	if isNews {
		s.report(outcome.Failure)
	}
}

// summarize reports the entries that do not decode in one error, once they have all been tried.
func (s *Sweeper) summarize() {
	s.mu.Lock()
	var summary error
	if s.example != nil && (len(s.busy) == 0 || backend.Now() >= s.retryCorrupt) {
		summary = fmt.Errorf("entries whose timeouts cannot fire: %d, such as: %w", len(s.corrupt), s.example)
		s.example = nil
	}
	s.mu.Unlock()
	if summary != nil {
		s.report(summary)
	}
}
