// Package claims follows a machine's steps, and tells when they break one of its spec's
// claims. It imports only fsmimpl and the standard library.
package claims

import (
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A Claim is one with with_data.
type Claim struct {
	// Kind is the key never, only_through or never_together.
	Kind string
	// States names those of from and never, of to and only_through, or of the list.
	States []string
	// Text is the claim as a spec has it.
	Text string
}

// A Follower knows the claims of one definition.
type Follower struct {
	def    *fsmimpl.Definition
	claims []Claim
	states [][]uint16
}

// NewFollower returns the one for some of a definition's claims.
func NewFollower(def *fsmimpl.Definition, claims []Claim) *Follower {
	f := &Follower{def: def, claims: claims, states: make([][]uint16, len(claims))}
	for i, claim := range claims {
		for _, name := range claim.States {
			state := slices.IndexFunc(def.States, func(s fsmimpl.State) bool { return s.Name == name })
			f.states[i] = append(f.states[i], uint16(state))
		}
	}
	return f
}

// A Past is what the claims remember of a machine's steps. It is empty before the first.
type Past string

// Follow returns the past after a move, and the places of the claims that the move breaks.
// For a new machine, pass first a move that has only After, and then its automatic rows.
func (f *Follower) Follow(past Past, move *fsmimpl.Move) (after Past, broken []int) {
	if len(f.claims) == 0 {
		return past, nil
	}
	passed := make([]byte, len(f.claims))
	copy(passed, past)
	steps := move.Steps
	if len(steps) == 0 {
		steps = []fsmimpl.Move{*move}
	}
	for _, step := range steps {
		for i := range f.claims {
			passes, breaks := f.step(i, passed[i] != 0, &step)
			if passes {
				passed[i] = 1
			}
			if breaks {
				broken = append(broken, i)
			}
		}
	}
	return Past(passed), broken
}

// step returns whether a step comes to the state that a claim remembers, and whether it breaks the claim.
func (f *Follower) step(claim int, hasPassed bool, step *fsmimpl.Move) (passes, breaks bool) {
	states := f.states[claim]
	isActive := func(s uint16) bool { return f.def.IsIn(step.After, s) }
	switch f.claims[claim].Kind {
	case "never":
		from, target := states[0], states[1]
		isInside := from != target && f.def.In(target, from)
		return isActive(from), hasPassed && slices.Contains(step.Entered, target) || isInside && isActive(target)
	case "only_through":
		target, gate := states[0], states[1]
		return isActive(gate), isActive(target) && !isActive(gate) && !hasPassed
	default:
		return false, !slices.ContainsFunc(states, func(s uint16) bool { return !isActive(s) })
	}
}
