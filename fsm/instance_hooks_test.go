package fsm_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

// What an instance shares with the stores is tested beside them, in package storetest.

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

func TestHooksKeepTheirOrderWhileEventsWaitForRoom(t *testing.T) {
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
