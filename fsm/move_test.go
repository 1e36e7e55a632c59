package fsm_test

import (
	"testing"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func TestApplyDescribesTheMove(t *testing.T) {
	type states = []tm.CallState
	dial, answer := tm.CallEventDial{}, tm.CallEventAnswer{}
	tests := []struct {
		name            string
		before          tm.Call
		event           tm.CallEvent
		exited, entered states
		row             int
		ignored         bool
	}{
		{"into a parent", newCall(0, dial), answer,
			states{tm.CallStateRinging}, states{tm.CallStateConnected, tm.CallStateLive, tm.CallStateTalking}, 3, false},
		{"between siblings", newCall(0, dial, answer), tm.CallEventMute{},
			states{tm.CallStateTalking}, states{tm.CallStateMuted}, 4, false},
		{"by a parent's row", newCall(0, dial, answer), tm.CallEventHold{},
			states{tm.CallStateTalking, tm.CallStateLive}, states{tm.CallStateOnHold}, 6, false},
		{"by any", newCall(0, dial, answer), tm.CallEventHangUp{},
			states{tm.CallStateTalking, tm.CallStateLive, tm.CallStateConnected}, states{tm.CallStateEnded}, 11, false},
		{"only set", newCall(0, dial, answer), tm.CallEventPacket{}, nil, nil, 9, false},
		{"ignored", newCall(0, dial, answer, tm.CallEventHold{}), tm.CallEventPacket{}, nil, nil, 8, true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			after := test.before
			wantErr(t, after.Fire(test.event), nil)
			move := must(tm.CallMachine.Apply(test.before, test.event))
			want(t, "Event", move.Event, test.event)
			want(t, "Before", move.Before, test.before)
			want(t, "After", move.After, after)
			want(t, "Row", move.Row, test.row)
			want(t, "Ignored", move.Ignored, test.ignored)
			wantSlice(t, "Exited", move.Exited, test.exited...)
			wantSlice(t, "Entered", move.Entered, test.entered...)
		})
	}
}

func TestApplyTakesTheFirstRowWhoseGuardHolds(t *testing.T) {
	both := must(tm.ProbeMachine.Apply(newProbe(nil), tm.ProbeEventChoose{}))
	want(t, "row", both.Row, 2)
	wantSlice(t, "Entered", both.Entered, tm.ProbeStateLeft)
	second := must(tm.ProbeMachine.Apply(newProbe(func(e string) bool { return e == "right" }), tm.ProbeEventChoose{}))
	want(t, "row", second.Row, 3)
	wantSlice(t, "Entered", second.Entered, tm.ProbeStateRight)
}

func TestApplyCopiesAnEventGivenByPointer(t *testing.T) {
	event := &tm.ProbeEventPick{N: 1}
	move := must(tm.ProbeMachine.Apply(newProbe(nil), event))
	event.N = 2
	want[tm.ProbeEvent](t, "Event", move.Event, tm.ProbeEventPick{N: 1})
}

// impostor gets past the seal on the event interface.
type impostor struct{ tm.DoorEventOpen }

// notEvents are values of the event type that are not the spec's events.
var notEvents = []tm.DoorEvent{nil, (*tm.DoorEventOpen)(nil), impostor{}, &impostor{}}

func TestApplyRefuses(t *testing.T) {
	for _, e := range notEvents {
		_, err := tm.DoorMachine.Apply(tm.NewDoor(), e)
		wantErr(t, err, fsm.ErrInvalid)
	}
	_, err := tm.DoorMachine.Apply(tm.Door{}, tm.DoorEventOpen{})
	wantErr(t, err, fsm.ErrInvalid)
	_, err = tm.DoorMachine.Apply(tm.NewDoor(), tm.DoorEventClose{})
	wantErr(t, err, fsm.ErrIllegal)
}

func TestReplayStopsAtARefusal(t *testing.T) {
	door, err := tm.DoorMachine.Replay(tm.NewDoor(), tm.DoorEventLock{}, tm.DoorEventOpen{}, tm.DoorEventUnlock{})
	wantErr(t, err, fsm.ErrIllegal)
	wantMessage(t, err, "replaying event 2 of 3: door: cannot open in state locked")
	want(t, "state", door.State(), tm.DoorStateLocked)
}
