package diff

import (
	"fmt"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

func (c *comparison) compareStates() {
	matches, unmatched := namespace[*model.State]{
		before: c.before.States, after: c.after.States,
		name: func(s *model.State) *model.Name { return &s.Name },
		noun: "state", gone: stateRemoved, loss: valuesFail,
		// A parent's name is stored only as the owner of a deadline.
		stored: func(s *model.State) bool { return s.IsLeaf() || len(s.Timeouts) > 0 },
		alike:  func(a, b *model.State) bool { return a.IsLeaf() == b.IsLeaf() && a.Final == b.Final },
	}.pair(c)
	for _, a := range c.before.States {
		if b := matches[a]; b != nil {
			c.states[a] = b
			c.compareState(a, b)
		}
	}
	for _, b := range unmatched {
		c.addedStates[b] = true
		c.reportf(b.Pos, added, "state %q is new", b.Text)
	}
	a, b := c.before.Root.InitialLeaf(), c.after.Root.InitialLeaf()
	if match := c.leaf(a); match != nil && match != b {
		c.reportf(b.Pos, initialChanged, "a machine now starts in %q, not %q, so events replayed on a new machine start from another state; keep the initial state, or replay from the stored first value", b.Text, a.Text)
	}
}

// compareState relies on parents being paired before their children.
func (c *comparison) compareState(a, b *model.State) {
	switch {
	case a.IsLeaf() && !b.IsLeaf():
		c.reportf(b.Pos, stateSplit, "state %q now has states of its own, so values stored in it no longer load; give the parent a new name, and keep %q for a state inside it", a.Text, a.Text)
	case a.IsLeaf() && !a.Final && b.Final:
		c.reportf(b.Pos, finalChanged, "state %q is now final, so machines stored in it cannot go on and histories that leave it no longer replay; add a new final state instead", a.Text)
	case a.Final && !b.Final:
		c.reportf(b.Pos, finalChanged, "state %q is no longer final, but a store has marked the machines in it as finished and may delete them; add a new state instead", a.Text)
	case c.states[a.Parent] != b.Parent && c.states[a.Parent] != b:
		c.reportf(b.Pos, stateMoved, "state %q moves from %s to %s", b.Text, place(a.Parent), place(b.Parent))
	}
}

// leaf returns the state that a value stored in a loads in, or nil if it does
// not load. That has been reported, so nothing more is said about a.
func (c *comparison) leaf(a *model.State) *model.State {
	if b := c.states[a]; b != nil && b.IsLeaf() {
		return b
	}
	return nil
}

func place(s *model.State) string {
	if s.IsRoot() {
		return "the machine"
	}
	return fmt.Sprintf("state %q", s.Text)
}

// listStates names a few states, and counts the rest.
func listStates(states []*model.State) string {
	switch len(states) {
	case 1:
		return place(states[0])
	case 2:
		return fmt.Sprintf("states %q and %q", states[0].Text, states[1].Text)
	case 3:
		return fmt.Sprintf("states %q, %q and %q", states[0].Text, states[1].Text, states[2].Text)
	default:
		return fmt.Sprintf("states %q, %q and %d more", states[0].Text, states[1].Text, len(states)-2)
	}
}
