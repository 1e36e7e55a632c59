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

// fullDoor returns a door at version 3, with one hook stuck and two moves in a
// backlog of two, and the function that frees the hook.
func fullDoor(t *testing.T) (inst *doorInstance, free func()) {
	inst = liveDoor(t, fsm.Backlog(2, time.Minute))
	release := block(inst)
	first := start(func() error { return inst.Fire(t.Context(), tm.DoorEventKnock{}) })
	fire(t, inst, tm.DoorEventKnock{}, tm.DoorEventKnock{})
	free = sync.OnceFunc(func() {
		close(release)
		wantErr(t, <-first, nil)
	})
	t.Cleanup(free)
	return inst, free
}

func TestAFullBacklog(t *testing.T) {
	bubble(t, "gives ErrBusy after a bounded wait", func(t *testing.T) {
		inst, _ := fullDoor(t)
		other := hold(t, inst, tm.DoorEventOpen{}, 0, errWork)
		wantErr(t, inst.Fire(t.Context(), tm.DoorEventOpen{}), fsm.ErrBusy)
		wantErr(t, <-other, fsm.ErrBusy)
		want(t, "time taken", time.Since(epoch), time.Minute)
		want(t, "version", inst.Current().Version(), 3)
	})
	bubble(t, "lets all in when there is room", func(t *testing.T) {
		inst, free := fullDoor(t)
		var verdicts []<-chan error
		for range 5 {
			verdicts = append(verdicts, start(func() error { return inst.Fire(t.Context(), tm.DoorEventClose{}) }))
		}
		free()
		for _, verdict := range verdicts {
			wantErr(t, <-verdict, fsm.ErrIllegal)
		}
		want(t, "time taken", time.Since(epoch), 0)
	})
	bubble(t, "passes on the room that a refused event leaves", func(t *testing.T) {
		inst := liveDoor(t, fsm.Backlog(1, time.Minute))
		proceed := make(chan struct{})
		inst.OnMove(func(context.Context, tm.DoorMove) { <-proceed })
		first := start(func() error { return inst.Fire(t.Context(), tm.DoorEventKnock{}) })
		fire(t, inst, tm.DoorEventKnock{})
		refused := start(func() error { return inst.Fire(t.Context(), tm.DoorEventClose{}) })
		next := start(func() error { return inst.Fire(t.Context(), tm.DoorEventKnock{}) })
		proceed <- struct{}{} // room for one, while the next hook is stuck
		wantErr(t, <-refused, fsm.ErrIllegal)
		verdict := <-next
		close(proceed)
		wantErr(t, verdict, nil)
		wantErr(t, <-first, nil)
	})
	bubble(t, "gives way to Close", func(t *testing.T) {
		inst, free := fullDoor(t)
		waiting := start(func() error { return inst.Fire(t.Context(), tm.DoorEventOpen{}) })
		closed := start(inst.Close)
		wantErr(t, <-waiting, fsm.ErrClosed)
		free()
		wantErr(t, <-closed, nil)
		want(t, "time taken", time.Since(epoch), 0)
	})
}

func TestAHookThatFillsTheBacklogGetsErrBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := liveDoor(t)
		hooks := 0
		inst.OnMove(func(ctx context.Context, _ tm.DoorMove) {
			if hooks++; hooks > 1 {
				return
			}
			for range 2 * 1024 {
				fire(t, inst, tm.DoorEventKnock{})
			}
			wantErr(t, inst.Fire(ctx, tm.DoorEventKnock{}), fsm.ErrBusy)
		})
		fire(t, inst, tm.DoorEventKnock{})
		want(t, "time taken", time.Since(epoch), time.Second)
		want(t, "hooks run", hooks, 1+2*1024)
	})
}

func TestOtherCallersCannotCrowdOutAHooksEvents(t *testing.T) {
	const goroutines, each = 8, 20
	synctest.Test(t, func(t *testing.T) {
		inst := live(t, tm.GateMachine, tm.NewGate(), fsm.Backlog(2, time.Second))
		inst.OnMove(func(_ context.Context, m tm.GateMove) {
			time.Sleep(time.Millisecond)
			if m.Event.(tm.GateEventPass).Spy != nil {
				fire(t, inst, tm.GateEventPass{})
			}
		})
		var wg sync.WaitGroup
		for range goroutines {
			wg.Go(func() {
				for range each {
					fire(t, inst, tm.GateEventPass{Spy: func(string) bool { return true }})
				}
			})
		}
		wg.Wait()
		pass(time.Second) // for the hooks that were left to a goroutine
		want(t, "version", inst.Current().Version(), 2*goroutines*each)
	})
}

func TestATimeoutWaitsForRoomAsLongAsItTakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := live(t, tm.SpinnerMachine, spinning(time.Second, 5), fsm.Backlog(1, time.Second))
		release, moves := block(inst), watch(inst)
		pass(time.Minute)
		want(t, "laps", inst.Current().Data().Laps, 2)
		close(release)
		pass(time.Minute)
		moves.want(t, "1m0s lap", "1m0s lap", "1m0s lap", "1m1s lap", "1m2s lap")
	})
}

func TestAnEventWaitsForOnePlaceAndNotForAnEmptyBacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := liveDoor(t, fsm.Backlog(2, time.Minute))
		inst.OnMove(func(context.Context, tm.DoorMove) { time.Sleep(time.Second) })
		first := start(func() error { return inst.Fire(t.Context(), tm.DoorEventKnock{}) })
		fire(t, inst, tm.DoorEventKnock{}, tm.DoorEventKnock{}, tm.DoorEventKnock{})
		want(t, "time taken", time.Since(epoch), time.Second)
		wantErr(t, <-first, nil)
	})
}
