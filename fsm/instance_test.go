package fsm_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func TestAClosedInstanceRefusesEvents(t *testing.T) {
	bothPaths(t, func(t *testing.T, inst *doorInstance) {
		wantErr(t, inst.Close(), nil)
		wantErr(t, inst.Fire(t.Context(), tm.DoorEventOpen{}), fsm.ErrClosed)
		wantErr(t, <-hold(t, inst, tm.DoorEventOpen{}, 0, errWork), fsm.ErrClosed)
		want(t, "machine", inst.Current(), tm.NewDoor())
	})
}

func TestCloseStopsTheTimeoutsAndKeepsTheDeadlines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := live(t, tm.CallMachine, newCall(0, tm.CallEventDial{}))
		moves := watch(inst)
		wantErr(t, inst.Close(), nil)
		inst.Start()
		pass(24 * time.Hour)
		moves.want(t)
		want(t, "deadlines", len(inst.Snapshot().Deadlines), 2)
	})
}

func TestCloseLetsARunningFireIfCommitAndTurnsAwayTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := live(t, tm.CallMachine, newCall(0))
		moves := watch(inst)
		running := hold(t, inst, tm.CallEventDial{}, time.Second, nil)
		waiting := hold(t, inst, tm.CallEventHangUp{}, 0, nil)
		closed := start(inst.Close)
		wantErr(t, <-waiting, fsm.ErrClosed)
		want(t, "time taken", time.Since(epoch), 0)
		wantErr(t, <-closed, nil)
		moves.want(t, "1s dial")
		wantErr(t, <-running, nil)
		pass(time.Minute)
		moves.want(t)
	})
}

// deeply calls f from far down the stack.
func deeply(depth int, f func() error) error {
	if depth == 0 {
		return f()
	}
	return deeply(depth-1, f)
}

func TestCloseFromInsideDoesNotWait(t *testing.T) {
	bubble(t, "a hook", func(t *testing.T) {
		inst := liveDoor(t)
		inst.OnEnter(tm.DoorStateOpen, func(context.Context, tm.DoorMove) {
			fire(t, inst, tm.DoorEventClose{})
			wantErr(t, deeply(500, inst.Close), nil)
		})
		moves := watch(inst)
		fire(t, inst, tm.DoorEventOpen{})
		moves.want(t, "0s open", "0s close")
		wantErr(t, inst.Fire(t.Context(), tm.DoorEventOpen{}), fsm.ErrClosed)
	})
	bubble(t, "a timeout's hook", func(t *testing.T) {
		inst := live(t, tm.CallMachine, newCall(0, tm.CallEventDial{}))
		inst.OnMove(func(context.Context, tm.CallMove) { wantErr(t, inst.Close(), nil) })
		moves := watch(inst)
		pass(24 * time.Hour)
		moves.want(t, "10s miss")
	})
	bubble(t, "a FireIf function", func(t *testing.T) {
		inst := liveDoor(t)
		wantErr(t, inst.FireIf(t.Context(), tm.DoorEventOpen{}, func(tm.DoorMove) error { return inst.Close() }), nil)
		want(t, "time taken", time.Since(epoch), 0)
	})
}

func TestCloseGivesUpOnAHookThatWaitsForIt(t *testing.T) {
	for wait, options := range map[time.Duration][]fsm.InstanceOption{10 * time.Second: nil, time.Minute: {fsm.CloseWait(time.Minute)}} {
		synctest.Test(t, func(t *testing.T) {
			inst := liveDoor(t, options...)
			inst.OnMove(func(context.Context, tm.DoorMove) { wantErr(t, <-start(inst.Close), fsm.ErrBusy) })
			fire(t, inst, tm.DoorEventOpen{})
			want(t, "time taken", time.Since(epoch), wait)
		})
	}
}

func TestCloseNowCannotStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := liveDoor(t)
		waiting := start(func() error {
			_, err := inst.Wait(t.Context(), tm.Door.IsFinal)
			return err
		})
		inst.OnMove(func(context.Context, tm.DoorMove) {
			wantErr(t, <-start(func() error { inst.CloseNow(); return <-waiting }), fsm.ErrClosed)
		})
		moves := watch(inst)
		fire(t, inst, tm.DoorEventOpen{})
		moves.want(t, "0s open")
		wantErr(t, inst.Fire(t.Context(), tm.DoorEventClose{}), fsm.ErrClosed)
	})
}
