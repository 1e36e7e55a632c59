package randomspec

import "slices"

// A transition is a row, as a row of one of the states in its "from".
type transition struct {
	*row
	source *state
}

// candidates returns what a leaf tries for an event, or for nil its automatic rows:
// innermost state first, "any" last, otherwise in file order, and nothing after a
// row that cannot fail.
func (m *Machine) candidates(leaf *state, e *event) (found []transition) {
	for _, s := range leaf.lineage() {
		for _, r := range m.rows {
			seen := slices.ContainsFunc(found, func(t transition) bool { return t.row == r && !r.done })
			switch {
			case seen || !slices.Contains(r.triggers(), e):
				continue
			case slices.Contains(r.from, s):
				found = append(found, transition{r, s})
			case r.from == nil && s == m.root && !leaf.finishes():
				found = append(found, transition{r, standIn(leaf, m.root)})
			default:
				continue
			}
			if len(r.guards) == 0 && !r.done {
				return found
			}
		}
	}
	return found
}

// domain is SCXML's getTransitionDomain, except that a history counts as a child of
// its parent and not as the states that it stands for. It is nil without a "to".
func (t transition) domain() *state {
	if t.to == nil {
		return nil
	}
	if t.local {
		return t.source
	}
	s := around(append([]*state{t.source}, t.to...)...)
	for s.parallel {
		s = s.parent
	}
	return s
}

// exits returns those of the active states that t leaves.
func (t transition) exits(active []*state) []*state {
	domain := t.domain()
	return filter(active, func(s *state) bool { return s.inside(domain) })
}

// removeConflicts is SCXML's removeConflictingTransitions.
func removeConflicts(picked []transition, active []*state) (kept []transition) {
	for _, t := range picked {
		rivals := filter(kept, func(other transition) bool { return overlap(t.exits(active), other.exits(active)) })
		if every(rivals, func(rival transition) bool { return t.source.inside(rival.source) }) {
			kept = append(filter(kept, func(other transition) bool { return !slices.Contains(rivals, other) }), t)
		}
	}
	return kept
}

// An entry is SCXML's computeEntrySet: the states that transitions enter.
type entry struct {
	// recall returns the states in a history's record, parents included.
	recall func(history *state) []*state
	states []*state
	// recalled gives the history from whose record a state came.
	recalled map[*state]*state
	// defaulted lists the histories that had no record.
	defaulted []*state
}

func newEntry(recall func(history *state) []*state) *entry {
	return &entry{recall: recall, recalled: map[*state]*state{}}
}

func (e *entry) addTargets(targets []*state, domain *state) {
	for _, s := range targets {
		e.addDescendants(s)
	}
	for _, s := range targets {
		e.addAncestors(s, domain)
	}
	e.states = inFileOrder(e.states)
}

func (e *entry) addDescendants(s *state) {
	if !s.isHistory() {
		e.states = append(e.states, s)
		e.addDefault(s)
		return
	}
	recorded := e.recall(s)
	for _, r := range recorded {
		e.recalled[r] = s
	}
	switch {
	case len(recorded) > 0:
		e.addTargets(filter(recorded, func(r *state) bool { return s.history == shallow || r.isLeaf() }), s.parent)
		return
	case s.initial != nil:
		e.addTargets([]*state{s.initial}, s.parent)
	default:
		e.addDefault(s.parent)
	}
	e.defaulted = append(e.defaulted, s)
}

// addDefault enters the initial state of s, or the regions that nothing has entered yet.
func (e *entry) addDefault(s *state) {
	if s.isCompound() {
		e.addTargets([]*state{s.initial}, s)
		return
	}
	for _, region := range s.children {
		if !slices.ContainsFunc(e.states, region.holds) {
			e.addDescendants(region)
		}
	}
}

func (e *entry) addAncestors(s, domain *state) {
	for s = s.parent; s != domain; s = s.parent {
		e.states = append(e.states, s)
		if s.parallel {
			e.addDefault(s)
		}
	}
}
