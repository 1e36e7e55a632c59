package storetest

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var hookCases = []testCase{
	{name: "hooks run after the commit: exits, move, entries", run: hookOrder},
	{name: "a hook gets the moves committed between its adding and its removal", run: hookLifetime},
	{name: "a hook can fire events", run: hookFires},
	{name: "hooks of one key run one at a time, in commit order", run: hooksInCommitOrder},
	{name: "a hook's panic is reported and the rest run", run: hookPanics},
	{name: "a hook that ends its goroutine strands no other", run: hookExits},
	{name: "a hook's context has the caller's values and not its end", run: hookContext},
	{name: "a hook's context does not grow along a chain", run: hookContextIsBounded},
	{name: "no hook begins once Close has returned", run: closeWaitsForHooks},
	{name: "Close and a hook that takes a minute", run: closeWithSlowHook},
}

// trace adds every kind of hook, in the reverse of their order.
func (h *harness) trace() *recorder[string] {
	calls := &recorder[string]{}
	for _, state := range job.JobStates() {
		h.OnEnter(state, func(context.Context, store.Key, move) { calls.add("enter " + state.String()) })
	}
	h.OnMove(func(_ context.Context, _ store.Key, m move) { calls.add(m.Event.EventName()) })
	for _, state := range job.JobStates() {
		h.OnExit(state, func(context.Context, store.Key, move) { calls.add("exit " + state.String()) })
	}
	return calls
}

// fireUnder is fire for a hook or a goroutine, which must not end the test.
func (h *harness) fireUnder(ctx context.Context, k store.Key, event job.JobEvent) {
	h.Helper()
	if _, err := h.Fire(ctx, k, event); err != nil {
		h.Errorf("firing %s: %v", event.EventName(), err)
	}
}

func hookOrder(h *harness) {
	h.OnExit(job.JobStateQueued, func(ctx context.Context, k store.Key, m move) {
		if e, err := h.Get(ctx, k); err != nil || e.Machine.Version() != m.After.Version() {
			h.Errorf("a hook ran before the commit: %v, %v", e.Machine, err)
		}
	})
	calls := h.trace()
	h.create(keyA, data{})
	calls.expect(h)
	h.fire(keyA, start)
	calls.expect(h, "exit queued", "start", "enter active", "enter running")
	h.fire(keyA, job.JobEventPause{})
	calls.expect(h, "exit running", "pause", "enter paused")
	h.fire(keyA, addOne)
	calls.expect(h, "add")
	h.fire(keyA, finish)
	calls.expect(h, "exit paused", "exit active", "finish", "enter done")
	h.fire(keyA, finish) // which is ignored
	calls.expect(h)

	h.create(keyB, data{}, job.JobEventWind{})
	calls.take()
	for i := range 2 {
		h.OnEnter(job.JobStateTicking, func(context.Context, store.Key, move) { calls.add(fmt.Sprint("added ", i)) })
	}
	h.fire(keyB, job.JobEventTick{})
	calls.expect(h, "exit ticking", "tick", "enter ticking", "added 0", "added 1")
}

// hookLifetime changes the hooks while two committed moves wait for them.
func hookLifetime(h *harness) {
	release, early := h.stick(), &recorder[uint64]{}
	remove := h.OnMove(func(_ context.Context, _ store.Key, m move) { early.add(m.After.Version()) })
	h.create(keyA, data{})
	first := h.fireAside(h.ctx, keyA, start)
	h.fire(keyA, addOne)
	remove()
	late := h.moves()
	h.fire(keyA, finish)
	release()
	h.ok(<-first)
	synctest.Wait()
	early.expect(h, 1, 2)
	late.expect(h, "finish")
}

func hookFires(h *harness) {
	type fire = func(ctx context.Context, k store.Key, e job.JobEvent) error
	plain := func(ctx context.Context, k store.Key, e job.JobEvent) error { return errOf(h.Fire(ctx, k, e)) }
	ways := map[string]fire{
		"its own context": plain,
		"another context": func(_ context.Context, k store.Key, e job.JobEvent) error { return plain(h.ctx, k, e) },
		"a wrapped context": func(ctx context.Context, k store.Key, e job.JobEvent) error {
			ctx, cancel := context.WithTimeout(ctx, time.Minute)
			defer cancel()
			return plain(ctx, k, e)
		},
		"another goroutine": func(ctx context.Context, k store.Key, e job.JobEvent) (err error) {
			together(1, func(int) { err = plain(ctx, k, e) })
			return err
		},
		"FireIf": func(ctx context.Context, k store.Key, e job.JobEvent) error {
			return errOf(h.FireIf(ctx, k, e, func(move) error { return nil }))
		},
	}
	// Each hook is slow, so a caller would leave it to a goroutine if it were not its own.
	const chain = 3
	calls := &recorder[string]{}
	h.OnMove(func(ctx context.Context, k store.Key, m move) {
		time.Sleep(time.Second)
		calls.add("begin")
		if m.After.Version() <= chain {
			if refused, accepted := ways[k.ID](ctx, k, job.JobEventResume{}), ways[k.ID](ctx, k, addOne); !errors.Is(refused, fsm.ErrIllegal) || accepted != nil {
				h.Errorf("with %s: got %v and %v", k.ID, refused, accepted)
			}
		}
		calls.add("end")
	})
	ctx, cancel := context.WithCancel(h.ctx)
	defer cancel()
	for way := range ways {
		h.create(key(way), data{})
		h.fireUnder(ctx, key(way), start)
		equal(h, "the hooks with "+way, calls.take(), slices.Repeat([]string{"begin", "end"}, chain+1))
	}
}

func hooksInCommitOrder(h *harness) {
	const writers, each = 4, 25
	var versions []uint64 // unguarded, for the race detector
	h.OnMove(func(_ context.Context, _ store.Key, m move) {
		runtime.Gosched()
		versions = append(versions, m.After.Version())
	})
	h.create(keyA, data{})
	together(writers, func(i int) {
		for range each {
			if i > 0 {
				h.fireUnder(h.ctx, keyA, addOne)
			} else if _, err := h.FireIf(h.ctx, keyA, addOne, func(move) error { return nil }); err != nil {
				h.Errorf("FireIf: %v", err)
			}
		}
	})
	synctest.Wait()
	equal(h, "the versions", versions, upTo(writers*each))
}

// abortHooks makes hooks end by abort, for a caller's move, one that it leads to, and a
// timeout. It returns what is reported.
func abortHooks(h *harness, abort func()) []error {
	h.OnExit(job.JobStateQueued, func(ctx context.Context, k store.Key, _ move) {
		h.fireUnder(ctx, k, addOne)
		abort()
	})
	h.OnMove(func(context.Context, store.Key, move) { abort() })
	calls := h.trace()
	h.create(keyA, data{TTL: time.Second})
	together(1, func(int) { h.fireUnder(h.ctx, keyA, start) })
	calls.expect(h, "exit queued", "start", "enter active", "enter running", "add")
	pass(time.Second)
	calls.expect(h, "exit running", "exit active", "expire", "enter failed")

	reported := h.reported.take()
	equal(h, "errors reported", len(reported), 4)
	for i, hook := range []string{"OnExit hook of queued, after start", "OnMove hook, after start", "OnMove hook, after add", "OnMove hook, after expire"} {
		h.mentions(reported[i], hook)
	}
	return reported
}

func hookPanics(h *harness) {
	for _, err := range abortHooks(h, func() { panic(errVeto) }) {
		h.is(err, errVeto)
		if panicked, ok := errors.AsType[*fsm.PanicError](err); !ok || !strings.Contains(string(panicked.Stack), "hookPanics") {
			h.Fatalf("%v does not hold the panic and its stack", err)
		}
	}
}

func hookExits(h *harness) {
	for _, err := range abortHooks(h, runtime.Goexit) {
		h.mentions(err, "runtime.Goexit was called")
	}
}

type traceKey struct{}

func hookContext(h *harness) {
	release, contexts := h.stick(), &recorder[context.Context]{}
	h.OnMove(func(ctx context.Context, _ store.Key, _ move) { contexts.add(ctx) })
	h.create(keyA, data{TTL: time.Second})
	ctx, cancel := context.WithCancel(h.ctx)
	first := h.fireAside(context.WithValue(h.ctx, traceKey{}, "first"), keyA, start)
	h.fireUnder(context.WithValue(ctx, traceKey{}, "second"), keyA, addOne)
	cancel()
	release()
	h.ok(<-first)
	pass(time.Second)

	given := contexts.take()
	equal(h, "hooks run", len(given), 3)
	for i, value := range []any{"first", "second", nil} {
		equal(h, "the value", given[i].Value(traceKey{}), value)
		h.ok(errors.Join(given[i].Err(), context.Cause(given[i])))
	}
	h.ok(h.Close())
	for _, ctx := range given {
		equal(h, "whether Close has ended the context", ctx.Err() != nil, h.rules.closeEndsContexts)
	}
}

// A layer is a context that answers a key of type *int by setting it to the depth of the
// stack. What is left there is the cost of a lookup that goes all the way down.
type layer struct{ context.Context }

func (l layer) Value(key any) any {
	if depth, ok := key.(*int); ok {
		*depth = runtime.Callers(0, make([]uintptr, 2048))
	}
	return l.Context.Value(key)
}

func hookContextIsBounded(h *harness) {
	const half = 150
	var depths []int
	h.OnMove(func(ctx context.Context, k store.Key, m move) {
		version, want := m.After.Version(), any("first")
		if k == keyB {
			want = version - 1
		}
		if got := ctx.Value(traceKey{}); version > 1 && got != want {
			h.Errorf("the hook of version %d has the value %v, want %v", version, got, want)
		}
		depths = append(depths, 0)
		ctx.Value(&depths[len(depths)-1])
		if k == keyB {
			ctx = layer{context.WithValue(ctx, traceKey{}, version)}
		}
		if version < 2*half {
			h.fireUnder(ctx, k, addOne)
		}
	})
	// The hooks of keyA pass their context on as it is, and those of keyB wrap it.
	for k, ctx := range map[store.Key]context.Context{keyA: layer{context.WithValue(h.ctx, traceKey{}, "first")}, keyB: h.ctx} {
		depths = nil
		h.create(k, data{})
		h.fireUnder(ctx, k, addOne)
		equal(h, "hooks run", len(depths), 2*half)
		if early, late := slices.Max(depths[:half]), slices.Max(depths[half:]); late == 0 || late > early {
			h.Errorf("a lookup for %v goes %d calls deep early in the chain, and %d late", k, early, late)
		}
	}
}

// closeBehindHook calls Close while a caller is in a hook that takes so long, and the hooks
// of that move and of a timeout are still to come.
func closeBehindHook(h *harness, takes time.Duration) (calls *recorder[string], err error) {
	h.OnExit(job.JobStateQueued, func(context.Context, store.Key, move) { time.Sleep(takes) })
	h.OnMove(func(context.Context, store.Key, move) { time.Sleep(time.Second) })
	calls = h.moves()
	h.create(keyA, data{TTL: time.Second})
	first := h.fireAside(h.ctx, keyA, start)
	pass(time.Second)
	err = h.Close()
	calls.add("closed")
	h.ok(<-first)
	pass(time.Hour)
	return calls, err
}

func closeWaitsForHooks(h *harness) {
	calls, err := closeBehindHook(h, 2*time.Second)
	h.ok(err)
	calls.expect(h, "start", "expire", "closed")
}

func closeWithSlowHook(h *harness) {
	calls, err := closeBehindHook(h, time.Minute)
	if h.rules.closeGivesUp {
		h.is(err, fsm.ErrBusy)
		calls.expect(h, "closed", "start", "expire")
		return
	}
	h.ok(err)
	calls.expect(h, "start", "expire", "closed")
}
