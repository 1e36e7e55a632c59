package storetest

import (
	"context"
	"errors"
	"runtime"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var hookCases = []testCase{
	{name: "hooks run after the commit: exits, move, entries", run: hookOrder},
	{name: "a hook can fire events", run: hookFires},
	{name: "hooks of one key run one at a time, in commit order", run: hooksInCommitOrder},
	{name: "a slow hook holds up no other key and no timeout", run: slowHook},
	{name: "a stuck hook has a bounded backlog", run: boundedBacklog},
	{name: "a hook's panic is reported and the rest run", run: hookPanics},
	{name: "a hook that ends its goroutine strands no other", run: hookExits},
	{name: "a hook's context has the caller's values and the store's life", run: hookContext},
}

func hookOrder(h *harness) {
	calls := &recorder[string]{}
	note := func(what string) store.Hook[job.Job, job.JobState, job.JobEvent] {
		return func(ctx context.Context, k store.Key, m move) {
			if e, err := h.Get(ctx, k); err != nil || e.Machine.Version() != m.After.Version() {
				h.Errorf("%s ran before the commit: %v, %v", what, e.Machine, err)
			}
			calls.add(what)
		}
	}
	for _, state := range job.JobStates() {
		h.OnEnter(state, note("enter "+state.String()))
		h.OnExit(state, note("exit "+state.String()))
	}
	remove := h.OnMove(note("move"))
	h.create(keyA, data{})
	calls.expect(h)
	h.fire(keyA, start)
	calls.expect(h, "exit queued", "move", "enter active", "enter running")
	h.fire(keyA, addOne)
	calls.expect(h, "move")
	remove()
	h.fire(keyA, finish)
	calls.expect(h, "exit running", "exit active", "enter done")
}

func hookFires(h *harness) {
	calls := &recorder[string]{}
	h.OnEnter(job.JobStateRunning, func(ctx context.Context, k store.Key, _ move) {
		calls.add("before")
		if _, err := h.Fire(ctx, k, finish); err != nil {
			h.Errorf("Fire in a hook: %v", err)
		}
		calls.add("after")
	})
	h.OnEnter(job.JobStateDone, func(context.Context, store.Key, move) { calls.add("done") })
	equal(h, "the state that Fire returned", h.create(keyA, data{}, start).Machine.State(), job.JobStateRunning)
	calls.expect(h, "before", "after", "done")
}

func hooksInCommitOrder(h *harness) {
	var versions []uint64 // unguarded, for the race detector
	h.OnMove(func(_ context.Context, _ store.Key, m move) {
		runtime.Gosched()
		versions = append(versions, m.After.Version())
	})
	raceMoves(h)
	synctest.Wait()
	equal(h, "the versions", versions, upTo(h.get(keyA).Machine.Version()))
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

func slowHook(h *harness) {
	release, moves := h.stick(), h.moves()
	h.create(keyA, data{TTL: time.Second})
	h.create(keyB, data{Lease: 2 * time.Second}, start)
	pass(2 * time.Second)
	moves.expect(h, "start", "lose")
	release()
	synctest.Wait()
	moves.expect(h, "expire")
}

func boundedBacklog(h *harness) {
	const backlog = 1024
	release, moves := h.stick(), h.moves()
	h.create(keyA, data{})
	first := make(chan error, 1)
	go func() { first <- errOf(h.Fire(h.ctx, keyA, start)) }()
	synctest.Wait()
	for range backlog {
		h.fire(keyA, addOne)
	}
	h.is(errOf(h.Fire(h.ctx, keyA, addOne)), fsm.ErrBusy)
	release()
	h.ok(<-first)
	synctest.Wait()
	equal(h, "hooks run", len(moves.take()), backlog+1)
	equal(h, "the count", h.fire(keyA, addOne).Machine.Data().Count, backlog+1)
}

func hookPanics(h *harness) {
	h.OnMove(func(context.Context, store.Key, move) { panic(errVeto) })
	moves := h.moves()
	h.create(keyA, data{TTL: time.Second}, start)
	pass(time.Second)
	moves.expect(h, "start", "expire")
	reported := h.reported.take()
	equal(h, "errors reported", len(reported), 2)
	if panicked, ok := errors.AsType[*fsm.PanicError](reported[1]); !ok || !errors.Is(panicked, errVeto) {
		h.Fatalf("%v does not hold the panic", reported[1])
	}
}

func hookExits(h *harness) {
	h.OnExit(job.JobStateQueued, func(context.Context, store.Key, move) { runtime.Goexit() })
	moves := h.moves()
	h.create(keyA, data{})
	together(1, func(int) { _, _ = h.Fire(h.ctx, keyA, start) })
	h.fire(keyA, finish)
	synctest.Wait()
	moves.expect(h, "start", "finish")
	equal(h, "errors reported", len(h.reported.take()), 1)
}

func hookContext(h *harness) {
	type trace struct{}
	contexts := &recorder[context.Context]{}
	h.OnMove(func(ctx context.Context, _ store.Key, _ move) { contexts.add(ctx) })
	h.create(keyA, data{TTL: time.Second})
	ctx, cancel := context.WithCancel(context.WithValue(h.ctx, trace{}, "42"))
	h.ok(errOf(h.Fire(ctx, keyA, start)))
	cancel()
	hooks := contexts.take()[0]
	equal(h, "the value", hooks.Value(trace{}), "42")
	h.ok(hooks.Err())

	ended := false
	h.OnEnter(job.JobStateFailed, func(ctx context.Context, _ store.Key, _ move) {
		<-ctx.Done()
		time.Sleep(time.Second)
		ended = true
	})
	pass(time.Second)
	h.ok(h.Close())
	equal(h, "whether Close waited for the timeout's hook", ended, true)
}
