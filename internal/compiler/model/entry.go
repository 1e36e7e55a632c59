package model

import (
	"iter"
	"slices"
)

// A Depth says how much a history state remembers.
type Depth int

// The depths of a history state. That of any other state is zero.
const (
	// Shallow remembers the parent's active substates.
	Shallow Depth = iota + 1
	// Deep remembers all of its active descendants.
	Deep
)

// IsHistory reports whether s is a history state.
func (s *State) IsHistory() bool { return s.History != 0 }

// Recorded returns the states that the history state s can remember, in file order.
func (s *State) Recorded() []*State {
	if s.History == Shallow {
		return s.Parent.Children
	}
	return slices.Collect(s.Parent.Subtree())[1:]
}

// An Entry is the states that something enters.
type Entry struct {
	// Entered has those that are entered whatever has been remembered, in file order.
	Entered []*State
	// Resumed has the history states that decide the rest, each for the inside of its parent.
	Resumed []*State
}

// Enter returns what is entered inside outer on the way to the targets, and from
// there on by default. Without targets, all of it is by default.
func Enter(outer *State, targets ...*State) Entry {
	var e Entry
	e.add(outer, slices.SortedFunc(slices.Values(targets), FileOrder))
	return Entry{slices.Clip(e.Entered), slices.Clip(e.Resumed)}
}

// add takes targets that are in outer, in file order.
func (e *Entry) add(outer *State, targets []*State) {
	if len(targets) > 0 && targets[0] == outer {
		targets = nil
	}
	if len(targets) == 0 && outer.Initial != nil {
		targets = []*State{outer.Initial}
	}
	if len(targets) > 0 && targets[0].IsHistory() && targets[0].Parent == outer {
		e.Resumed = append(e.Resumed, targets[0])
		return
	}
	children := outer.Children
	if !outer.Parallel && len(targets) > 0 {
		child := targets[0]
		for child.Parent != outer {
			child = child.Parent
		}
		children = []*State{child}
	}
	for _, child := range children {
		n := 0
		for n < len(targets) && targets[n].In(child) {
			n++
		}
		e.Entered = append(e.Entered, child)
		e.add(child, targets[:n])
		targets = targets[n:]
	}
}

// Default returns what the history state s enters if it has no bookmark.
func (s *State) Default() Entry {
	if s.Initial == nil {
		return Enter(s.Parent)
	}
	return Enter(s.Parent, s.Initial)
}

// WithoutRecords returns all the states entered if no history state has a bookmark, in file order.
func (e Entry) WithoutRecords() []*State {
	states := slices.Clone(e.Entered)
	for _, history := range e.Resumed {
		states = append(states, history.Default().WithoutRecords()...)
	}
	slices.SortFunc(states, FileOrder)
	return states
}

// Possible yields each state that may be entered, perhaps more than once, and
// whether its fields then come from a bookmark.
func (e Entry) Possible() iter.Seq2[*State, bool] {
	return func(yield func(s *State, recorded bool) bool) {
		var seen []*State
		for entries := []Entry{e}; len(entries) > 0; entries = entries[1:] {
			if slices.ContainsFunc(entries[0].Entered, func(s *State) bool { return !yield(s, false) }) {
				return
			}
			for _, history := range entries[0].Resumed {
				if slices.Contains(seen, history) {
					continue
				}
				seen, entries = append(seen, history), append(entries, history.Default())
				for _, s := range history.Recorded() {
					if !yield(s, true) {
						return
					}
					if history.History == Shallow {
						entries = append(entries, Enter(s))
					}
				}
			}
		}
	}
}

// FileOrder compares states by their places in the spec.
func FileOrder(a, b *State) int { return a.Index - b.Index }
