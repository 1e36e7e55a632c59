package symbolic

import (
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
)

// mostHunches is about as many as a solver can sift in a few seconds.
const mostHunches = 4000

// Hunches returns simple conditions on some variables that perhaps no machine ever meets, such as
// that a state is active, or that it is while a flag is off. None holds before a machine is created.
func (s *System) Hunches(variables []*smt.Term) []*smt.Term {
	var places []*smt.Term
	for _, state := range s.m.States {
		if isValue(state) && !state.IsRoot() {
			places = append(places, s.isActive(s.current, state))
		}
	}
	holders, details := smt.Variables(places...), []*smt.Term{s.True}
	for _, v := range variables {
		switch {
		case v.IsBool():
			details = append(details, v, s.Not(v))
		case !slices.Contains(holders, v):
			details = append(details, s.Less(v, s.Int(0)), s.Equal(v, s.Int(0)))
			for n := range 4 {
				details = append(details, s.Less(s.Int(n), v))
			}
		}
	}
	if s.hasRegions {
		details = append(details, places...)
	}
	var hunches []*smt.Term
	for _, detail := range details {
		if len(hunches) >= mostHunches {
			break
		}
		for _, place := range places {
			hunches = append(hunches, s.And(place, detail))
		}
	}
	return slices.DeleteFunc(hunches, (*smt.Term).IsFalse)
}
