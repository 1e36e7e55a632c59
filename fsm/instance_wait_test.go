package fsm_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func isOpen(d tm.Door) bool { return d.In(tm.DoorStateOpen) }

// waitFor starts a Wait that must end with a door at that version.
func waitFor(ctx context.Context, t *testing.T, inst *doorInstance, done func(tm.Door) bool, version uint64) <-chan error {
	return start(func() error {
		door, err := inst.Wait(ctx, done)
		want(t, "version", door.Version(), version)
		return err
	})
}

func TestWaitCatchesAStatePassedThroughBriefly(t *testing.T) {
	bothPaths(t, func(t *testing.T, inst *doorInstance) {
		slow := func(d tm.Door) bool { time.Sleep(time.Second); return isOpen(d) }
		waits := []<-chan error{waitFor(t.Context(), t, inst, isOpen, 2), waitFor(t.Context(), t, inst, slow, 2)}
		fire(t, inst, tm.DoorEventKnock{}, tm.DoorEventOpen{}, tm.DoorEventClose{}, tm.DoorEventOpen{}, tm.DoorEventClose{})
		want(t, "time that the moves took", time.Since(epoch), 0)
		for _, wait := range waits {
			wantErr(t, <-wait, nil)
		}
	})
}

func TestWaitSeesEachMachineOnce(t *testing.T) {
	bothPaths(t, func(t *testing.T, inst *doorInstance) {
		var next uint64
		wait := waitFor(t.Context(), t, inst, func(d tm.Door) bool {
			want(t, "version", d.Version(), next)
			next++
			return d.Version() == 1000
		}, 1000)
		for range 500 {
			fire(t, inst, tm.DoorEventLock{}, tm.DoorEventLock{}, tm.DoorEventUnlock{})
		}
		wantErr(t, <-wait, nil)
	})
}

func TestWaitSeesATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		call, err := live(t, tm.CallMachine, newCall(0)).Wait(t.Context(), tm.Call.IsFinal)
		wantErr(t, err, nil)
		want(t, "state", call.State(), tm.CallStateEnded)
		want(t, "time taken", time.Since(epoch), time.Hour)
	})
}

func TestTheEndOfAWait(t *testing.T) {
	for reason, cause := range map[string]error{"context": context.Canceled, "Close": fsm.ErrClosed} {
		setUp := func(t *testing.T) (context.Context, *doorInstance, func()) {
			inst := liveDoor(t)
			if reason == "Close" {
				return t.Context(), inst, func() { wantErr(t, inst.Close(), nil) }
			}
			ctx, cancel := context.WithCancel(t.Context())
			return ctx, inst, cancel
		}
		bubble(t, reason+" gives the last machine", func(t *testing.T) {
			ctx, inst, end := setUp(t)
			wait := waitFor(ctx, t, inst, isOpen, 1)
			fire(t, inst, tm.DoorEventLock{})
			synctest.Wait()
			end()
			wantErr(t, <-wait, cause)
			wantErr(t, <-waitFor(ctx, t, inst, isOpen, 1), cause)
		})
		bubble(t, reason+" hides no earlier move", func(t *testing.T) {
			ctx, inst, end := setUp(t)
			wait := waitFor(ctx, t, inst, func(d tm.Door) bool { time.Sleep(time.Second); return isOpen(d) }, 1)
			fire(t, inst, tm.DoorEventOpen{})
			end()
			wantErr(t, <-wait, nil)
			wantErr(t, <-waitFor(ctx, t, inst, isOpen, 1), nil)
		})
	}
}

func TestWaitSeesAMoveThatCloseLetsFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := liveDoor(t)
		open, never := waitFor(t.Context(), t, inst, isOpen, 1), waitFor(t.Context(), t, inst, tm.Door.IsFinal, 1)
		verdict := hold(t, inst, tm.DoorEventOpen{}, time.Second, nil)
		wantErr(t, inst.Close(), nil)
		wantErr(t, <-verdict, nil)
		wantErr(t, <-open, nil)
		wantErr(t, <-never, fsm.ErrClosed)
	})
}

func TestAnAbortedWaitLeavesTheInstanceWorking(t *testing.T) {
	for how, abort := range aborts {
		inst := liveDoor(t)
		got := catch(func() { _, _ = inst.Wait(t.Context(), func(tm.Door) bool { abort(); return true }) })
		want[any](t, "outcome", got, how)
		fire(t, inst, tm.DoorEventOpen{})
	}
}
