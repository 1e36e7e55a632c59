package fsm_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

// A lockedDoor is door.yaml as one would write it by hand.
type lockedDoor struct {
	mu      sync.Mutex
	state   tm.DoorState
	version uint64
	hook    func(from, to tm.DoorState)
}

type doorEvent uint8

const (
	doorOpen doorEvent = iota
	doorClose
	doorLock
	doorUnlock
	doorKnock
)

var errIllegal = errors.New("illegal move")

func (d *lockedDoor) fire(e doorEvent) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	from := d.state
	switch {
	case from == tm.DoorStateClosed && e == doorOpen:
		d.state = tm.DoorStateOpen
	case from == tm.DoorStateClosed && e == doorLock:
		d.state = tm.DoorStateLocked
	case from == tm.DoorStateClosed && e == doorKnock, from == tm.DoorStateOpen && e == doorClose, from == tm.DoorStateLocked && e == doorUnlock:
		d.state = tm.DoorStateClosed
	case from == tm.DoorStateLocked && e == doorLock:
		return nil
	default:
		return errIllegal
	}
	d.version++
	if d.hook != nil {
		d.hook(from, d.state)
	}
	return nil
}

// BenchmarkInstance measures one accepted move. Compare each "instance" with
// the "switch" beside it.
func BenchmarkInstance(b *testing.B) {
	for _, hooked := range []bool{false, true} {
		name := map[bool]string{false: "bare", true: "hook"}[hooked]
		b.Run(name+"/switch", func(b *testing.B) { benchmarkSwitch(b, newLockedDoor(hooked)) })
		b.Run(name+"/instance", func(b *testing.B) { benchmarkDoor(b, newBenchmarkDoor(hooked)) })
		b.Run("contended_"+name+"/switch", func(b *testing.B) {
			door := newLockedDoor(hooked)
			contend(b, func() error { return door.fire(doorKnock) })
		})
		b.Run("contended_"+name+"/instance", func(b *testing.B) {
			inst := newBenchmarkDoor(hooked)
			contend(b, func() error { return inst.Fire(context.Background(), tm.DoorEventKnock{}) })
		})
	}
}

// BenchmarkInstanceTimeout measures a move that restarts one of two clocks.
func BenchmarkInstanceTimeout(b *testing.B) {
	inst := fsm.NewInstance(tm.CallMachine, newCall(0, tm.CallEventDial{}, tm.CallEventAnswer{}))
	defer inst.Close()
	ctx := b.Context()
	b.ReportAllocs()
	for b.Loop() {
		if err := inst.Fire(ctx, tm.CallEventPacket{}); err != nil {
			b.Fatal(err)
		}
	}
}

func newLockedDoor(hooked bool) *lockedDoor {
	door := &lockedDoor{state: tm.DoorStateClosed}
	if hooked {
		door.hook = func(_, _ tm.DoorState) {}
	}
	return door
}

func newBenchmarkDoor(hooked bool) *doorInstance {
	inst := fsm.NewInstance(tm.DoorMachine, tm.NewDoor())
	if hooked {
		inst.OnMove(func(context.Context, tm.DoorMove) {})
	}
	return inst
}

func benchmarkSwitch(b *testing.B, door *lockedDoor) {
	events := [4]doorEvent{doorOpen, doorClose, doorLock, doorUnlock}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if err := door.fire(events[i&3]); err != nil {
			b.Fatal(err)
		}
	}
}

func benchmarkDoor(b *testing.B, inst *doorInstance) {
	events := [4]tm.DoorEvent{tm.DoorEventOpen{}, tm.DoorEventClose{}, tm.DoorEventLock{}, tm.DoorEventUnlock{}}
	ctx := context.Background()
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if err := inst.Fire(ctx, events[i&3]); err != nil {
			b.Fatal(err)
		}
	}
}

// contend calls move from four goroutines for each processor.
func contend(b *testing.B, move func() error) {
	b.ReportAllocs()
	b.SetParallelism(4)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if err := move(); err != nil {
				b.Error(err)
			}
		}
	})
}
