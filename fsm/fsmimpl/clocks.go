package fsmimpl

import "time"

// A Timeout describes one of a state's timeouts.
type Timeout struct {
	Event   string
	ResetOn []string
	// At means that it is due at an instant, and not after a duration.
	At bool
	// When is that instant or duration as the spec has it, for pictures.
	When string
}

// Timed is the part of a [Code] for the timeouts that After cannot evaluate: those
// with an instant, and those that are not the first of their state.
type Timed[M any, S ~uint16] interface {
	// Timeout evaluates the duration or the instant of the timeout with that event.
	Timeout(m M, owner S, event string) (after time.Duration, at time.Time)
}

// A Clock is one timeout of one state, or of the machine itself.
type Clock[S ~uint16, E any] struct {
	State S
	// Name is empty for the state's first timeout, and otherwise names the event.
	Name    string
	Event   E
	ResetOn []string
	// At is as in [Timeout].
	At bool
}

// Clocks returns the timeouts that s declares. State zero is the machine itself.
func (t *Table[S, E]) Clocks(s S) []Clock[S, E] {
	t.once.Do(t.index)
	return t.clocks[s]
}

func (t *Table[S, E]) indexClocks() {
	t.clocks = make([][]Clock[S, E], len(t.States))
	for s, state := range t.States {
		if state.Timeout != "" {
			state.Timeouts = []Timeout{{Event: state.Timeout, ResetOn: state.ResetOn}}
		}
		for i, timeout := range state.Timeouts {
			clock := Clock[S, E]{State: S(s), Event: t.events[timeout.Event].Zero, ResetOn: timeout.ResetOn, At: timeout.At}
			if i > 0 {
				clock.Name = timeout.Event
			}
			t.clocks[s] = append(t.clocks[s], clock)
		}
	}
}
