package instance

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/fsmkit/fsmkit/fsm"
)

func newLease(t *testing.T, term time.Duration) Lease {
	t.Helper()
	lease, err := NewLease(LeaseData{Term: term})
	if err != nil {
		t.Fatal(err)
	}
	return lease
}

func TestAnIdleInstanceHasNoGoroutine(t *testing.T) {
	for _, term := range []time.Duration{time.Hour, time.Nanosecond} {
		for range 50 {
			inst := fsm.NewInstance(LeaseMachine, newLease(t, term))
			defer inst.Close()
			inst.OnMove(func(context.Context, LeaseMove) {})
			if err := inst.Fire(t.Context(), LeaseEventAcquire{Owner: 1}); err != nil {
				t.Fatal(err)
			}
			if _, err := inst.Wait(t.Context(), func(l Lease) bool { return term == time.Hour || l.In(LeaseStateFree) }); err != nil {
				t.Fatal(err)
			}
		}
	}
	goleak.VerifyNone(t)
}

// Each instance is closed while its timeouts, hooks and callers are busy.
func TestNothingOutlivesClose(t *testing.T) {
	defer goleak.VerifyNone(t)
	var late atomic.Int64
	for round := range 200 {
		inst := fsm.NewInstance(LeaseMachine, newLease(t, time.Duration(1+round*100)), fsm.CloseWait(time.Hour), fsm.OnError(func(context.Context, error) {}))
		var closed atomic.Bool
		work := func() {
			runtime.Gosched()
			if closed.Load() {
				late.Add(1)
			}
		}
		inst.OnMove(func(context.Context, LeaseMove) { work() })
		inst.OnEnter(LeaseStateFree, func(ctx context.Context, _ LeaseMove) { _ = inst.Fire(ctx, LeaseEventAcquire{Owner: 1}) })

		var callers sync.WaitGroup
		for range round % 3 {
			callers.Go(func() {
				for !errors.Is(inst.FireIf(t.Context(), LeaseEventRenew{Owner: 1}, func(LeaseMove) error { work(); return nil }), fsm.ErrClosed) {
					runtime.Gosched()
				}
			})
		}
		callers.Go(func() { _, _ = inst.Wait(t.Context(), Lease.IsFinal) })
		callers.Go(func() { _ = inst.Fire(t.Context(), LeaseEventAcquire{Owner: 1}) })
		if _, err := inst.Wait(t.Context(), func(l Lease) bool { return l.Version() > 10 }); err != nil {
			t.Fatal(err)
		}

		if err := inst.Close(); err != nil {
			t.Fatal(err)
		}
		closed.Store(true)
		version := inst.Current().Version()
		callers.Wait()
		if now := inst.Current().Version(); now != version {
			t.Fatalf("moved from version %d to %d after Close", version, now)
		}
	}
	if n := late.Load(); n > 0 {
		t.Errorf("%d hooks or FireIf functions ran after Close", n)
	}
}
