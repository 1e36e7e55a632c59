package fsm_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func ExampleDefinition_Apply() {
	door := tm.NewDoor()
	move, err := tm.DoorMachine.Apply(door, tm.DoorEventOpen{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("left", move.Exited, "entered", move.Entered)
	fmt.Println("the door itself is still", door.State())
	// Output:
	// left [closed] entered [open]
	// the door itself is still closed
}

func ExampleDefinition_Replay() {
	door, err := tm.DoorMachine.Replay(tm.NewDoor(), tm.DoorEventOpen{}, tm.DoorEventClose{}, tm.DoorEventLock{})
	fmt.Println(door.State(), door.Version(), err)
	// Output: locked 3 <nil>
}

func ExampleDefinition_Available() {
	for _, action := range tm.DoorMachine.Available(tm.NewDoor()) {
		fmt.Println(action.Event, action.Enabled)
	}
	// Output:
	// open true
	// lock true
	// knock true
}

func ExampleDefinition_Rows() {
	for _, row := range tm.DoorMachine.Rows() {
		if !row.Ignore {
			fmt.Printf("%s --%s--> %s\n", row.From, row.Event, row.To)
		}
	}
	// Output:
	// closed --open--> open
	// closed --lock--> locked
	// closed --knock--> closed
	// open --close--> closed
	// locked --unlock--> closed
}

func ExampleDefinition_ParseEvent() {
	event, err := tm.RecordMachine.ParseEvent("resize", json.RawMessage(`{"size": 3}`))
	fmt.Printf("%+v %v\n", event, err)

	_, err = tm.RecordMachine.ParseEvent("resize", json.RawMessage(`{"length": 3}`))
	fmt.Println(err)
	// Output:
	// {Size:3} <nil>
	// record: event resize: unknown argument "length"
}

func ExampleDefinition_MarshalEvent() {
	name, args, err := tm.RecordMachine.MarshalEvent(tm.RecordEventResize{Size: 3})
	fmt.Println(name, string(args), err)
	// Output: resize {"size":3} <nil>
}

func ExampleDefinition_Timeouts() {
	ringing, err := tm.RestoreCall(tm.CallStateRinging, 1, tm.CallData{})
	if err != nil {
		log.Fatal(err)
	}
	move, err := tm.CallMachine.Apply(ringing, tm.CallEventAnswer{})
	if err != nil {
		log.Fatal(err)
	}
	started, stopped := tm.CallMachine.Timeouts(move)
	for _, owner := range stopped {
		fmt.Println("stop the clock of", owner)
	}
	for _, timeout := range started {
		fmt.Println("start the clock of", timeout.State, "to fire", timeout.Event.EventName(), "in", timeout.After)
	}
	// Output:
	// stop the clock of ringing
	// start the clock of connected to fire drop in 1m0s
}

// A callRow is a row of your own table.
type callRow struct {
	Call      tm.Call
	Deadlines []fsm.Deadline[tm.CallState] // the first one's At is the due_at column
}

func (r *callRow) apply(event tm.CallEvent, now time.Time) error {
	move, err := tm.CallMachine.Apply(r.Call, event)
	if err != nil {
		return err
	}
	r.Call, r.Deadlines = move.After, tm.CallMachine.Reschedule(r.Deadlines, move, now)
	return nil
}

// catchUp fires the timeouts that are due.
func (r *callRow) catchUp(now time.Time) error {
	for {
		event, rest, due := tm.CallMachine.Due(r.Call, r.Deadlines, now)
		r.Deadlines = rest
		if !due {
			return nil
		}
		if err := r.apply(event, now); err != nil {
			return err
		}
	}
}

// Deadlines, Reschedule and Due run the timeouts of a machine that you keep in
// a table of your own.
func ExampleDefinition_Due() {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	call, err := tm.NewCall(tm.CallData{})
	if err != nil {
		log.Fatal(err)
	}
	row := callRow{Call: call, Deadlines: tm.CallMachine.Deadlines(call, now)}
	if err := row.apply(tm.CallEventDial{}, now); err != nil {
		log.Fatal(err)
	}
	fmt.Println(row.Call.State(), "until", row.Deadlines[0].At.Format(time.TimeOnly))

	if err := row.catchUp(now.Add(time.Minute)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(row.Call.State(), "until", row.Deadlines[0].At.Format(time.TimeOnly))
	// Output:
	// ringing until 12:00:10
	// idle until 13:00:00
}

func ExampleRejection() {
	door := tm.NewDoor()
	err := door.Unlock()
	fmt.Println(err)
	if rejection, ok := errors.AsType[*fsm.Rejection](err); ok {
		fmt.Println(errors.Is(err, fsm.ErrIllegal), rejection.State(), rejection.Allowed())
	}
	// Output:
	// door: cannot unlock in state closed (allowed: open, lock, knock)
	// true closed [open lock knock]
}

func ExampleBackoff() {
	for _, attempt := range []int{1, 2, 3, 4, 1000} {
		fmt.Println(attempt, fsm.Backoff(time.Second, 5*time.Second, attempt))
	}
	// Output:
	// 1 1s
	// 2 2s
	// 3 4s
	// 4 5s
	// 1000 5s
}

// The fourth attempt of three machines, each with a seed of its own.
func ExampleBackoffWithJitter() {
	for seed := range uint64(3) {
		fmt.Println(fsm.BackoffWithJitter(time.Second, time.Minute, 4, seed).Round(100 * time.Millisecond))
	}
	// Output:
	// 7.7s
	// 6.4s
	// 5.3s
}
