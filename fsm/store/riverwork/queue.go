package riverwork

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

const (
	// maxOffered is how many waiting jobs a queue remembers. River fetches the rest.
	maxOffered = 2 * maxChildren
	// While attempts keep their workers for less than quickAttempt, the wait for one is shorter than a trip to
	// the database. So a new job may then count on a worker that is busy, and goes back if it has none after briefWait.
	quickAttempt = 2 * time.Millisecond
	briefWait    = 50 * time.Millisecond
)

// A queue shares out the workers of one of River's queues, between the attempts that River starts and those
// that a runner does. River's come first, since their jobs have waited.
type queue struct {
	// take starts jobs that have been offered, each of which has a worker. It reports whether it has started any.
	take func(*queue, []*newJob) bool

	mu      sync.Mutex
	free    int
	waiters []chan struct{}
	// quick grows with each quick attempt. It bounds ahead, the number of jobs that count on busy workers.
	quick, ahead int
	// offered has jobs that this process has added without starting them, oldest first.
	offered []*newJob
	taking  bool
}

// A place is one attempt's claim on a queue. It is for one goroutine at a time.
type place struct {
	queue *queue
	// hasWorker and isAhead say what it holds, if anything. began is when its attempt did.
	hasWorker, isAhead bool
	began              time.Time
}

// worker returns the place for a worker that has been taken.
func (q *queue) worker() *place { return &place{queue: q, hasWorker: true} }

// reserve returns a place for a new job, or nil if no worker is free or about to be. q may be nil.
func (q *queue) reserve() *place {
	if q == nil {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case len(q.offered) > 0:
		return nil
	case q.free > 0:
		q.free--
		return q.worker()
	case q.ahead < q.quick:
		q.ahead++
		return &place{queue: q, isAhead: true}
	}
	return nil
}

// await reports whether the place has a worker, or gets one within limit.
func (p *place) await(ctx context.Context, limit time.Duration) bool {
	if !p.hasWorker {
		p.release()
		p.hasWorker = p.queue.await(ctx, limit)
	}
	p.began = time.Now()
	return p.hasWorker
}

func (q *queue) await(ctx context.Context, limit time.Duration) bool {
	turn := make(chan struct{})
	q.mu.Lock()
	q.waiters = append(q.waiters, turn)
	q.shareOut()
	q.mu.Unlock()
	select {
	case <-turn:
		return true
	case <-time.After(limit):
	case <-ctx.Done():
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.waiters, turn)
	if i >= 0 {
		q.waiters, q.quick = slices.Delete(q.waiters, i, i+1), 0
	}
	return i < 0
}

// release gives back what the place holds. To call it again does nothing.
func (p *place) release() {
	q := p.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if p.isAhead {
		q.ahead--
	}
	if p.hasWorker {
		q.free++
		switch {
		case p.began.IsZero():
		case time.Since(p.began) < quickAttempt:
			q.quick = min(q.quick+1, batch.MaxSize)
		default:
			q.quick /= 2
		}
		q.shareOut()
	}
	p.hasWorker, p.isAhead = false, false
}

// offer remembers a job, to start it once there is a worker.
func (q *queue) offer(jobs []*newJob) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.offered = append(q.offered, jobs[:min(len(jobs), maxOffered-len(q.offered))]...)
	q.shareOut()
}

// forgetUpTo leaves the oldest offered jobs to River, which fetches them in that order.
func (q *queue) forgetUpTo(id int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.offered) > 0 && q.offered[0].id <= id {
		q.offered[0], q.offered = nil, q.offered[1:]
	}
}

// shareOut is called with the mutex held.
func (q *queue) shareOut() {
	for q.free > 0 && len(q.waiters) > 0 {
		close(q.waiters[0])
		q.waiters = q.waiters[1:]
		q.free--
	}
	if q.free > 0 && len(q.offered) > 0 && !q.taking {
		q.taking = true
		go q.takeOffered()
	}
}

// takeOffered has one batch under way at a time, so the next is made of all the workers that came free meanwhile.
func (q *queue) takeOffered() {
	for {
		q.mu.Lock()
		n := min(q.free, len(q.offered))
		jobs := slices.Clone(q.offered[:n])
		clear(q.offered[:n])
		q.offered, q.free, q.taking = q.offered[n:], q.free-n, n > 0
		q.mu.Unlock()
		if n == 0 {
			return
		}
		if !q.take(q, jobs) {
			// Another client has been first, and is likely to have taken the next ones too.
			q.forgetUpTo(jobs[n-1].id + batch.MaxSize)
		}
	}
}
