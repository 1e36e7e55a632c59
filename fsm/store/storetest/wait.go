package storetest

import (
	"context"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var waitCases = []testCase{
	{name: "Wait returns at once if its condition holds", run: waitAlreadyTrue},
	{name: "Wait sees every value, in order", run: waitSeesEveryValue},
	{name: "Wait misses no wake-up", run: waitMissesNothing},
	{name: "Wait sees the end of an entry that is evicted at once", run: waitBeatsEviction, policy: store.Policy{Capacity: 1}},
	{name: "Wait ends when the entry is removed", run: waitEndsOnRemoval},
	{name: "Wait ends with its context", run: waitEndsWithContext},
}

type waited struct {
	entry entry
	err   error
}

// wait starts a Wait, and returns once it has blocked or ended.
func (h *harness) wait(ctx context.Context, k store.Key, cond func(job.Job) bool) <-chan waited {
	result := make(chan waited, 1)
	go func() {
		e, err := h.Wait(ctx, k, cond)
		result <- waited{e, err}
	}()
	synctest.Wait()
	return result
}

// ready returns the result of a Wait that should have ended by now.
func (h *harness) ready(result <-chan waited) waited {
	h.Helper()
	synctest.Wait()
	select {
	case w := <-result:
		return w
	default:
		h.Fatalf("Wait is still waiting")
		return waited{}
	}
}

func never(job.Job) bool { return false }

func waitAlreadyTrue(h *harness) {
	want := h.create(keyA, data{}, finish)
	equal(h, "the result", h.ready(h.wait(h.ctx, keyA, job.Job.IsFinal)), waited{entry: want})
}

func waitSeesEveryValue(h *harness) {
	h.create(keyA, data{})
	seen, slow := &recorder[uint64]{}, make(chan struct{})
	result := h.wait(h.ctx, keyA, func(m job.Job) bool {
		<-slow
		seen.add(m.Version())
		return m.In(job.JobStatePaused)
	})
	h.fire(keyA, start)
	paused := h.fire(keyA, job.JobEventPause{})
	h.fire(keyA, job.JobEventResume{})
	close(slow)
	equal(h, "the result", h.ready(result), waited{entry: paused})
	seen.expect(h, 0, 1, 2)
}

func waitMissesNothing(h *harness) {
	began := now()
	for i := range 50 {
		h.create(numbered(i), data{})
		together(3, func(racer int) {
			// A waiter that is never woken runs into this.
			ctx, cancel := context.WithTimeout(h.ctx, time.Minute)
			defer cancel()
			var err error
			if racer == i%3 {
				_, err = h.Fire(ctx, numbered(i), finish)
			} else {
				_, err = h.Wait(ctx, numbered(i), job.Job.IsFinal)
			}
			if err != nil {
				h.Errorf("round %d: %v", i, err)
			}
		})
	}
	// Polling would also find the commits, but would take a good part of a
	// second for each.
	if waited := time.Since(began); waited > 200*time.Millisecond {
		h.Errorf("the waiters were woken %v late", waited)
	}
}

func waitBeatsEviction(h *harness) {
	h.create(keyA, data{})
	slow := make(chan struct{})
	result := h.wait(h.ctx, keyA, func(m job.Job) bool {
		<-slow
		return m.IsFinal()
	})
	finished := h.fire(keyA, finish)
	h.create(keyB, data{})
	h.gone(keyA)
	close(slow)
	equal(h, "the result", h.ready(result), waited{entry: finished})
}

func waitEndsOnRemoval(h *harness) {
	for _, remove := range []func(){
		func() { pass(time.Minute) },
		func() { h.ok(h.Delete(h.ctx, keyA)) },
		func() { h.createWith(keyB, data{}, store.Policy{Capacity: 1}) },
	} {
		h.createWith(keyA, data{}, store.Policy{Retention: time.Minute}, finish)
		result := h.wait(h.ctx, keyA, never)
		remove()
		h.is(h.ready(result).err, store.ErrNotFound)
	}
}

func waitEndsWithContext(h *harness) {
	h.create(keyA, data{})
	ctx, cancel := context.WithCancel(h.ctx)
	result := h.wait(ctx, keyA, never)
	pass(time.Minute)
	equal(h, "results so far", len(result), 0)
	cancel()
	h.is(h.ready(result).err, context.Canceled)
}
