package fsm_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func ExampleInstance() {
	ctx := context.Background()
	inst := fsm.NewInstance(tm.DoorMachine, tm.NewDoor())
	defer inst.Close()

	inst.OnEnter(tm.DoorStateOpen, func(_ context.Context, m tm.DoorMove) {
		fmt.Println("opened at version", m.After.Version())
	})
	if err := inst.Fire(ctx, tm.DoorEventOpen{}); err != nil {
		log.Print(err)
	}
	fmt.Println(inst.Current().State())
	// Output:
	// opened at version 1
	// open
}

func ExampleInstance_FireIf() {
	ctx := context.Background()
	inst := fsm.NewInstance(tm.DoorMachine, tm.NewDoor())
	defer inst.Close()
	turnBolt := func(context.Context) error { return errors.New("the bolt is jammed") }

	seen := inst.Current().Version()
	err := inst.FireIf(ctx, tm.DoorEventLock{}, func(m tm.DoorMove) error {
		if m.Before.Version() != seen {
			return errors.New("somebody else moved the door")
		}
		return turnBolt(ctx)
	})
	fmt.Println(err)
	fmt.Println(inst.Current().State())
	// Output:
	// the bolt is jammed
	// closed
}

func ExampleInstance_Wait() {
	ctx := context.Background()
	call, err := tm.RestoreCall(tm.CallStateOnHold, 0, tm.CallData{HoldLimit: time.Millisecond})
	if err != nil {
		log.Fatal(err)
	}
	inst := fsm.NewInstance(tm.CallMachine, call)
	defer inst.Close()

	call, err = inst.Wait(ctx, func(c tm.Call) bool { return c.In(tm.CallStateLive) })
	fmt.Println(call.State(), err)
	// Output: talking <nil>
}

func ExampleInstance_CloseNow() {
	ctx := context.Background()
	inst := fsm.NewInstance(tm.DoorMachine, tm.NewDoor())

	inst.OnEnter(tm.DoorStateLocked, func(context.Context, tm.DoorMove) {
		var cleanup sync.WaitGroup
		cleanup.Go(inst.CloseNow) // Close would wait for this very hook
		cleanup.Wait()
	})
	fmt.Println(inst.Fire(ctx, tm.DoorEventLock{}))
	fmt.Println(inst.Fire(ctx, tm.DoorEventUnlock{}))
	// Output:
	// <nil>
	// fsm: the instance is closed
}

func ExampleRestoreInstance() {
	saved := []byte(`{
		"machine": {"state": "ringing", "version": 1, "data": {}},
		"deadlines": [{"state": "ringing", "at": "1999-12-31T23:59:59Z"}]
	}`)
	missed := make(chan tm.CallEvent, 1)

	var snapshot fsm.Snapshot[tm.Call, tm.CallState]
	if err := json.Unmarshal(saved, &snapshot); err != nil {
		log.Fatal(err)
	}
	inst, err := fsm.RestoreInstance(tm.CallMachine, snapshot, fsm.Paused())
	if err != nil {
		log.Fatal(err)
	}
	inst.OnExit(tm.CallStateRinging, func(_ context.Context, m tm.CallMove) { missed <- m.Event })
	inst.Start()
	fmt.Println((<-missed).EventName())

	if err := inst.Close(); err != nil {
		log.Print(err)
	}
	saved, err = json.Marshal(inst.Snapshot())
	fmt.Println(string(saved), err)
	// Output:
	// miss
	// {"machine":{"state":"idle","version":2,"data":{"hold_limit":0,"reminders":0}},"deadlines":[]} <nil>
}

func ExampleLogMoves() {
	withoutTime := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: withoutTime}))
	inst := fsm.NewInstance(tm.DoorMachine, tm.NewDoor())
	defer inst.Close()

	inst.OnMove(fsm.LogMoves(tm.DoorMachine, logger))
	if err := inst.Fire(context.Background(), tm.DoorEventOpen{}); err != nil {
		log.Print(err)
	}
	// Output: level=INFO msg=move machine=door event=open from=closed to=open version=1
}

func ExampleOnError() {
	inst := fsm.NewInstance(tm.DoorMachine, tm.NewDoor(), fsm.OnError(func(_ context.Context, err error) {
		fmt.Println(err)
	}))
	defer inst.Close()

	inst.OnEnter(tm.DoorStateOpen, func(context.Context, tm.DoorMove) { panic("no lamp") })
	fmt.Println(inst.Fire(context.Background(), tm.DoorEventOpen{}), inst.Current().State())
	// Output:
	// door: OnEnter hook of open, after open: panic: no lamp
	// <nil> open
}

func ExampleInstance_Override() {
	ctx := context.Background()
	inst := fsm.NewInstance(tm.DoorMachine, tm.NewDoor())
	defer inst.Close()

	locked := tm.NewDoor()
	if err := locked.Lock(); err != nil {
		log.Print(err)
	}
	err := inst.Override(ctx, locked)
	fmt.Println(inst.Current().State(), inst.Current().Version(), err)
	// Output: locked 1 <nil>
}

func ExampleBaseContext() {
	type tenantKey struct{}
	ctx := context.WithValue(context.Background(), tenantKey{}, "acme")
	call, err := tm.RestoreCall(tm.CallStateOnHold, 0, tm.CallData{HoldLimit: time.Millisecond})
	if err != nil {
		log.Fatal(err)
	}
	inst := fsm.NewInstance(tm.CallMachine, call, fsm.BaseContext(ctx), fsm.Paused())
	defer inst.Close()

	// A timeout ends the hold, so the hook has no caller's context.
	tenants := make(chan any, 1)
	inst.OnExit(tm.CallStateOnHold, func(ctx context.Context, _ tm.CallMove) { tenants <- ctx.Value(tenantKey{}) })
	inst.Start()
	fmt.Println(<-tenants)
	// Output: acme
}
