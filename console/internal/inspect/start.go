package inspect

import (
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// startingFields returns the declared fields that a new machine may have.
func (in *Inspector) startingFields() []field {
	states := in.def.States
	// A parent starts in the states down to its initial one, or in any if it is parallel or a history decides.
	entered, leadsTo := make([]bool, len(states)), make([]uint16, len(states))
	entered[0], leadsTo[0] = true, states[0].Initial
	declared := slices.Clone(states[0].Fields)
	for _, s := range in.def.AllStates() {
		parent := states[s].Parent
		switch target := leadsTo[parent]; {
		case !entered[parent]:
		case target != s && in.def.In(target, s):
			entered[s], leadsTo[s] = true, target
		case target == s || target == 0 || states[parent].Parallel:
			entered[s], leadsTo[s] = true, states[s].Initial
		}
		if entered[s] {
			declared = append(declared, states[s].Fields...)
		}
	}
	return slices.DeleteFunc(slices.Clone(in.fields), func(f field) bool { return in.isMaintained(f) || !slices.Contains(declared, f.Name) })
}

// isMaintained reports whether f is the field of a region, of a history or of the held events.
func (in *Inspector) isMaintained(f field) bool {
	return in.holdsState(f) ||
		f.Name == heldField && in.def.Defers() ||
		slices.ContainsFunc(in.def.Histories, func(h fsmimpl.History) bool { return h.Name == f.Name })
}
