package model

import "slices"

// IsRegion reports whether s is one of the children of a parallel state.
func (s *State) IsRegion() bool { return !s.IsRoot() && s.Parent.Parallel && !s.IsHistory() }

// Region returns the innermost region that is or contains s, or else the root.
func (s *State) Region() *State {
	for !s.IsRoot() && !s.IsRegion() {
		s = s.Parent
	}
	return s
}

// Anchor returns the outermost state that is active exactly when s is: s itself,
// or for a region the parallel state that it comes and goes with.
func (s *State) Anchor() *State {
	for s.IsRegion() {
		s = s.Parent
	}
	return s
}

// ValueIn returns what a region's field holds while the leaf s is active: the
// outermost parallel state between the two, or else s. For the root, that is the
// machine's state.
func (s *State) ValueIn(region *State) *State {
	value := s
	for at := s; at != region; at = at.Parent {
		if at.Parallel {
			value = at
		}
	}
	return value
}

// Implied returns the states that are active whenever s is, outermost first: its
// lineage, and the regions of the parallel states in that.
func (s *State) Implied() []*State {
	anchor := s.Anchor()
	var states []*State
	if !anchor.IsRoot() {
		states = anchor.Parent.Implied()
	}
	first := len(states)
	states = append(states, anchor)
	for i := first; i < len(states); i++ {
		if states[i].Parallel {
			states = append(states, states[i].Children...)
		}
	}
	return states
}

// Implies reports whether other is active whenever s is.
func (s *State) Implies(other *State) bool { return s.In(other.Anchor()) }

// Apart reports whether two states are in different regions of one parallel state.
func Apart(a, b *State) bool {
	outer := a
	for !b.In(outer) {
		outer = outer.Parent
	}
	return outer.Parallel && outer != a && outer != b
}

// Together reports whether the tree of states lets two be active at once.
func Together(a, b *State) bool { return a.In(b) || b.In(a) || Apart(a, b) }

// Covered reports whether, whenever s is active, so is a leaf in s that passes the test.
func (s *State) Covered(test func(leaf *State) bool) bool {
	switch {
	case s.IsLeaf():
		return test(s)
	case s.Parallel:
		return slices.ContainsFunc(s.Children, func(region *State) bool { return region.Covered(test) })
	default:
		return !slices.ContainsFunc(s.Children, func(child *State) bool { return !child.Covered(test) })
	}
}

// Accompanied is Covered, but the leaf may also be in a region beside s.
func (s *State) Accompanied(test func(leaf *State) bool) bool {
	for at := range s.Lineage() {
		if (at == s || at.Parallel) && at.Covered(test) {
			return true
		}
	}
	return false
}
