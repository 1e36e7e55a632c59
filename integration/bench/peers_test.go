package bench

import (
	"context"

	cocoon "github.com/cocoonspace/fsm"
	looplab "github.com/looplab/fsm"
	"github.com/qmuntal/stateless"
)

// A ledger is the data and the version, which the peers leave to their callbacks.
type ledger struct {
	version uint64
	data    TurnstileData
}

func newLedger() ledger { return ledger{data: TurnstileData{Fare: fare}} }

func (l *ledger) moved()          { l.version++ }
func (l *ledger) paid(amount int) { l.data.Takings += amount; l.version++ }
func (l *ledger) passed()         { l.data.Passes++; l.version++ }

// A cocoonTurnstile passes the amount in a field, as events have no arguments.
type cocoonTurnstile struct {
	ledger
	fsm    *cocoon.FSM
	amount int
}

// The library tries rows in order, so those that are measured come first.
func newCocoonTurnstile() *cocoonTurnstile {
	t := &cocoonTurnstile{ledger: newLedger(), fsm: cocoon.New(cocoon.State(locked))}
	const locked, unlocked, jammed = cocoon.State(locked), cocoon.State(unlocked), cocoon.State(jammed)
	on := func(e handEvent) cocoon.Option { return cocoon.On(cocoon.Event(e)) }
	t.fsm.Transition(on(coin), cocoon.Src(locked), cocoon.Check(func() bool { return t.amount >= t.data.Fare }),
		cocoon.Dst(unlocked), cocoon.Call(func() { t.paid(t.amount) }))
	t.fsm.Transition(on(push), cocoon.Src(unlocked), cocoon.Dst(locked), cocoon.Call(t.passed))
	t.fsm.Transition(on(jam), cocoon.Src(locked, unlocked), cocoon.Dst(jammed), cocoon.Call(t.moved))
	t.fsm.Transition(on(repair), cocoon.Src(jammed), cocoon.Dst(locked), cocoon.Call(t.moved))
	return t
}

func (t *cocoonTurnstile) fire(e handEvent, amount int) error {
	t.amount = amount
	if !t.fsm.Event(cocoon.Event(e)) {
		return errIllegal
	}
	return nil
}

type cocoonFleet []*cocoonTurnstile

func newCocoonFleet(n int) fleet {
	f := make(cocoonFleet, n)
	for i := range f {
		f[i] = newCocoonTurnstile()
	}
	return f
}

func (f cocoonFleet) coin(amount int) (refusal error) {
	for i := range f {
		if err := f[i].fire(coin, amount); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f cocoonFleet) push() (refusal error) {
	for i := range f {
		if err := f[i].fire(push, 0); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f cocoonFleet) jam() error    { return f[0].fire(jam, 0) }
func (f cocoonFleet) repair() error { return f[0].fire(repair, 0) }
func (f cocoonFleet) read(i int) reading {
	return reading{stateNames[f[i].fsm.Current()], f[i].version, f[i].data}
}

type looplabTurnstile struct {
	ledger
	fsm *looplab.FSM
}

var looplabEvents = looplab.Events{
	{Name: "coin", Src: []string{"locked"}, Dst: "unlocked"},
	{Name: "push", Src: []string{"unlocked"}, Dst: "locked"},
	{Name: "jam", Src: []string{"locked", "unlocked"}, Dst: "jammed"},
	{Name: "repair", Src: []string{"jammed"}, Dst: "locked"},
}

// One callback does each move's work, and a "before" one runs under the lock.
func newLooplabTurnstile() *looplabTurnstile {
	t := &looplabTurnstile{ledger: newLedger()}
	t.fsm = looplab.NewFSM("locked", looplabEvents, looplab.Callbacks{
		"before_coin": func(_ context.Context, e *looplab.Event) {
			if amount := e.Args[0].(int); amount >= t.data.Fare {
				t.paid(amount)
			} else {
				e.Cancel(errFare)
			}
		},
		"before_push":   func(context.Context, *looplab.Event) { t.passed() },
		"before_jam":    func(context.Context, *looplab.Event) { t.moved() },
		"before_repair": func(context.Context, *looplab.Event) { t.moved() },
	})
	return t
}

type looplabFleet []*looplabTurnstile

func newLooplabFleet(n int) fleet {
	f := make(looplabFleet, n)
	for i := range f {
		f[i] = newLooplabTurnstile()
	}
	return f
}

func (f looplabFleet) coin(amount int) (refusal error) {
	for i := range f {
		if err := f[i].fsm.Event(context.Background(), "coin", amount); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f looplabFleet) push() (refusal error) {
	for i := range f {
		if err := f[i].fsm.Event(context.Background(), "push"); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f looplabFleet) jam() error    { return f[0].fsm.Event(context.Background(), "jam") }
func (f looplabFleet) repair() error { return f[0].fsm.Event(context.Background(), "repair") }
func (f looplabFleet) read(i int) reading {
	return reading{f[i].fsm.Current(), f[i].version, f[i].data}
}

type statelessTurnstile struct {
	ledger
	fsm *stateless.StateMachine
}

func newStatelessTurnstile(mode stateless.FiringMode) *statelessTurnstile {
	t := &statelessTurnstile{ledger: newLedger(), fsm: stateless.NewStateMachineWithMode(locked, mode)}
	moved := func(context.Context, ...any) error { t.moved(); return nil }
	t.fsm.Configure(locked).
		OnEntryFrom(push, func(context.Context, ...any) error { t.passed(); return nil }).
		OnEntryFrom(repair, moved).
		Permit(coin, unlocked, func(_ context.Context, args ...any) bool { return args[0].(int) >= t.data.Fare }).
		Permit(jam, jammed)
	t.fsm.Configure(unlocked).
		OnEntry(func(_ context.Context, args ...any) error { t.paid(args[0].(int)); return nil }).
		Permit(push, locked).
		Permit(jam, jammed)
	t.fsm.Configure(jammed).OnEntry(moved).Permit(repair, locked)
	return t
}

type statelessFleet []*statelessTurnstile

func newQueuedFleet(n int) fleet    { return newStatelessFleet(n, stateless.FiringQueued) }
func newImmediateFleet(n int) fleet { return newStatelessFleet(n, stateless.FiringImmediate) }

func newStatelessFleet(n int, mode stateless.FiringMode) fleet {
	f := make(statelessFleet, n)
	for i := range f {
		f[i] = newStatelessTurnstile(mode)
	}
	return f
}

func (f statelessFleet) coin(amount int) (refusal error) {
	for i := range f {
		if err := f[i].fsm.Fire(coin, amount); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f statelessFleet) push() (refusal error) {
	for i := range f {
		if err := f[i].fsm.Fire(push); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f statelessFleet) jam() error    { return f[0].fsm.Fire(jam) }
func (f statelessFleet) repair() error { return f[0].fsm.Fire(repair) }
func (f statelessFleet) read(i int) reading {
	return reading{stateNames[f[i].fsm.MustState().(handState)], f[i].version, f[i].data}
}
