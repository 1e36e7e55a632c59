package model

import (
	"iter"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A State is a leaf, a parent, a history state, or the root that stands for the machine.
type State struct {
	Name
	// Index is its place, from 1, in Machine.States, and 0 for the root. A history state
	// has its parent's.
	Index  int
	Parent *State
	// Children are the states inside it, and Histories the history states among those.
	Children, Histories []*State
	// Parallel means that its children, the regions, are active together.
	Parallel bool
	// History is set for a history state, which is a target and never an active state.
	History Depth
	// Initial is the descendant that entering a parent goes on to, or a history state
	// without a bookmark. It may be a history state. A parallel state has none.
	Initial *State
	// Final ends the parent, and so the machine only at the top level.
	Final bool
	// Fields are those that it declares. Add to them with AddField.
	Fields []*Field
	// Started has those of them with a Start, each after those that it reads.
	Started []*Field
	// Retired has the retired fields that it declares, each with all the former names of
	// its name. Another state, also one inside this one, may have a field of that name.
	Retired []*Field
	// Backfill, for a region with a Field, chooses its state where none was stored.
	Backfill []Choice
	// Field holds a bookmark, or the active state of a region that is a
	// parent and not parallel. Set it with AddField.
	Field    *Field
	Timeouts []*Timeout
	// Invariants are those that it declares.
	Invariants []*Invariant
	Allow      []source.Rule
	// Cells has, for a leaf, the events with a row here, in event order, with
	// Machine.Auto last.
	Cells []*Cell

	// declares has the names of the fields that come and go with this state.
	declares map[string]bool
}

// AddField appends to Fields, unless moves maintain the field.
func (s *State) AddField(f *Field) {
	switch {
	case !f.IsMaintained():
		s.Fields = append(s.Fields, f)
	case f.Of != nil:
		f.Of.Field = f
	}
	anchor := s.Anchor()
	if anchor.declares == nil {
		anchor.declares = map[string]bool{}
	}
	anchor.declares[f.Text] = true
}

// IsRoot reports whether s stands for the machine.
func (s *State) IsRoot() bool { return s.Parent == nil }

// IsLeaf reports whether a machine can rest in s.
func (s *State) IsLeaf() bool { return len(s.Children) == 0 && !s.IsRoot() && !s.IsHistory() }

// Finishes reports whether a machine in s has finished.
func (s *State) Finishes() bool { return s.Final && s.Parent.IsRoot() }

// Lineage yields s and then its ancestors, ending with the root.
func (s *State) Lineage() iter.Seq[*State] {
	return func(yield func(*State) bool) {
		for at := s; at != nil && yield(at); {
			at = at.Parent
		}
	}
}

// In reports whether outer is s or one of its ancestors.
func (s *State) In(outer *State) bool {
	// A parent comes before its children.
	for s != nil && s != outer && s.Index >= outer.Index {
		s = s.Parent
	}
	return s == outer
}

// Inside reports whether outer is one of the ancestors of s.
func (s *State) Inside(outer *State) bool { return s != outer && s.In(outer) }

// Subtree yields s and then the states inside it, in file order.
func (s *State) Subtree() iter.Seq[*State] {
	return func(yield func(*State) bool) { s.walk(yield) }
}

func (s *State) walk(yield func(*State) bool) bool {
	return yield(s) && !slices.ContainsFunc(s.Children, func(child *State) bool { return !child.walk(yield) })
}

// Leaves returns s if it is a leaf, and else the leaves inside it.
func (s *State) Leaves() []*State {
	var leaves []*State
	for inner := range s.Subtree() {
		if inner.IsLeaf() {
			leaves = append(leaves, inner)
		}
	}
	return leaves
}

// InitialLeaf returns the first leaf that entering s ends in, if no history state has a bookmark.
func (s *State) InitialLeaf() *State {
	for {
		switch {
		case s.Initial != nil:
			s = s.Initial
		case s.IsHistory():
			s = s.Parent
		case s.Parallel:
			s = s.Children[0]
		default:
			return s
		}
	}
}

// Arrival follows the initial states from s as far as a leaf, a parallel state, or a
// parent in which a history state decides. Entering s is sure to end in that state.
func (s *State) Arrival() *State {
	for !s.IsHistory() && s.Initial != nil {
		s = s.Initial
	}
	if s.IsHistory() {
		return s.Parent
	}
	return s
}

// ActiveFields returns the declared fields that exist whenever s is active, the
// machine's own first.
func (s *State) ActiveFields() []*Field {
	var fields []*Field
	for _, active := range s.Implied() {
		fields = append(fields, active.Fields...)
	}
	return slices.Clip(fields)
}

// HasField reports whether the field with that name in the spec exists whenever s is active.
func (s *State) HasField(name string) bool {
	for at := range s.Lineage() {
		if at.declares[name] {
			return true
		}
	}
	return false
}

// Cell returns the rows of leaf s for event, or nil if it has none.
func (s *State) Cell(event *Event) *Cell {
	i, ok := slices.BinarySearchFunc(s.Cells, event.Index, func(c *Cell, index int) int { return c.Event.Index - index })
	if !ok {
		return nil
	}
	return s.Cells[i]
}

// Allows reports whether s or an ancestor waives a warning.
func (s *State) Allows(rule source.Rule) bool {
	for at := range s.Lineage() {
		if slices.Contains(at.Allow, rule) {
			return true
		}
	}
	return false
}
