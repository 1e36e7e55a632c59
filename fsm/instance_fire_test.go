package fsm_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

// aborts are the two ways for a call not to return, by what catch reports.
var aborts = map[string]func(){
	"boom":   func() { panic("boom") },
	"Goexit": runtime.Goexit,
}

// bothPaths runs f on an instance that moves in place and on one that does not.
func bothPaths(t *testing.T, f func(t *testing.T, inst *doorInstance)) {
	bubble(t, "bare", func(t *testing.T) { f(t, liveDoor(t)) })
	bubble(t, "with a hook", func(t *testing.T) {
		inst := liveDoor(t)
		watch(inst)
		f(t, inst)
	})
}

func TestFireGivesTheMachinesVerdict(t *testing.T) {
	bothPaths(t, func(t *testing.T, inst *doorInstance) {
		wantErr(t, inst.Fire(t.Context(), tm.DoorEventClose{}), fsm.ErrIllegal)
		wantErr(t, inst.Fire(t.Context(), nil), fsm.ErrInvalid)
		wantErr(t, inst.Fire(t.Context(), (*tm.DoorEventOpen)(nil)), fsm.ErrInvalid)
		fire(t, inst, &tm.DoorEventLock{}, tm.DoorEventLock{})
		want(t, "state", inst.Current().State(), tm.DoorStateLocked)
		want(t, "version", inst.Current().Version(), 1)
	})
}

func TestFireOnAZeroMachine(t *testing.T) {
	wantErr(t, live(t, tm.DoorMachine, tm.Door{}).Fire(t.Context(), tm.DoorEventOpen{}), fsm.ErrInvalid)
	wantErr(t, live(t, tm.CallMachine, tm.Call{}).Fire(t.Context(), tm.CallEventDial{}), fsm.ErrInvalid)
}

func TestFireWithACancelledContextThenALiveOne(t *testing.T) {
	bothPaths(t, func(t *testing.T, inst *doorInstance) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		wantErr(t, inst.Fire(ctx, tm.DoorEventOpen{}), context.Canceled)
		wantErr(t, inst.FireIf(ctx, tm.DoorEventOpen{}, func(tm.DoorMove) error { return errWork }), context.Canceled)
		want(t, "machine", inst.Current(), tm.NewDoor())
		fire(t, inst, tm.DoorEventOpen{})
		want(t, "state", inst.Current().State(), tm.DoorStateOpen)
	})
}

func TestFireAllocatesNothing(t *testing.T) {
	inst, ctx := liveDoor(t), context.Background() // any other context costs a hook one allocation
	cycle := func() {
		_ = inst.Fire(ctx, tm.DoorEventOpen{})
		_ = inst.Fire(ctx, tm.DoorEventOpen{})
		_ = inst.Fire(ctx, tm.DoorEventClose{})
	}
	want(t, "allocations", testing.AllocsPerRun(100, cycle), 0)
	inst.OnMove(func(context.Context, tm.DoorMove) {})
	want(t, "allocations with a hook", testing.AllocsPerRun(100, cycle), 0)
	want(t, "version", inst.Current().Version(), 2*2*101)
}

func TestFireEvaluatesAGuardOnce(t *testing.T) {
	for _, holds := range []bool{false, true} {
		var calls journal
		inst := live(t, tm.ProbeMachine, newProbe(func(expression string) bool {
			calls.add("%s", expression)
			return holds && expression == "right"
		}))
		watch(inst)
		err := inst.FireIf(t.Context(), tm.ProbeEventChoose{}, func(tm.ProbeMove) error { return nil })
		want(t, "accepted", err == nil, holds)
		calls.want(t, "left", "right")
	}
}

func TestEachGoroutineGetsItsOwnVerdict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := liveDoor(t)
		release, moves := block(inst), watch(inst)
		first := start(func() error { return inst.Fire(t.Context(), tm.DoorEventOpen{}) })
		var wg sync.WaitGroup
		wg.Go(func() { wantErr(t, inst.Fire(t.Context(), tm.DoorEventUnlock{}), fsm.ErrIllegal) })
		wg.Go(func() { wantErr(t, inst.Fire(t.Context(), tm.DoorEventClose{}), nil) })
		wg.Wait()
		moves.want(t)
		close(release)
		wantErr(t, <-first, nil)
		moves.want(t, "0s open", "0s close")
	})
}

func TestRacingEventsGiveOneFinalStateAndOneNotice(t *testing.T) {
	for range 200 {
		inst := live(t, tm.CallMachine, newCall(0))
		var notices, winners journal
		inst.OnEnter(tm.CallStateEnded, func(_ context.Context, m tm.CallMove) { notices.add("%s", m.Event.EventName()) })
		var wg sync.WaitGroup
		for _, e := range []tm.CallEvent{tm.CallEventHangUp{}, tm.CallEventCutOff{}} {
			wg.Go(func() {
				if inst.Fire(t.Context(), e) == nil {
					winners.add("%s", e.EventName())
				}
			})
		}
		wg.Wait()
		want(t, "winners", len(winners.lines), 1)
		notices.want(t, winners.lines...)
	}
}

func TestFireIfShowsTheMoveBeforeItsCommit(t *testing.T) {
	inst := liveDoor(t)
	var shown journal
	show := func(m tm.DoorMove) error {
		shown.add("%s to %s, ignored %t, now %s", m.Before.State(), m.After.State(), m.Ignored, inst.Current().State())
		return nil
	}
	wantErr(t, inst.FireIf(t.Context(), tm.DoorEventLock{}, show), nil)
	wantErr(t, inst.FireIf(t.Context(), tm.DoorEventLock{}, show), nil)
	wantErr(t, inst.FireIf(t.Context(), tm.DoorEventOpen{}, show), fsm.ErrIllegal)
	shown.want(t, "closed to locked, ignored false, now closed", "locked to locked, ignored true, now locked")
}

func TestFailedWorkLeavesTheMachineAndItsClocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := live(t, tm.CallMachine, newCall(0, tm.CallEventDial{}))
		moves := watch(inst)
		want(t, "error", <-hold(t, inst, tm.CallEventAnswer{}, 0, errWork), errWork)
		want(t, "state", inst.Current().State(), tm.CallStateRinging)
		pass(time.Minute)
		moves.want(t, "10s miss")
	})
}

func TestAnAbortedFireIfLetsTheNextEventIn(t *testing.T) {
	for how, abort := range aborts {
		bubble(t, how, func(t *testing.T) {
			inst := liveDoor(t)
			var next <-chan error
			got := catch(func() {
				_ = inst.FireIf(t.Context(), tm.DoorEventOpen{}, func(tm.DoorMove) error {
					next = start(func() error { return inst.Fire(t.Context(), tm.DoorEventLock{}) })
					abort()
					return nil
				})
			})
			want[any](t, "outcome", got, how)
			wantErr(t, <-next, nil)
			want(t, "version", inst.Current().Version(), 1)
		})
	}
}

func TestAnAbortedExpressionLeavesTheInstanceAsItWas(t *testing.T) {
	events := map[string]tm.ProbeEvent{"left": tm.ProbeEventChoose{}, "set": tm.ProbeEventAdd{}, "after": tm.ProbeEventArm{}}
	for how, abort := range aborts {
		for expression, e := range events {
			bubble(t, how+" in "+expression, func(t *testing.T) {
				once := true
				spy := func(called string) bool {
					if called == expression && once {
						once = false
						abort()
					}
					return true
				}
				inst := live(t, tm.ProbeMachine, newProbe(spy))
				worked := false
				got := catch(func() {
					_ = inst.FireIf(t.Context(), e, func(tm.ProbeMove) error { worked = true; return nil })
				})
				want[any](t, "outcome", got, how)
				want(t, "the work was done", worked, false)
				fire(t, inst, e)
				want(t, "version", inst.Current().Version(), 1)
			})
		}
	}
}

func TestAnAbortedExpressionInAMoveMadeInPlace(t *testing.T) {
	for how, abort := range aborts {
		inst := live(t, tm.GateMachine, tm.NewGate())
		got := catch(func() {
			_ = inst.Fire(t.Context(), tm.GateEventPass{Spy: func(string) bool { abort(); return true }})
		})
		want[any](t, "outcome", got, how)
		fire(t, inst, tm.GateEventPass{})
		want(t, "version", inst.Current().Version(), 1)
	}
}

func TestCurrentNeverWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := liveDoor(t)
		release := block(inst)
		first := start(func() error { return inst.Fire(t.Context(), tm.DoorEventOpen{}) })
		second := hold(t, inst, tm.DoorEventClose{}, time.Hour, nil)
		want(t, "state", inst.Current().State(), tm.DoorStateOpen)
		want(t, "time taken", time.Since(epoch), 0)
		close(release)
		wantErr(t, <-first, nil)
		wantErr(t, <-second, nil)
	})
}

func TestFireBehindASlowFireIfHeedsItsContext(t *testing.T) {
	bothPaths(t, func(t *testing.T, inst *doorInstance) {
		slow := hold(t, inst, tm.DoorEventOpen{}, time.Hour, nil)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		wantErr(t, inst.Fire(ctx, tm.DoorEventLock{}), context.DeadlineExceeded)
		want(t, "time taken", time.Since(epoch), time.Minute)
		fire(t, inst, tm.DoorEventClose{})
		wantErr(t, <-slow, nil)
	})
}

func TestFireIfCommitsFinishedWorkThoughItsContextEnds(t *testing.T) {
	inst := liveDoor(t)
	ctx, cancel := context.WithCancel(t.Context())
	wantErr(t, inst.FireIf(ctx, tm.DoorEventOpen{}, func(tm.DoorMove) error { cancel(); return nil }), nil)
	want(t, "state", inst.Current().State(), tm.DoorStateOpen)
}

func TestWaitingEventsGoInOrderOfArrival(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := liveDoor(t)
		var verdicts []<-chan error
		// Each is legal only after the one before it.
		for _, e := range []tm.DoorEvent{tm.DoorEventOpen{}, tm.DoorEventClose{}, tm.DoorEventLock{}, tm.DoorEventUnlock{}} {
			verdicts = append(verdicts, hold(t, inst, e, time.Second, nil))
		}
		for _, verdict := range verdicts {
			wantErr(t, <-verdict, nil)
		}
		want(t, "time taken", time.Since(epoch), 4*time.Second)
	})
}

// The waiting event is given its turn just as the reason to refuse it arises.
func TestAnEventThatIsOvertakenAsItsTurnComes(t *testing.T) {
	for range 50 {
		synctest.Test(t, func(t *testing.T) {
			inst := liveDoor(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var waiting <-chan error
			wantErr(t, inst.FireIf(t.Context(), tm.DoorEventOpen{}, func(tm.DoorMove) error {
				waiting = start(func() error { return inst.Fire(ctx, tm.DoorEventClose{}) })
				cancel()
				return nil
			}), nil)
			wantErr(t, <-waiting, context.Canceled)

			var atClose tm.Door
			inst.OnExit(tm.DoorStateOpen, func(context.Context, tm.DoorMove) {
				wantErr(t, inst.Close(), nil)
				atClose = inst.Current()
			})
			wantErr(t, inst.FireIf(t.Context(), tm.DoorEventClose{}, func(tm.DoorMove) error {
				waiting = start(func() error { return inst.Fire(t.Context(), tm.DoorEventLock{}) })
				return nil
			}), nil)
			<-waiting
			want(t, "machine", inst.Current(), atClose)
		})
	}
}
