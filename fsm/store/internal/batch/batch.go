// Package batch lets calls that come together share a transaction. A call that finds none
// under way runs at once on its own goroutine. Those that come meanwhile make up the next
// batch, so nobody ever waits for a batch to fill.
//
// It imports only the standard library and backend.
package batch

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

const (
	// MaxSize is how many entries one transaction handles.
	MaxSize = 256
	// MaxAtOnce is how many batches of one kind a database runs side by side, if it can. Calls wait
	// for slowBatch behind one before they start another beside it.
	MaxAtOnce = 4
	slowBatch = 10 * time.Millisecond
	// Grace is how long a transaction that is past the point of no return may outlast its
	// context. It only matters when the database stops answering.
	Grace = 30 * time.Second
)

// ErrGaveUp wraps nothing, since it must not pass for the context's own error.
var ErrGaveUp = fmt.Errorf("store: gave up %v after the context ended, and a commit that was under way may have been made", Grace)

// A Call is one caller's part in a batch.
type Call struct {
	Ctx context.Context
	// Work is what the caller asks for.
	Work any
	// Alone, if the batch sets it, means that the batch has done nothing for the call, which
	// needs a transaction of its own.
	Alone bool

	stage atomic.Int32
	// done is closed once err and Alone have been set, and gone once the caller has stopped waiting.
	// Both are nil for a caller who runs the transaction itself.
	done, gone chan struct{}
	err        error
}

// The stages of a call that waits for a batch.
const (
	waiting int32 = iota
	// claimed means that it is past the point of no return, and so its caller has to stay.
	claimed
	left
)

// Queued reports whether another goroutine than the caller's may be at work on the call.
func (c *Call) Queued() bool { return c.done != nil }

// Claim makes the caller stay for the outcome, and returns false if it has left already. A batch
// calls it when it has nothing more to wait for, and before it changes anything of the call's.
func (c *Call) Claim() bool { return c.Ctx.Err() == nil && c.stage.CompareAndSwap(waiting, claimed) }

// Left reports whether the caller has stopped waiting.
func (c *Call) Left() bool { return c.stage.Load() == left }

// Reset lets a call that a batch has done nothing for join another.
func (c *Call) Reset() {
	c.Alone, c.done, c.gone, c.err = false, nil, nil, nil
	c.stage.Store(waiting)
}

// A Batcher makes the batches for one kind of call. Set its exported fields before using it.
type Batcher struct {
	// Life ends when the store is closed.
	Life context.Context
	// Run makes one transaction under ctx. It calls take, once that has begun, for the calls in it.
	// With endless, more batches may follow without end.
	Run func(ctx context.Context, endless bool, take func() []*Call) error
	// OneWriter, unless zero, means that the database runs one transaction at a time. It is how long a
	// call then waits for those ahead of it.
	OneWriter time.Duration

	mu      sync.Mutex
	queued  []*Call
	running int
	// slow goes off when calls have waited for slowBatch.
	slow       *time.Timer
	goroutines sync.WaitGroup
}

// Stop waits for the batches that are under way. It follows the end of Life.
func (b *Batcher) Stop() {
	b.mu.Lock()
	if b.slow != nil {
		b.slow.Stop()
	}
	b.mu.Unlock()
	b.goroutines.Wait()
}

// Do runs a call in a batch, and reports whether it has to be made alone instead.
func (b *Batcher) Do(call *Call) (alone bool, err error) {
	b.mu.Lock()
	if b.running == 0 {
		b.running++
		b.mu.Unlock()
		defer b.finish()
		err := b.Run(call.Ctx, false, func() []*Call { return []*Call{call} })
		return err == nil && call.Alone || errors.Is(err, backend.ErrLocked), err
	}
	call.done, call.gone = make(chan struct{}), make(chan struct{})
	defer close(call.gone)
	b.queued = append(b.queued, call)
	if len(b.queued) == 1 {
		b.watchSlow()
	}
	b.mu.Unlock()
	return b.await(call)
}

func (b *Batcher) await(call *Call) (alone bool, err error) {
	var tooLong <-chan time.Time
	if b.OneWriter > 0 {
		tooLong = time.After(b.OneWriter)
	}
	select {
	case <-call.done:
		return call.Alone, call.err
	case <-call.Ctx.Done():
		err = call.Ctx.Err()
	case <-b.Life.Done():
		err = backend.ErrClosed
	case <-tooLong:
		err = fmt.Errorf("%w: earlier writes have kept the database locked for %v", backend.ErrConflict, b.OneWriter)
	}
	if call.stage.CompareAndSwap(waiting, left) {
		return false, err
	}
	select {
	case <-call.done:
		return call.Alone, call.err
	case <-time.After(Grace):
		call.stage.Store(left)
		return false, ErrGaveUp
	}
}

// watchSlow is called with the mutex held, while calls are queued.
func (b *Batcher) watchSlow() {
	switch {
	case b.OneWriter > 0 || b.Life.Err() != nil:
	case b.slow != nil:
		b.slow.Reset(slowBatch)
	default:
		b.slow = time.AfterFunc(slowBatch, func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			if b.running < MaxAtOnce {
				b.spawn()
			}
		})
	}
}

// spawn starts a batch if any call is queued. It is called with the mutex held.
func (b *Batcher) spawn() {
	if len(b.queued) > 0 && b.Life.Err() == nil {
		b.running++
		b.goroutines.Go(b.runQueued)
	}
}

func (b *Batcher) finish() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running--
	b.spawn()
}

func (b *Batcher) take() []*Call {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queued = slices.DeleteFunc(b.queued, (*Call).Left)
	calls := slices.Clone(b.queued[:min(len(b.queued), MaxSize)])
	b.queued = slices.Delete(b.queued, 0, len(calls))
	if len(b.queued) > 0 {
		b.watchSlow()
	}
	return calls
}

// runQueued makes one batch. Whatever goes wrong before the commit may be the fault of one call,
// so then each is made alone and meets only its own trouble. So a panic recurs in its caller.
func (b *Batcher) runQueued() {
	defer b.finish()
	var calls []*Call
	var err error
	allAlone, begun := true, false
	defer func() {
		_ = recover()
		var gone []chan struct{}
		for _, call := range calls {
			gone = append(gone, call.gone)
			// A call that was not claimed has been left, or its context has ended.
			call.err, call.Alone = err, allAlone || err == nil && (call.Alone || call.stage.Load() == waiting)
			close(call.done)
		}
		// The callers may queue again as soon as they wake, which makes the next batch fuller.
		for _, left := range gone {
			<-left
		}
		runtime.Gosched()
	}()
	err = b.Run(b.Life, true, func() []*Call {
		begun, calls = true, b.take()
		return calls
	})
	_, unsure := errors.AsType[*backend.UnsureError](err)
	switch {
	case begun:
		allAlone = err != nil && !unsure
	case !errors.Is(err, backend.ErrConflict): // after a conflict, each call has its own limit on the wait
		calls = b.take()
	}
}
