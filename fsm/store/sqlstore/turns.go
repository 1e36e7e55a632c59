package sqlstore

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
)

// Unless the pool has a limit of its own, these bound the connections that a store has
// in use: for queries, and for PostgreSQL's transactions of one operation.
const (
	maxReaders = 8
	maxAlone   = 16
)

// How a store waits for a lock that it has to ask for again and again.
const (
	maxLockWait  = 30 * time.Second
	minLockPause = 100 * time.Microsecond
	maxLockPause = time.Millisecond
)

// SQLite gives its lock to whoever asks at the right moment. So after batches have kept
// it for maxStretch, the store leaves it free for long enough that others will ask.
const (
	maxStretch = 25 * time.Millisecond
	stretchGap = 2 * maxLockPause
)

// A semaphore lets in as many goroutines as its capacity, in order of arrival.
type semaphore chan struct{}

func (s semaphore) leave() { <-s }

// turns is where a store's goroutines queue, so that they do not in the database.
type turns struct {
	readers, alone semaphore

	// writer is the turn to write to an embedded database. It guards stretchBegan and
	// lastRelease, which say for how long this store has kept the lock without a gap.
	writer                    semaphore
	stretchBegan, lastRelease time.Time

	keysMu sync.Mutex
	keys   map[store.Key]*keyTurn
}

type keyTurn struct {
	semaphore
	users int
}

func newTurns() turns {
	return turns{
		readers: make(semaphore, maxReaders),
		alone:   make(semaphore, maxAlone),
		writer:  make(semaphore, 1),
		keys:    map[store.Key]*keyTurn{},
	}
}

// enter waits for a place among the readers, or among the transactions of one operation.
func (d *database) enter(ctx context.Context, s semaphore) (leave func(), err error) {
	select {
	case s <- struct{}{}:
		return s.leave, nil
	default:
	}
	if d.pool.Stats().MaxOpenConnections > 0 {
		return func() {}, nil
	}
	select {
	case s <- struct{}{}:
		return s.leave, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// takeKey waits until no other transaction of this store's is out for the same lock, so
// that those who wait for one entry do not use up the connections of all the others.
func (d *database) takeKey(ctx context.Context, key store.Key) (leave func(), err error) {
	d.keysMu.Lock()
	turn := d.keys[key]
	if turn == nil {
		turn = &keyTurn{semaphore: make(semaphore, 1)}
		d.keys[key] = turn
	}
	turn.users++
	d.keysMu.Unlock()
	forget := func() {
		d.keysMu.Lock()
		defer d.keysMu.Unlock()
		if turn.users--; turn.users == 0 {
			delete(d.keys, key)
		}
	}
	select {
	case turn.semaphore <- struct{}{}:
		return func() { turn.leave(); forget() }, nil
	case <-ctx.Done():
		forget()
		return nil, ctx.Err()
	}
}

// takeWriter waits for the writers of this process that came first.
func (d *database) takeWriter(ctx context.Context) error {
	select {
	case d.writer <- struct{}{}:
		return nil // without the cost of a timer
	default:
	}
	select {
	case d.writer <- struct{}{}:
		return nil
	case <-time.After(maxLockWait):
		return d.lockedTooLong()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (d *database) lockedTooLong() error {
	return fmt.Errorf("%w: table %s: earlier writes have kept the database locked for %v", store.ErrConflict, d.table, maxLockWait)
}

// giveWay is called with the writer's turn, before work that may follow itself without end.
func (d *database) giveWay() {
	if d.lastRelease.Sub(d.stretchBegan) >= maxStretch {
		time.Sleep(stretchGap - time.Since(d.lastRelease))
	}
}

// noteLocked records that the store has just taken the lock of an embedded database.
func (d *database) noteLocked() {
	if now := time.Now(); now.Sub(d.lastRelease) >= stretchGap {
		d.stretchBegan = now
	}
}

// retryWhileLocked repeats attempt while it fails for another's lock, until maxLockWait
// after start. That is what lets SQLite work with no busy timeout set.
func (d *database) retryWhileLocked(ctx context.Context, start time.Time, attempt func() error) error {
	err := attempt()
	for pause := minLockPause; err != nil && d.conflict(err); pause = min(2*pause, maxLockPause) {
		waited := time.Since(start)
		if waited > maxLockWait {
			break
		}
		// A lock that is kept for this long is not a store's, so there is no gap to catch.
		if waited > time.Second || !d.embedded {
			pause = 20 * maxLockPause
		}
		time.Sleep(pause/2 + rand.N(pause/2))
		if err := ctx.Err(); err != nil {
			return err
		}
		err = attempt()
	}
	return err
}
