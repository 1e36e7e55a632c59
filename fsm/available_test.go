package fsm_test

import (
	"encoding/json"
	"testing"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func enabled(event string) fsm.Action { return fsm.Action{Event: event, Enabled: true} }

func TestAvailableEvaluatesEachGuardThatReadsNoEventOnce(t *testing.T) {
	for open, choose := range map[string]fsm.Action{
		"right": enabled("choose"),
		"none":  {Event: "choose", Reason: "neither way is open"},
	} {
		var calls journal
		probe := newProbe(func(e string) bool { calls.add("%s", e); return e == open })
		wantSlice(t, "actions", tm.ProbeMachine.Available(probe),
			enabled("add"), choose, fsm.Action{Event: "pick", Reason: `data.spy.holds("pick")`}, enabled("arm"), enabled("doze"))
		calls.want(t, "left", "right", "pick")
	}
}

func TestAvailablePassesOverGuardsThatReadTheEvent(t *testing.T) {
	want(t, "pick", tm.ProbeMachine.Available(newProbe(nil))[2], enabled("pick"))
}

func TestAvailableLeavesOutAnIgnoredEvent(t *testing.T) {
	wantSlice(t, "actions", tm.DoorMachine.Available(must(tm.RestoreDoor(tm.DoorStateLocked, 0))), enabled("unlock"))
}

func TestAvailableLeavesOutAParentsRowThatAnIgnoreRowHides(t *testing.T) {
	held := newCall(0, tm.CallEventDial{}, tm.CallEventAnswer{}, tm.CallEventHold{})
	wantSlice(t, "actions", tm.CallMachine.Available(held), enabled("resume"), enabled("drop"), enabled("hang_up"), enabled("cut_off"))
}

func TestNothingAvailableIsAnEmptyList(t *testing.T) {
	for _, call := range []tm.Call{{}, newCall(0, tm.CallEventHangUp{})} {
		want(t, "JSON", string(must(json.Marshal(tm.CallMachine.Available(call)))), "[]")
	}
}
