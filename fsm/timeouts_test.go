package fsm_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func deadline(s tm.CallState, after time.Duration) callDeadline {
	events := map[tm.CallState]string{0: "cut_off", tm.CallStateRinging: "miss", tm.CallStateConnected: "drop", tm.CallStateOnHold: "resume"}
	return callDeadline{State: s, At: epoch.Add(after), Name: events[s]}
}

func TestTheClocksThatAMoveStartsAndStops(t *testing.T) {
	dial, answer, hold := tm.CallEventDial{}, tm.CallEventAnswer{}, tm.CallEventHold{}
	tests := []struct {
		before           tm.Call
		event            tm.CallEvent
		started, stopped string
	}{
		{newCall(0), dial, "[{ringing 10s miss}]", "[]"},
		{newCall(0, dial), answer, "[{connected 1m0s drop}]", "[ringing]"},
		{newCall(0, dial, answer), tm.CallEventPacket{}, "[{connected 1m0s drop}]", "[connected]"},
		{newCall(0, dial, answer), hold, "[]", "[]"},
		{newCall(-time.Second, dial, answer), hold, "[{on_hold -1s resume}]", "[]"},
		{newCall(0, dial, answer, hold), tm.CallEventPacket{}, "[]", "[]"},
		{newCall(0, dial, answer, tm.CallEventMute{}), tm.CallEventHangUp{}, "[]", "[muted connected CallState(0)]"},
	}
	for _, test := range tests {
		started, stopped := tm.CallMachine.Timeouts(must(tm.CallMachine.Apply(test.before, test.event)))
		clocks := []string{}
		for _, timeout := range started {
			clocks = append(clocks, fmt.Sprintf("{%s %s %s}", timeout.State, timeout.After, timeout.Event.EventName()))
		}
		want(t, test.event.EventName()+" starts", fmt.Sprint(clocks), test.started)
		want(t, test.event.EventName()+" stops", fmt.Sprint(stopped), test.stopped)
	}
	started, stopped := tm.CallMachine.Timeouts(tm.CallMove{})
	want(t, "clocks of a refused move", len(started)+len(stopped), 0)
}

func TestDeadlinesAreInFiringOrder(t *testing.T) {
	held := func(limit time.Duration) []callDeadline {
		return tm.CallMachine.Deadlines(newCall(limit, tm.CallEventDial{}, tm.CallEventAnswer{}, tm.CallEventHold{}), epoch)
	}
	connected, machine := deadline(tm.CallStateConnected, time.Minute), deadline(0, time.Hour)
	wantSlice(t, "no timeout", held(0), connected, machine)
	wantSlice(t, "a tie with the parent", held(time.Minute), deadline(tm.CallStateOnHold, time.Minute), connected, machine)
	wantSlice(t, "a tie with the machine", held(time.Hour), connected, deadline(tm.CallStateOnHold, time.Hour), machine)
	wantSlice(t, "final", tm.CallMachine.Deadlines(newCall(0, tm.CallEventHangUp{}), epoch))
	wantSlice(t, "zero", tm.CallMachine.Deadlines(tm.Call{}, epoch))
}

func TestRescheduleKeepsOtherClocksAndItsArgument(t *testing.T) {
	call := newCall(0, tm.CallEventDial{})
	before := tm.CallMachine.Deadlines(call, epoch)
	after := tm.CallMachine.Reschedule(before, must(tm.CallMachine.Apply(call, tm.CallEventAnswer{})), epoch.Add(time.Second))
	wantSlice(t, "after", after, deadline(tm.CallStateConnected, 61*time.Second), deadline(0, time.Hour))
	wantSlice(t, "before", before, deadline(tm.CallStateRinging, 10*time.Second), deadline(0, time.Hour))
}

func TestDue(t *testing.T) {
	call := newCall(0, tm.CallEventDial{})
	ringing, machine := deadline(tm.CallStateRinging, 10*time.Second), deadline(0, time.Hour)
	stored := []callDeadline{machine, deadline(tm.CallStateMuted, 0), deadline(999, 0), ringing}
	given := slices.Clone(stored)

	_, rest, ok := tm.CallMachine.Due(call, given, ringing.At.Add(-1))
	want(t, "due just before", ok, false)
	wantSlice(t, "rest", rest, ringing, machine)

	event, rest, ok := tm.CallMachine.Due(call, given, ringing.At)
	want(t, "due at the deadline", ok, true)
	want[tm.CallEvent](t, "event", event, tm.CallEventMiss{})
	wantSlice(t, "rest", rest, machine)
	wantSlice(t, "argument", given, stored...)

	_, rest, ok = tm.CallMachine.Due(newCall(0, tm.CallEventHangUp{}), given, machine.At)
	want(t, "due in a final state", ok, false)
	wantSlice(t, "rest", rest)
}
