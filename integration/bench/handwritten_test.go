package bench

import (
	"errors"
	"sync"
)

type (
	handState uint16
	handEvent uint16
)

const (
	locked handState = iota
	unlocked
	jammed
)

const (
	coin handEvent = iota
	push
	jam
	repair
)

// Variables, so that the switch has to run, as Fire's does. Those who know an
// event when they write the code call its method.
var handCoin, handPush = coin, push

var stateNames = [...]string{"locked", "unlocked", "jammed"}

var (
	errIllegal = errors.New("illegal move")
	errFare    = errors.New("less than the fare")
)

// A handTurnstile is the turnstile as one would write it for speed: the same
// data and version, and errors that do not say which state or event.
type handTurnstile struct {
	state   handState
	version uint64
	data    TurnstileData
}

func newHandTurnstile() handTurnstile { return handTurnstile{data: TurnstileData{Fare: fare}} }

func (t *handTurnstile) read() reading { return reading{stateNames[t.state], t.version, t.data} }

// fire is the classic form: one function for every event.
func (t *handTurnstile) fire(e handEvent, amount int) error {
	switch {
	case e == coin && t.state == locked:
		if amount < t.data.Fare {
			return errFare
		}
		t.data.Takings += amount
		t.state = unlocked
	case e == push && t.state == unlocked:
		t.data.Passes++
		t.state = locked
	case e == jam && t.state != jammed:
		t.state = jammed
	case e == repair && t.state == jammed:
		t.state = locked
	default:
		return errIllegal
	}
	t.version++
	return nil
}

// coin and push are the fastest form: a method for each event, which is inlined.
func (t *handTurnstile) coin(amount int) error {
	switch {
	case t.state != locked:
		return errIllegal
	case amount < t.data.Fare:
		return errFare
	}
	t.data.Takings += amount
	t.state = unlocked
	t.version++
	return nil
}

func (t *handTurnstile) push() error {
	if t.state != unlocked {
		return errIllegal
	}
	t.data.Passes++
	t.state = locked
	t.version++
	return nil
}

type mutexTurnstile struct {
	mu        sync.Mutex
	turnstile handTurnstile
}

func (t *mutexTurnstile) fire(e handEvent, amount int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.turnstile.fire(e, amount)
}

type handMethodFleet []handTurnstile

func newHandMethodFleet(n int) fleet {
	f := make(handMethodFleet, n)
	for i := range f {
		f[i] = newHandTurnstile()
	}
	return f
}

func (f handMethodFleet) coin(amount int) (refusal error) {
	for i := range f {
		if err := f[i].coin(amount); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f handMethodFleet) push() (refusal error) {
	for i := range f {
		if err := f[i].push(); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f handMethodFleet) jam() error         { return f[0].fire(jam, 0) }
func (f handMethodFleet) repair() error      { return f[0].fire(repair, 0) }
func (f handMethodFleet) read(i int) reading { return f[i].read() }

type handSwitchFleet []handTurnstile

func newHandSwitchFleet(n int) fleet { return handSwitchFleet(newHandMethodFleet(n).(handMethodFleet)) }

func (f handSwitchFleet) coin(amount int) (refusal error) {
	for i := range f {
		if err := f[i].fire(handCoin, amount); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f handSwitchFleet) push() (refusal error) {
	for i := range f {
		if err := f[i].fire(handPush, 0); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f handSwitchFleet) jam() error         { return f[0].fire(jam, 0) }
func (f handSwitchFleet) repair() error      { return f[0].fire(repair, 0) }
func (f handSwitchFleet) read(i int) reading { return f[i].read() }

type handMutexFleet []*mutexTurnstile

func newHandMutexFleet(n int) fleet {
	f := make(handMutexFleet, n)
	for i := range f {
		f[i] = &mutexTurnstile{turnstile: newHandTurnstile()}
	}
	return f
}

func (f handMutexFleet) coin(amount int) (refusal error) {
	for i := range f {
		if err := f[i].fire(handCoin, amount); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f handMutexFleet) push() (refusal error) {
	for i := range f {
		if err := f[i].fire(handPush, 0); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f handMutexFleet) jam() error         { return f[0].fire(jam, 0) }
func (f handMutexFleet) repair() error      { return f[0].fire(repair, 0) }
func (f handMutexFleet) read(i int) reading { return f[i].turnstile.read() }
