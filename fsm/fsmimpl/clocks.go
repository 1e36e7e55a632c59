package fsmimpl

// A Clock is one timeout of one state, or of the machine itself.
type Clock[S ~uint16, E any] struct {
	State S
	// Name is empty for the state's first timeout, and otherwise names the event.
	Name    string
	Event   E
	ResetOn []string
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
			t.clocks[s] = []Clock[S, E]{{State: S(s), Event: t.events[state.Timeout].Zero, ResetOn: state.ResetOn}}
		}
	}
}
