package tables

import (
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// storedNames holds the names that rows may have for the things in a spec, former names included.
type storedNames struct {
	// of is by state. The machine's own name is empty.
	of [][]string
	// states is by name. A former name has several if its state was split.
	states map[string][]uint16
	// clocks has the numbers that other processes may have left the spec's timeouts under.
	clocks []any
}

func newStoredNames(table *fsmimpl.Table) *storedNames {
	n := &storedNames{states: map[string][]uint16{}}
	for s, state := range table.States {
		n.of = append(n.of, slices.Concat([]string{state.Name}, state.Was))
		for _, name := range n.of[s] {
			n.states[name] = append(n.states[name], uint16(s))
			for i, timeout := range state.Timeouts {
				event, _ := table.Event(timeout.Event)
				eventNames := slices.Concat([]string{event.Name}, event.Was)
				if i == 0 {
					eventNames = append(eventNames, "") // as in [fsmimpl.Table.TimeoutOf]
				}
				for _, eventName := range eventNames {
					n.clocks = append(n.clocks, backend.Hash(name, eventName))
				}
			}
		}
	}
	return n
}

// ofAll returns every name that states may be stored under, once.
func (n *storedNames) ofAll(states []uint16) []string {
	var names []string
	for _, state := range states {
		names = append(names, n.of[state]...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// stateOf returns the state that a stored name stands for in m, which may be nil. known is
// false if the spec lacks the name, and active if m is not in that state.
func (t *Tables) stateOf(m fsmimpl.AnyMachine, name string) (state uint16, known, active bool) {
	candidates := t.names.states[name]
	if len(candidates) == 0 {
		return 0, false, false
	}
	if m == nil {
		return candidates[0], len(candidates) == 1, true
	}
	i := slices.IndexFunc(candidates, func(s uint16) bool { return t.Def.IsIn(m, s) })
	return candidates[max(i, 0)], true, i >= 0
}
