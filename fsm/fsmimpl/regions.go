package fsmimpl

import "slices"

// A node is what follows from a state's place in the tree.
type node struct {
	children []uint16
	// anchor is the state itself or, for a region, the parallel state that it comes
	// and goes with. region is the innermost region around the anchor, or zero.
	anchor, region uint16
	// up is the state and then its ancestors, and down the reverse. Moves share parts of them.
	up, down []uint16
}

func (t *Table) buildTree() {
	t.tree = make([]node, len(t.States))
	for _, s := range t.AllStates() {
		parent := t.States[s].Parent
		n, outer := &t.tree[s], &t.tree[parent]
		outer.children = append(outer.children, s)
		n.up = slices.Concat([]uint16{s}, outer.up)
		n.down = slices.Concat(outer.down, []uint16{s})
		n.anchor, n.region = s, outer.region
		switch {
		case t.States[parent].Parallel:
			n.anchor = outer.anchor
		case outer.anchor != parent:
			n.region = parent
		}
	}
}

// HasRegions reports whether any state is parallel.
func (t *Table) HasRegions() bool {
	return slices.ContainsFunc(t.States, func(s State) bool { return s.Parallel })
}

// IsLeaf reports whether s has no states inside it.
func (t *Table) IsLeaf(s uint16) bool { return len(t.tree[s].children) == 0 }

// OnlyLeaves removes the parents from states, in place.
func (t *Table) OnlyLeaves(states []uint16) []uint16 {
	return slices.DeleteFunc(states, func(s uint16) bool { return !t.IsLeaf(s) })
}

// hasField reports whether s is a region with a choice of states, which is then a data field.
func (t *Table) hasField(s uint16) bool {
	return t.States[t.States[s].Parent].Parallel && !t.States[s].Parallel && !t.IsLeaf(s)
}

// Locate says how to tell whether s is active: it is if the field of region, or for
// zero the machine's state, is [Table.In] anchor.
func (t *Table) Locate(s uint16) (region, anchor uint16) {
	if !t.has(s) {
		return 0, 0
	}
	t.Prepare()
	return t.tree[s].region, t.tree[s].anchor
}

// Outermost returns the machine's state while s is active: the outermost parallel
// state around s, or else s.
func (t *Table) Outermost(s uint16) uint16 {
	t.Prepare()
	for t.tree[s].region != 0 {
		s = t.tree[s].region
	}
	return t.tree[s].anchor
}

// ChildWith returns the child of parent that is or contains s.
func (t *Table) ChildWith(parent, s uint16) uint16 {
	for t.States[s].Parent != parent {
		s = t.States[s].Parent
	}
	return s
}

// AppendActive appends, in the order of the spec, the states inside outer that are active
// if value is the innermost one that has all their leaves. stateOf reads a region's field.
func (t *Table) AppendActive(states []uint16, outer, value uint16, stateOf func(region uint16) uint16) []uint16 {
	first := len(states)
	for s := value; s != outer; s = t.States[s].Parent {
		states = append(states, s)
	}
	slices.Reverse(states[first:])
	if !t.States[value].Parallel {
		return states
	}
	for _, region := range t.tree[value].children {
		inner := region
		if t.hasField(region) {
			inner = stateOf(region)
		}
		states = t.AppendActive(append(states, region), region, inner, stateOf)
	}
	return states
}

// canHold reports whether s can be the innermost state that has all the active leaves of outer.
func (t *Table) canHold(outer, s uint16) bool {
	if t.States[outer].Parallel || !t.has(s) {
		return s == outer && s != 0
	}
	at := t.States[s].Parent
	for at != outer && at != 0 && !t.States[at].Parallel {
		at = t.States[at].Parent
	}
	return at == outer && (t.IsLeaf(s) || t.States[s].Parallel)
}
