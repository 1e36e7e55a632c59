package fsm_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

// trace adds every kind of hook for states, in the reverse of their order.
func trace[M fsm.Machine[S], S fsm.State, E fsm.Event](inst *fsm.Instance[M, S, E], states []S) *journal {
	j := new(journal)
	for _, s := range states {
		inst.OnEnter(s, func(context.Context, fsm.Move[M, S, E]) { j.add("enter %s", s) })
	}
	inst.OnMove(func(_ context.Context, m fsm.Move[M, S, E]) { j.add("%s", m.Event.EventName()) })
	for _, s := range states {
		inst.OnExit(s, func(context.Context, fsm.Move[M, S, E]) { j.add("exit %s", s) })
	}
	return j
}

func TestHooksFollowTheNesting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := live(t, tm.CallMachine, newCall(0, tm.CallEventDial{}))
		hooks := trace(inst, tm.CallStates())
		fire(t, inst, tm.CallEventAnswer{})
		hooks.want(t, "exit ringing", "answer", "enter connected", "enter live", "enter talking")
		fire(t, inst, tm.CallEventMute{})
		hooks.want(t, "exit talking", "mute", "enter muted")
		fire(t, inst, tm.CallEventPacket{})
		hooks.want(t, "packet")
		fire(t, inst, tm.CallEventHold{})
		hooks.want(t, "exit muted", "exit live", "hold", "enter on_hold")
		fire(t, inst, tm.CallEventPacket{})
		hooks.want(t)
		fire(t, inst, tm.CallEventResume{}, tm.CallEventHangUp{})
		hooks.want(t, "exit on_hold", "resume", "enter live", "enter talking",
			"exit talking", "exit live", "exit connected", "hang_up", "enter ended")
	})
}

func TestASelfLoopRunsExitAndEntry(t *testing.T) {
	inst := liveDoor(t)
	hooks := trace(inst, tm.DoorStates())
	fire(t, inst, tm.DoorEventKnock{})
	hooks.want(t, "exit closed", "knock", "enter closed")
}

func TestHooksForOneThingRunInTheOrderAdded(t *testing.T) {
	inst := liveDoor(t)
	var j journal
	for i := range 3 {
		inst.OnEnter(tm.DoorStateOpen, func(context.Context, tm.DoorMove) { j.add("%d", i) })
	}
	fire(t, inst, tm.DoorEventOpen{})
	j.want(t, "0", "1", "2")
}

func TestAHookSeesOnlyMovesCommittedAfterItWasAdded(t *testing.T) {
	inst := liveDoor(t)
	var late *journal
	inst.OnEnter(tm.DoorStateOpen, func(context.Context, tm.DoorMove) {
		fire(t, inst, tm.DoorEventClose{})
		late = trace(inst, nil)
		fire(t, inst, tm.DoorEventLock{})
	})
	fire(t, inst, tm.DoorEventOpen{})
	late.want(t, "lock")
}

func TestAHookCanFire(t *testing.T) {
	ways := map[string]func(context.Context, *doorInstance, tm.DoorEvent) error{
		"its own context": func(ctx context.Context, inst *doorInstance, e tm.DoorEvent) error {
			return inst.Fire(ctx, e)
		},
		"another context": func(_ context.Context, inst *doorInstance, e tm.DoorEvent) error {
			return inst.Fire(context.Background(), e)
		},
		"another goroutine": func(ctx context.Context, inst *doorInstance, e tm.DoorEvent) error {
			return <-start(func() error { return inst.Fire(ctx, e) })
		},
		"FireIf": func(ctx context.Context, inst *doorInstance, e tm.DoorEvent) error {
			return inst.FireIf(ctx, e, func(tm.DoorMove) error { return nil })
		},
	}
	for name, way := range ways {
		bubble(t, name, func(t *testing.T) {
			inst := liveDoor(t)
			hooks := trace(inst, tm.DoorStates())
			inst.OnExit(tm.DoorStateClosed, func(ctx context.Context, m tm.DoorMove) {
				if m.After.State() == tm.DoorStateClosed {
					wantErr(t, way(ctx, inst, tm.DoorEventClose{}), fsm.ErrIllegal)
					wantErr(t, way(ctx, inst, tm.DoorEventOpen{}), nil)
				}
			})
			fire(t, inst, tm.DoorEventKnock{})
			hooks.want(t, "exit closed", "knock", "enter closed", "exit closed", "open", "enter open")
		})
	}
}

func TestAHookThatFiresEndsBeforeTheNextHooksBegin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := liveDoor(t)
		hooks := trace(inst, tm.DoorStates())
		inst.OnEnter(tm.DoorStateOpen, func(context.Context, tm.DoorMove) {
			hooks.add("before")
			fire(t, inst, tm.DoorEventClose{})
			hooks.add("after, %s", inst.Current().State())
		})
		fire(t, inst, tm.DoorEventOpen{})
		hooks.want(t, "exit closed", "open", "enter open", "before", "after, closed", "exit open", "close", "enter closed")
	})
}

func TestAHooksContextHasItsFiresValuesAndDoesNotEnd(t *testing.T) {
	type key struct{}
	synctest.Test(t, func(t *testing.T) {
		inst := liveDoor(t)
		release := block(inst)
		var j journal
		inst.OnMove(func(ctx context.Context, _ tm.DoorMove) { j.add("%v %v", ctx.Value(key{}), ctx.Err()) })
		first := start(func() error { return inst.Fire(context.WithValue(t.Context(), key{}, "first"), tm.DoorEventOpen{}) })
		ctx, cancel := context.WithCancel(context.WithValue(t.Context(), key{}, "second"))
		wantErr(t, inst.Fire(ctx, tm.DoorEventClose{}), nil)
		cancel()
		close(release)
		wantErr(t, <-first, nil)
		j.want(t, "first <nil>", "second <nil>")
	})
}

func TestAnAbortedHookIsReportedAndTheRestRun(t *testing.T) {
	outcomes := map[string]struct {
		report string
		caller any
	}{"boom": {"panic: boom", nil}, "Goexit": {"runtime.Goexit was called", "Goexit"}}
	for how, abort := range aborts {
		bubble(t, how, func(t *testing.T) {
			var reports journal
			inst := liveDoor(t, reports.handler())
			inst.OnExit(tm.DoorStateClosed, func(context.Context, tm.DoorMove) {
				fire(t, inst, tm.DoorEventClose{})
				abort()
			})
			inst.OnMove(func(context.Context, tm.DoorMove) { abort() })
			hooks := trace(inst, tm.DoorStates())
			want(t, "outcome", catch(func() { fire(t, inst, tm.DoorEventOpen{}) }), outcomes[how].caller)
			hooks.want(t, "exit closed", "open", "enter open", "exit open", "close", "enter closed")
			reports.want(t,
				"door: OnExit hook of closed, after open: "+outcomes[how].report,
				"door: OnMove hook, after open: "+outcomes[how].report,
				"door: OnMove hook, after close: "+outcomes[how].report)

			catch(func() { fire(t, inst, tm.DoorEventOpen{}) })
			want(t, "version", inst.Current().Version(), 4)
			want(t, "hooks run", len(hooks.lines), 6)
		})
	}
}

func TestTheErrorHandlerGetsThePanicsValueAndStack(t *testing.T) {
	var got error
	inst := liveDoor(t, fsm.OnError(func(_ context.Context, err error) { got = err }))
	inst.OnEnter(tm.DoorStateOpen, func(context.Context, tm.DoorMove) { panic(io.EOF) })
	fire(t, inst, tm.DoorEventOpen{})
	wantMessage(t, got, "door: OnEnter hook of open, after open: panic: EOF")
	wantErr(t, got, io.EOF)
	if panicked, ok := errors.AsType[*fsm.PanicError](got); !ok || !strings.Contains(string(panicked.Stack), t.Name()+".func2") {
		t.Errorf("got %#v, want a PanicError whose stack has the hook", got)
	}
}

func TestAPanicInTheErrorHandlerStrandsNoHook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := liveDoor(t, fsm.OnError(func(context.Context, error) { panic("handler") }))
		inst.OnExit(tm.DoorStateClosed, func(context.Context, tm.DoorMove) { panic("hook") })
		moves := watch(inst)
		want[any](t, "outcome", catch(func() { fire(t, inst, tm.DoorEventOpen{}) }), "handler")
		fire(t, inst, tm.DoorEventClose{})
		moves.want(t, "0s open", "0s close")
	})
}

func TestHooksRunOneAtATimeInCommitOrder(t *testing.T) {
	const goroutines, each = 8, 500
	synctest.Test(t, func(t *testing.T) {
		inst := liveDoor(t, fsm.Backlog(4, time.Second))
		var seen uint64 // unguarded, so that the race detector sees an overlap
		inst.OnMove(func(_ context.Context, m tm.DoorMove) {
			seen++
			want(t, "version", m.After.Version(), seen)
		})
		var wg sync.WaitGroup
		for range goroutines {
			wg.Go(func() {
				for range each {
					fire(t, inst, tm.DoorEventKnock{})
					wantErr(t, inst.FireIf(t.Context(), tm.DoorEventKnock{}, func(tm.DoorMove) error { return nil }), nil)
				}
			})
		}
		wg.Wait()
		synctest.Wait() // for the hooks that were left to a goroutine
		want(t, "hooks run", seen, 2*goroutines*each)
	})
}

func TestARemovedHookSeesOnlyMovesCommittedBefore(t *testing.T) {
	inst := liveDoor(t)
	var seen journal
	var remove func()
	remove = inst.OnMove(func(_ context.Context, m tm.DoorMove) {
		seen.add("%s", m.Event.EventName())
		if m.After.State() == tm.DoorStateOpen {
			fire(t, inst, tm.DoorEventClose{})
		}
		remove()
	})
	other := trace(inst, nil)
	fire(t, inst, tm.DoorEventOpen{}, tm.DoorEventLock{})
	seen.want(t, "open", "close")
	other.want(t, "open", "close", "lock")
}
