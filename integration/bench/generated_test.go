package bench

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm"
)

func newTurnstile() Turnstile { return must(NewTurnstile(TurnstileData{Fare: fare})) }

func readTurnstile(t Turnstile) reading { return reading{t.State().String(), t.Version(), t.Data()} }

type methodFleet []Turnstile

func newMethodFleet(n int) fleet {
	f := make(methodFleet, n)
	for i := range f {
		f[i] = newTurnstile()
	}
	return f
}

func (f methodFleet) coin(amount int) (refusal error) {
	for i := range f {
		if err := f[i].Coin(amount); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f methodFleet) push() (refusal error) {
	for i := range f {
		if err := f[i].Push(); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f methodFleet) jam() error         { return f[0].Jam() }
func (f methodFleet) repair() error      { return f[0].Repair() }
func (f methodFleet) read(i int) reading { return readTurnstile(f[i]) }

type fireFleet []Turnstile

func newFireFleet(n int) fleet { return fireFleet(newMethodFleet(n).(methodFleet)) }

func (f fireFleet) coin(amount int) (refusal error) {
	for i := range f {
		if err := f[i].Fire(TurnstileEventCoin{Amount: amount}); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f fireFleet) push() (refusal error) {
	for i := range f {
		if err := f[i].Fire(TurnstileEventPush{}); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f fireFleet) jam() error         { return f[0].Fire(TurnstileEventJam{}) }
func (f fireFleet) repair() error      { return f[0].Fire(TurnstileEventRepair{}) }
func (f fireFleet) read(i int) reading { return readTurnstile(f[i]) }

type nestedFleet []Nested

func newNestedFleet(n int) fleet {
	f := make(nestedFleet, n)
	for i := range f {
		f[i] = must(NewNested(NestedData{Fare: fare}))
	}
	return f
}

func (f nestedFleet) coin(amount int) (refusal error) {
	for i := range f {
		if err := f[i].Coin(amount); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f nestedFleet) push() (refusal error) {
	for i := range f {
		if err := f[i].Push(); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f nestedFleet) jam() error    { return f[0].Jam() }
func (f nestedFleet) repair() error { return f[0].Repair() }
func (f nestedFleet) read(i int) reading {
	return reading{f[i].State().String(), f[i].Version(), TurnstileData(f[i].Data())}
}

// An instance without timeouts holds nothing that needs closing.
type instanceFleet []*fsm.Instance[Turnstile, TurnstileState, TurnstileEvent]

func newInstanceFleet(n int) fleet {
	f := make(instanceFleet, n)
	for i := range f {
		f[i] = fsm.NewInstance(TurnstileMachine, newTurnstile())
	}
	return f
}

func (f instanceFleet) coin(amount int) (refusal error) {
	for i := range f {
		if err := f[i].Fire(context.Background(), TurnstileEventCoin{Amount: amount}); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f instanceFleet) push() (refusal error) {
	for i := range f {
		if err := f[i].Fire(context.Background(), TurnstileEventPush{}); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f instanceFleet) jam() error         { return f[0].Fire(context.Background(), TurnstileEventJam{}) }
func (f instanceFleet) repair() error      { return f[0].Fire(context.Background(), TurnstileEventRepair{}) }
func (f instanceFleet) read(i int) reading { return readTurnstile(f[i].Current()) }
