package fsm_test

import (
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

// spinning returns a spinner that laps every gap, limit times or for ever.
func spinning(gap time.Duration, limit int) tm.Spinner {
	return must(tm.RestoreSpinner(tm.SpinnerStateSpinning, 0, tm.SpinnerData{Gap: gap, Limit: limit}))
}

func TestTimeouts(t *testing.T) {
	type at struct {
		time  time.Duration
		event tm.CallEvent
	}
	const s = time.Second
	dial, answer, hold := tm.CallEventDial{}, tm.CallEventAnswer{}, tm.CallEventHold{}
	tests := []struct {
		name   string
		call   tm.Call
		script []at
		want   []string
	}{
		{"a bare value's clocks start with the instance", newCall(0, dial), nil,
			[]string{"10s miss", "1h0m0s cut_off"}},
		{"only the deadline of the latest entry counts", newCall(0, dial),
			[]at{{4 * s, tm.CallEventReject{}}, {6 * s, dial}},
			[]string{"4s reject", "6s dial", "16s miss", "1h0m0s cut_off"}},
		{"reset_on restarts the clock", newCall(0, dial, answer),
			[]at{{50 * s, tm.CallEventPacket{}}},
			[]string{"50s packet", "1m50s drop", "1h0m0s cut_off"}},
		{"an ignored event restarts nothing, and zero is no timeout", newCall(0, dial, answer, hold),
			[]at{{50 * s, tm.CallEventPacket{}}},
			[]string{"1m0s drop", "1h0m0s cut_off"}},
		{"a parent's clock runs across its children", newCall(20*s, dial, answer),
			[]at{{10 * s, hold}, {50 * s, hold}},
			[]string{"10s hold", "30s resume", "50s hold", "1m0s drop", "1h0m0s cut_off"}},
		{"a timeout that leaves no state fires once", newCall(0, dial, answer, tm.CallEventMute{}), nil,
			[]string{"5s remind", "1m0s drop", "1h0m0s cut_off"}},
		{"the innermost goes first on a tie", newCall(time.Minute, dial, answer, hold), nil,
			[]string{"1m0s resume", "1m0s drop", "1h0m0s cut_off"}},
		{"negative is due", newCall(-s, dial, answer),
			[]at{{5 * s, hold}},
			[]string{"5s hold", "5s resume", "1m0s drop", "1h0m0s cut_off"}},
		{"the longest duration does not overflow", newCall(1<<63-1, dial, answer, hold), nil,
			[]string{"1m0s drop", "1h0m0s cut_off"}},
		{"a final state stops every clock", newCall(0, dial, answer),
			[]at{{5 * s, tm.CallEventHangUp{}}},
			[]string{"5s hang_up"}},
	}
	for _, test := range tests {
		bubble(t, test.name, func(t *testing.T) {
			inst := live(t, tm.CallMachine, test.call)
			moves := watch(inst)
			for _, step := range test.script {
				pass(time.Until(epoch.Add(step.time)))
				fire(t, inst, step.event)
			}
			pass(24 * time.Hour)
			moves.want(t, test.want...)
		})
	}
}

func TestADueDeadlineFiresBeforeALaterEvent(t *testing.T) {
	for _, backlog := range []int{1, 1024} {
		bubble(t, "earliest first", func(t *testing.T) {
			call := newCall(0, tm.CallEventDial{}, tm.CallEventAnswer{}, tm.CallEventMute{})
			inst := live(t, tm.CallMachine, call, fsm.Paused(), fsm.Backlog(backlog, time.Second))
			moves := watch(inst)
			pass(2 * time.Minute)
			fire(t, inst, tm.CallEventDial{})
			pass(time.Minute)
			moves.want(t, "2m0s remind", "2m0s drop", "2m0s dial", "2m10s miss")
		})
	}
}

func TestADeadlineThatPassesDuringFireIf(t *testing.T) {
	for result, moves := range map[error][]string{nil: {"30s answer", "1m30s drop"}, errWork: {"30s miss"}} {
		synctest.Test(t, func(t *testing.T) {
			inst := live(t, tm.CallMachine, newCall(0, tm.CallEventDial{}))
			j := watch(inst)
			wantErr(t, <-hold(t, inst, tm.CallEventAnswer{}, 30*time.Second, result), result)
			pass(10 * time.Minute)
			j.want(t, moves...)
		})
	}
}

func TestAFailedTimeoutIsReportedOnce(t *testing.T) {
	failures := map[string]tm.ProbeData{
		"panic: boom":               {Spy: func(e string) bool { return e != "set" || func() bool { panic("boom") }() }},
		"runtime.Goexit was called": {Spy: func(e string) bool { return e != "set" || func() bool { runtime.Goexit(); return true }() }},
		"probe: cannot expire in state timed: it would break the invariant few": {Count: 1000000},
	}
	for message, data := range failures {
		for _, byTimer := range []bool{true, false} {
			bubble(t, message, func(t *testing.T) {
				var reports journal
				inst := live(t, tm.ProbeMachine, must(tm.RestoreProbe(tm.ProbeStateTimed, 0, data)), reports.handler(), fsm.Paused())
				pass(time.Second)
				if byTimer {
					inst.Start()
				} else if got := catch(func() { _ = inst.Fire(t.Context(), tm.ProbeEventReset{}) }); got == "boom" {
					t.Error("the timeout's panic reached the caller of another event")
				}
				pass(time.Hour)
				wantErr(t, inst.Fire(t.Context(), tm.ProbeEventReset{}), fsm.ErrIllegal)
				reports.want(t, "probe: timeout expire in state timed: "+message)
				want(t, "version", inst.Current().Version(), 0)
			})
		}
	}
}

func TestAChainOfDueTimeoutsRunsToItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := live(t, tm.SpinnerMachine, spinning(-1, 1000), fsm.Paused())
		wantErr(t, inst.Fire(t.Context(), tm.SpinnerEventStop{}), fsm.ErrIllegal)
		want(t, "laps", inst.Current().Data().Laps, 1000)
	})
}

func TestAnEndlessCycleOfDueTimeouts(t *testing.T) {
	const report = "spinner: 1000 timeouts in a row were due at once, so lap in state spinning waits for 1s"
	for _, backlog := range []int{1, 1024} {
		bubble(t, "lets an event in, however slow the hooks", func(t *testing.T) {
			var reports journal
			inst := live(t, tm.SpinnerMachine, spinning(-1, 0), reports.handler(), fsm.Paused(), fsm.Backlog(backlog, time.Second))
			inst.OnMove(func(context.Context, tm.SpinnerMove) { time.Sleep(time.Second / 10) })
			wantErr(t, inst.Fire(t.Context(), tm.SpinnerEventSpin{}), fsm.ErrIllegal)
			fire(t, inst, tm.SpinnerEventStop{})
			pass(time.Hour)
			want(t, "laps", inst.Current().Data().Laps, 1000)
			reports.want(t, report)
		})
	}
}
