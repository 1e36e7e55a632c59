package storetest

import (
	"context"
	"sync/atomic"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var backlogCases = []testCase{
	{name: "a slow hook holds up no other key and no timeout", run: slowHook},
	{name: "a stuck hook has a bounded backlog", run: boundedBacklog},
	{name: "timeouts wait for room, and an event still gets in", run: timeoutsWaitForRoom},
	{name: "a caller does not run the hooks of timeouts for ever", run: callerOutrunByTimeouts},
	{name: "a caller does not run the hooks of a worker that its hook started", run: callerOutrunByWorker},
	{name: "a caller runs an endless chain of its own until its context ends", run: callerInEndlessChain},
}

// stick makes the hooks of keyA block until the test ends, or release is called.
func (h *harness) stick() (release func()) {
	stuck, release := context.WithCancel(h.ctx)
	h.Cleanup(release)
	h.OnMove(func(_ context.Context, k store.Key, _ move) {
		if k == keyA {
			<-stuck.Done()
		}
	})
	return release
}

// fireAside starts a Fire, and returns once it has blocked or ended.
func (h *harness) fireAside(ctx context.Context, k store.Key, event job.JobEvent) <-chan error {
	result := make(chan error, 1)
	go func() { result <- errOf(h.Fire(ctx, k, event)) }()
	synctest.Wait()
	return result
}

func slowHook(h *harness) {
	release, moves := h.stick(), h.moves()
	h.create(keyA, data{Lease: time.Second, TTL: 2500 * time.Millisecond})
	first := h.fireAside(h.ctx, keyA, job.JobEventWind{})
	h.create(keyB, data{Lease: 2 * time.Second}, start)
	pass(time.Minute)
	moves.expect(h, "start", "lose")
	release()
	h.ok(<-first)
	synctest.Wait()
	moves.expect(h, "wind", "tick", "tick", "expire")
}

func boundedBacklog(h *harness) {
	proceed := make(chan struct{})
	h.OnExit(job.JobStateQueued, func(ctx context.Context, k store.Key, _ move) {
		<-proceed
		h.fireUnder(ctx, k, addOne) // other callers cannot crowd this out
	})
	release, moves := h.stick(), h.moves()
	h.create(keyA, data{})
	first := h.fireAside(h.ctx, keyA, start)
	for range backlog {
		h.fireUnder(h.ctx, keyA, addOne)
	}
	close(proceed)
	synctest.Wait()

	began := now()
	h.is(errOf(h.Fire(h.ctx, keyA, addOne)), fsm.ErrBusy)
	equal(h, "the wait for room", time.Since(began), backlogWait)
	ctx, cancel := context.WithTimeout(h.ctx, backlogWait/2)
	defer cancel()
	h.is(errOf(h.Fire(ctx, keyA, addOne)), context.DeadlineExceeded)

	waiting := []<-chan error{first, h.fireAside(h.ctx, keyA, addOne), h.fireAside(h.ctx, keyA, addOne)}
	release()
	for _, result := range waiting {
		h.ok(<-result)
	}
	synctest.Wait()
	equal(h, "the time taken", time.Since(began), backlogWait*3/2)
	equal(h, "hooks run", len(moves.take()), backlog+4)
	equal(h, "the count", h.get(keyA).Machine.Data().Count, backlog+3)
}

func timeoutsWaitForRoom(h *harness) {
	const period = 10 * time.Millisecond
	var hooked atomic.Uint64
	var hurry atomic.Bool
	h.OnMove(func(context.Context, store.Key, move) {
		if !hurry.Load() {
			time.Sleep(20 * period)
		}
		hooked.Add(1)
	})
	h.create(keyA, data{Lease: period}, job.JobEventWind{})
	pass(backlog * 5 / 4 * period)
	version := h.get(keyA).Machine.Version()
	if waiting := version - hooked.Load(); waiting > backlog || waiting < backlog/2 {
		h.Errorf("%d moves wait for their hooks, and the bound is %d", waiting, backlog)
	}
	pass(time.Second)
	equal(h, "whether the timeouts go on", h.get(keyA).Machine.Version() > version, true)

	began := now()
	version = h.fire(keyA, finish).Machine.Version()
	equal(h, "the event's wait", time.Since(began), 0)
	hurry.Store(true)
	pass(time.Second)
	equal(h, "hooks run", hooked.Load(), version)
}

// outrun fires event, which sets off a move each second while a hook takes longer than
// that. It checks that Fire returns early, and that every hook still runs.
func outrun(h *harness, event job.JobEvent, lease time.Duration, stop func()) {
	const takes = 1100 * time.Millisecond
	var hooked atomic.Uint64
	h.OnMove(func(context.Context, store.Key, move) {
		time.Sleep(takes)
		hooked.Add(1)
	})
	h.create(keyA, data{Lease: lease})
	ctx, cancel := context.WithCancel(h.ctx)
	defer cancel()
	result := h.fireAside(ctx, keyA, event)
	pass(10 * time.Second)
	returned := len(result) == 1
	stop()
	version := h.fire(keyA, finish).Machine.Version()
	pass(time.Minute)
	h.ok(<-result)
	equal(h, "whether Fire had returned", returned, true)
	equal(h, "hooks run", hooked.Load(), version)
}

func callerOutrunByTimeouts(h *harness) { outrun(h, job.JobEventWind{}, time.Second, func() {}) }

func callerOutrunByWorker(h *harness) {
	stop := make(chan struct{})
	h.OnEnter(job.JobStateRunning, func(ctx context.Context, k store.Key, _ move) {
		h.fireUnder(ctx, k, heartbeat)
		go func() {
			for {
				select {
				case <-time.After(900 * time.Millisecond):
					h.fireUnder(ctx, k, heartbeat)
				case <-stop:
					return
				}
			}
		}()
	})
	outrun(h, start, 0, func() { close(stop) })
}

func callerInEndlessChain(h *harness) {
	const chain = 20
	h.OnMove(func(ctx context.Context, k store.Key, m move) {
		time.Sleep(time.Second)
		if m.After.Version() < chain {
			h.fireUnder(ctx, k, addOne)
		}
	})
	h.create(keyA, data{})
	ctx, cancel := context.WithTimeout(h.ctx, 4500*time.Millisecond)
	defer cancel()
	began := now()
	h.fireUnder(ctx, keyA, addOne)
	equal(h, "the time taken", time.Since(began), 5*time.Second)
	pass(time.Minute)
	equal(h, "the version", h.get(keyA).Machine.Version(), chain)
}
