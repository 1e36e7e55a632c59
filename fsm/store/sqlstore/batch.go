package sqlstore

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
	"github.com/fsmkit/fsmkit/fsm/store"
)

const (
	// maxBatch is how many entries one transaction or one statement handles.
	maxBatch = 256
	// On PostgreSQL, calls wait for slowBatch behind a batch before they start another
	// beside it, and at most maxBatches of one kind run at once.
	slowBatch  = 10 * time.Millisecond
	maxBatches = 4
)

// A call is what every write that a caller asks for has.
type call struct {
	ctx context.Context
	key store.Key
	// caller is who the hooks are run for.
	caller hooks.Caller
	// verdict is why the call was refused, in a transaction that may yet commit.
	verdict error

	// The rest is for batches. done is closed once err and retry have been set, and gone
	// once the caller has stopped waiting.
	stage      atomic.Int32
	done, gone chan struct{}
	err        error
	// retry means that the batch has done nothing for the call, which must be made alone.
	retry bool
}

// The stages of a call in a batch.
const (
	waiting int32 = iota
	// claimed means that it is past the point of no return, and so its caller has to stay.
	claimed
	left
)

func (c *call) base() *call { return c }

// A job is a call and what it asks for.
type job interface{ base() *call }

// claim returns the jobs whose callers are still there. A batch calls it when it has
// nothing more to wait for.
func claim[J job](c *session, jobs []J) ([]J, error) {
	if jobs[0].base().done == nil || c.kind != batch {
		return jobs, nil // the caller is running the transaction itself
	}
	return slices.DeleteFunc(slices.Clone(jobs), func(j J) bool {
		call := j.base()
		return call.ctx.Err() != nil || !call.stage.CompareAndSwap(waiting, claimed)
	}), c.hold()
}

// A batcher lets calls of one kind share transactions. A call that finds none under way
// runs at once on its own goroutine. Those that come meanwhile make up the next batch, so
// nobody ever waits for a batch to fill.
type batcher[J job] struct {
	life context.Context
	db   *database
	work func(context.Context, *session, []J) error

	mu      sync.Mutex
	queued  []J
	running int
	// slow goes off when calls have waited for slowBatch.
	slow       *time.Timer
	goroutines sync.WaitGroup
}

func (b *batcher[J]) start(life context.Context, db *database, work func(context.Context, *session, []J) error) {
	b.life, b.db, b.work = life, db, work
}

// stop waits for the batches that are under way. It follows the end of the store's life.
func (b *batcher[J]) stop() {
	b.mu.Lock()
	if b.slow != nil {
		b.slow.Stop()
	}
	b.mu.Unlock()
	b.goroutines.Wait()
}

// do runs j in a batch, and reports whether it has to be made alone instead.
func (b *batcher[J]) do(j J) (retry bool, err error) {
	call := j.base()
	b.mu.Lock()
	if b.running == 0 {
		b.running++
		b.mu.Unlock()
		defer b.finish()
		err := b.db.transact(call.ctx, &session{kind: batch}, false, func(ctx context.Context, c *session) error { return b.work(ctx, c, []J{j}) })
		return err == nil && call.retry || !b.db.embedded && errors.Is(err, store.ErrConflict), err
	}
	call.done, call.gone = make(chan struct{}), make(chan struct{})
	defer close(call.gone)
	if b.queued = append(b.queued, j); len(b.queued) == 1 {
		b.watchSlow()
	}
	b.mu.Unlock()
	return b.await(call)
}

func (b *batcher[J]) await(call *call) (retry bool, err error) {
	var lockWait <-chan time.Time
	if b.db.embedded {
		lockWait = time.After(maxLockWait)
	}
	select {
	case <-call.done:
		return call.retry, call.err
	case <-call.ctx.Done():
		err = call.ctx.Err()
	case <-b.life.Done():
		err = store.ErrClosed
	case <-lockWait:
		err = b.db.lockedTooLong()
	}
	if call.stage.CompareAndSwap(waiting, left) {
		return false, err
	}
	select {
	case <-call.done:
		return call.retry, call.err
	case <-time.After(commitGrace):
		call.stage.Store(left)
		return false, errGaveUp
	}
}

// watchSlow is called with the mutex held, while calls are queued.
func (b *batcher[J]) watchSlow() {
	switch {
	case b.db.embedded || b.life.Err() != nil:
	case b.slow != nil:
		b.slow.Reset(slowBatch)
	default:
		b.slow = time.AfterFunc(slowBatch, func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			if b.running < maxBatches {
				b.spawn()
			}
		})
	}
}

// spawn starts a batch if any call is queued. It is called with the mutex held.
func (b *batcher[J]) spawn() {
	if len(b.queued) > 0 && b.life.Err() == nil {
		b.running++
		b.goroutines.Go(b.run)
	}
}

func (b *batcher[J]) finish() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running--
	b.spawn()
}

func (b *batcher[J]) take() []J {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queued = slices.DeleteFunc(b.queued, func(j J) bool { return j.base().stage.Load() == left })
	jobs := slices.Clone(b.queued[:min(len(b.queued), maxBatch)])
	if b.queued = slices.Delete(b.queued, 0, len(jobs)); len(b.queued) > 0 {
		b.watchSlow()
	}
	return jobs
}

// run makes one batch. Whatever goes wrong before the commit, a panic included, may be
// the fault of one call, so then each is made alone and meets only its own trouble.
func (b *batcher[J]) run() {
	defer b.finish()
	var jobs []J
	var err error
	retry, begun := true, false
	defer func() {
		_ = recover() // it comes again, on the goroutine of the caller whose it is
		for _, j := range jobs {
			call := j.base()
			// A call that was not claimed has been left, or is made alone if it failed earlier.
			call.err, call.retry = err, retry || err == nil && (call.retry || call.stage.Load() == waiting)
			close(call.done)
		}
		// The callers may queue again as soon as they wake, which makes the next batch fuller.
		for _, j := range jobs {
			<-j.base().gone
		}
		runtime.Gosched()
	}()
	c := &session{kind: batch}
	err = b.db.transact(b.life, c, true, func(ctx context.Context, c *session) error {
		if begun, jobs = true, b.take(); len(jobs) == 0 {
			return nil
		}
		return b.work(ctx, c, jobs)
	})
	switch {
	case !begun && errors.Is(err, store.ErrConflict): // each call has its own limit on the wait
	case !begun:
		jobs = b.take()
	default:
		// A commit that the server refused, for a constraint or a trigger, was not made.
		retry = err != nil && (!c.committing || hasCode(err, "23", "40", "55", "P0"))
	}
}
