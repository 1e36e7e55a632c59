package sqlstore

import (
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// storedNames holds the names that rows may have for the things in a spec, former names
// included.
type storedNames[S fsm.State] struct {
	// of is by state. The machine's own name is empty.
	of [][]string
	// states is by name. A former name has several if its state was split.
	states map[string][]S
	// split lists those names.
	split []string
	// clocks is the JSON list of the numbers that the spec's timeouts may be set aside under.
	clocks string
}

func newStoredNames[S fsm.State, E fsm.Event](table *fsmimpl.Typed[S, E]) *storedNames[S] {
	n := &storedNames[S]{states: map[string][]S{}}
	var clocks []int64
	for s, state := range table.States {
		n.of = append(n.of, slices.Concat([]string{state.Name}, state.Was))
		for _, name := range n.of[s] {
			if n.states[name] = append(n.states[name], S(s)); len(n.states[name]) == 2 {
				n.split = append(n.split, name)
			}
			for _, clock := range table.Clocks(S(s)) {
				for _, clockName := range eventNames(table, clock.Name) {
					clocks = append(clocks, engine.Hash(name, clockName))
				}
			}
		}
	}
	n.clocks = jsonText(slices.Compact(slices.Sorted(slices.Values(clocks))))
	return n
}

// eventNames returns name, and its former names if it is an event's.
func eventNames[S fsm.State, E fsm.Event](table *fsmimpl.Typed[S, E], name string) []string {
	if event, ok := table.Event(name); ok {
		return slices.Concat([]string{name}, event.Was)
	}
	return []string{name}
}

// ofAll returns every name that states may be stored under, once.
func (n *storedNames[S]) ofAll(states []S) []string {
	var names []string
	for _, state := range states {
		names = append(names, n.of[state]...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
