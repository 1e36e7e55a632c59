package randomspec

import (
	"cmp"
	"slices"
)

// lineage returns s and its ancestors, innermost first, ending with the root.
func (s *state) lineage() (states []*state) {
	for ; s != nil; s = s.parent {
		states = append(states, s)
	}
	return states
}

// descendants returns the states below s in the order of the spec, without histories.
func (s *state) descendants() (states []*state) {
	for _, child := range s.children {
		states = append(append(states, child), child.descendants()...)
	}
	return states
}

func (s *state) leaves() []*state { return filter(append(s.descendants(), s), (*state).isLeaf) }

func (s *state) isLeaf() bool { return len(s.children) == 0 }

// isCompound reports whether one of the children of s is active at a time.
func (s *state) isCompound() bool { return !s.isLeaf() && !s.parallel }

func (s *state) isHistory() bool { return s.history != "" }

func (s *state) isRegion() bool { return s.parent != nil && s.parent.parallel && !s.isHistory() }

// finishes reports whether s ends the whole machine.
func (s *state) finishes() bool { return s.final && s.parent.parent == nil }

// inside reports whether s is below ancestor.
func (s *state) inside(ancestor *state) bool {
	for s = s.parent; s != nil; s = s.parent {
		if s == ancestor {
			return true
		}
	}
	return false
}

// holds reports whether other is s or below it.
func (s *state) holds(other *state) bool { return other == s || other.inside(s) }

// around returns the innermost state that has all the states below it.
func around(states ...*state) *state {
	s := states[0].parent
	for !every(states, func(other *state) bool { return other.inside(s) }) {
		s = s.parent
	}
	return s
}

// beside reports whether s and other are in different regions of one state.
func (s *state) beside(other *state) bool {
	return !s.holds(other) && !other.holds(s) && around(s, other).parallel
}

// standIn returns the state that stands for a leaf when it is seen from top: the
// outermost parallel state between the two, or else the leaf.
func standIn(leaf, top *state) *state {
	found := leaf
	for s := leaf; s != top; s = s.parent {
		if s.parallel {
			found = s
		}
	}
	return found
}

// hasChoice reports whether s is a region that the machine's data has a field for.
func (s *state) hasChoice() bool {
	return s.isRegion() && s.isCompound()
}

// isDone is SCXML's isInFinalState.
func (s *state) isDone(active []*state) bool {
	if s.parallel {
		return every(s.children, func(region *state) bool { return region.isDone(active) })
	}
	return slices.ContainsFunc(s.children, func(child *state) bool { return child.final && slices.Contains(active, child) })
}

func (s *state) firstLeaf() *state {
	for s.initial != nil {
		s = s.initial
	}
	return s
}

func inFileOrder(states []*state) []*state {
	return slices.Compact(slices.SortedFunc(slices.Values(states), func(a, b *state) int { return cmp.Compare(a.order, b.order) }))
}

// states returns all that can be active, without the root.
func (m *Machine) states() []*state { return m.root.descendants() }

func (m *Machine) histories() (found []*state) {
	for _, s := range m.states() {
		found = append(found, s.histories...)
	}
	return found
}
