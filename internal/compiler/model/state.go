package model

import (
	"iter"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A State is a leaf, a parent, or the root that stands for the machine.
type State struct {
	Name
	// Index is its place, from 1, in Machine.States, and 0 for the root.
	Index    int
	Parent   *State
	Children []*State
	// Initial is the descendant that entering a parent goes on to.
	Initial *State
	Final   bool
	// Fields are those that it declares. Add to them with AddField.
	Fields  []*Field
	Timeout *Timeout
	Allow   []source.Rule
	// Cells has, for a leaf, the events with a row here, in event order.
	Cells []*Cell

	// declares has the names of Fields.
	declares map[string]bool
}

// AddField appends to Fields.
func (s *State) AddField(f *Field) {
	if s.declares == nil {
		s.declares = map[string]bool{}
	}
	s.Fields, s.declares[f.Text] = append(s.Fields, f), true
}

// IsRoot reports whether s stands for the machine.
func (s *State) IsRoot() bool { return s.Parent == nil }

// IsLeaf reports whether a machine can rest in s.
func (s *State) IsLeaf() bool { return len(s.Children) == 0 && !s.IsRoot() }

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
	for at := range s.Lineage() {
		if at == outer {
			return true
		}
	}
	return false
}

// Leaves returns s if it is a leaf, and else the leaves inside it.
func (s *State) Leaves() []*State {
	if s.IsLeaf() {
		return []*State{s}
	}
	var leaves []*State
	for _, child := range s.Children {
		leaves = append(leaves, child.Leaves()...)
	}
	return leaves
}

// InitialLeaf returns the leaf that entering s ends in.
func (s *State) InitialLeaf() *State {
	for s.Initial != nil {
		s = s.Initial
	}
	return s
}

// ActiveFields returns the fields that exist in s, the machine's own first.
func (s *State) ActiveFields() []*Field {
	if s.IsRoot() {
		return slices.Clip(s.Fields)
	}
	return slices.Clip(append(s.Parent.ActiveFields(), s.Fields...))
}

// HasField reports whether the field with that name in the spec exists in s.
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
