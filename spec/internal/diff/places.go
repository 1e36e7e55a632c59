package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// placements say which states a machine is in once it is loaded.
type placements struct {
	// loads has the old states that are stored by name, and still load.
	loads map[*model.State]bool
	// leaves leads from an old leaf to the new ones that stand for it, and oldLeaves back. A
	// leaf that does not load has none. That has been reported, so no more is said about it.
	leaves, oldLeaves map[*model.State][]*model.State
	// dropped has the old leaves of the regions that a machine loads without.
	dropped map[*model.State]bool
	// filledRegions has the new regions that were not stored, and filledLeaves what they are loaded in.
	filledRegions, filledLeaves map[*model.State]bool
}

func canRestIn(s *model.State) bool { return s.IsLeaf() || s.Parallel }

// isStoredState reports whether s is saved as the state of a machine, or in a region's field.
func isStoredState(s *model.State) bool { return canRestIn(s) && !s.IsRegion() }

// comparePlaces follows each stored state to its place in the new tree.
func (c *comparison) comparePlaces() {
	c.placements = placements{
		loads: map[*model.State]bool{}, dropped: map[*model.State]bool{},
		leaves: map[*model.State][]*model.State{}, oldLeaves: map[*model.State][]*model.State{},
		filledRegions: map[*model.State]bool{}, filledLeaves: map[*model.State]bool{},
	}
	for _, a := range c.before.States { // parents first
		switch region := a.Region(); {
		case !canRestIn(a) || !c.writesState(a):
		case c.dropped[region.Anchor()] || !region.IsRoot() && c.loads[region.Anchor()] && !c.keepsRegion(region):
			c.dropped[a] = true
		case !region.IsRoot() && !c.loads[region.Anchor()]:
		case a.IsRegion() || len(c.states[a]) > 0 && all(c.states[a], func(b *model.State) bool { return c.place(a, b) }):
			c.loads[a] = !a.IsRegion()
			c.noteLeaves(a)
		}
	}
}

// keepsRegion reports whether an old region is still one of its parallel state, and of the same kind.
func (c *comparison) keepsRegion(a *model.State) bool {
	b := c.match(a)
	return b != nil && b.IsRegion() && a.IsLeaf() == b.IsLeaf() && a.Parallel == b.Parallel && c.becomes(a.Anchor(), b.Anchor())
}

func (c *comparison) noteLeaves(a *model.State) {
	if !a.IsLeaf() {
		return
	}
	for _, match := range c.states[a] {
		for _, b := range match.Leaves() {
			if b == match || c.filledLeaves[b] {
				c.leaves[a], c.oldLeaves[b] = append(c.leaves[a], b), append(c.oldLeaves[b], a)
			}
		}
	}
}

// place reports whether a machine that is stored in a loads in b, and if not why.
func (c *comparison) place(a, b *model.State) bool {
	what, holder := stateSubject(a), c.match(a.Region())
	switch {
	case a.IsLeaf() && !canRestIn(b):
		c.breakf(what, b.Pos, stateSplit, "state %q now has states of its own, so values stored in it no longer load; give the parent a new name, and keep %q for a state inside it", a.Text, a.Text)
	case !canRestIn(b):
		c.breakf(what, b.Pos, regionChanged, "%s is no longer parallel, so values stored in it no longer load; keep it parallel, if only with one region", what.text)
	case b.IsRegion():
		c.breakf(what, b.Pos, regionChanged, "%s is now a region, so values stored in it no longer load; give the region a new name, and keep %q for a state inside it", what.text, a.Text)
	case !b.Inside(holder):
		c.breakf(what, b.Pos, regionChanged, "%s is no longer in %s, so values that have it there no longer load; keep it there, or give its name with was to a state that is", what.text, place(holder))
	case !c.checkOldRegions(a, b) || !c.checkNewRegions(a, b, holder):
	case b.Region() != holder && !rewritesOnLoad(c.after):
		c.breakf(what, b.Pos, regionChanged, "%s is now in %s, so values stored in it no longer load; give that region backfill: %s", what.text, place(b.Region()), b.Region().InitialLeaf().Text)
	default:
		return true
	}
	return false
}

// rewritesOnLoad reports whether m has a key that makes the decoder rewrite what was stored.
// Only then does that move a stored state into a region.
func rewritesOnLoad(m *model.Machine) bool {
	return len(m.Splits) > 0 || slices.ContainsFunc(m.RootAndStates(), func(s *model.State) bool {
		return s.Backfill != nil || s.Retired != nil || s.Backfills() != nil
	})
}

// checkOldRegions reports whether b takes the fields of the regions that a is stored with.
func (c *comparison) checkOldRegions(a, b *model.State) (ok bool) {
	ok = true
	for _, region := range a.Implied() {
		switch {
		case region.Field == nil || region.Anchor() != a || c.keepsRegion(region):
		case slices.ContainsFunc(b.Implied(), func(s *model.State) bool { return retires(s, region.Field) }):
			c.reportRetired(stateSubject(region))
		default:
			ok = false
			if c.match(region) != nil || Rules[c.stateLoss(region, nil).rule] == "" {
				c.breakf(stateSubject(region), b.Pos, regionChanged, "%s no longer has %s with a choice of states, so values stored in it no longer load; keep that, or declare %s in its data", place(b), place(region), retiredForm(region.Field))
			}
		}
	}
	return ok
}

// checkNewRegions reports whether each region in holder that is active with b gets a state.
func (c *comparison) checkNewRegions(a, b, holder *model.State) (ok bool) {
	stored := map[*model.State]bool{}
	for _, region := range a.Implied() {
		if region.IsRegion() && c.keepsRegion(region) {
			stored[c.match(region)] = true
		}
	}
	ok = true
	for _, region := range b.Implied() {
		switch {
		case !region.IsRegion() || !region.Inside(holder) || b.In(region) || stored[region]:
		case region.Field != nil && region.Backfill == nil:
			ok = false
			c.breakf(stateSubject(a), region.Pos, regionChanged, "%s has no state in the values that are stored, so they no longer load; give it one with backfill: %s", place(region), region.InitialLeaf().Text)
		default:
			c.fill(region)
		}
	}
	return ok
}

// fill notes the leaves that a region is loaded in where nothing is stored for it.
func (c *comparison) fill(region *model.State) {
	if c.filledRegions[region] {
		return
	}
	c.filledRegions[region] = true
	if region.IsLeaf() {
		c.filledLeaves[region] = true
	}
	if len(region.Backfill) > 1 {
		c.reportf(region.Backfill[0].Pos, stateDivided, "conditions choose the state of %s; %s", place(region), dividedHarm)
	}
	for _, choice := range region.Backfill {
		if choice.State.IsLeaf() {
			c.filledLeaves[choice.State] = true
		}
		for _, inner := range choice.State.Implied() {
			if inner.IsRegion() && inner.Inside(region) && !choice.State.Inside(inner) {
				c.fill(inner)
			}
		}
	}
}

// allLoad reports whether no leaf among some old states has been reported as not loading.
func (c *comparison) allLoad(states []*model.State) bool {
	return all(states, func(a *model.State) bool { return !a.IsLeaf() || c.dropped[a] || c.leaves[a] != nil })
}

// sameLeaves reports whether a machine in the leaves among some old states loads in those among the new.
func (c *comparison) sameLeaves(older, newer []*model.State) bool {
	overlap := func(some, others []*model.State) bool {
		return slices.ContainsFunc(some, func(s *model.State) bool { return slices.Contains(others, s) })
	}
	return all(older, func(a *model.State) bool { return !a.IsLeaf() || c.dropped[a] || overlap(c.leaves[a], newer) }) &&
		all(newer, func(b *model.State) bool { return !b.IsLeaf() || c.filledLeaves[b] || overlap(c.oldLeaves[b], older) })
}

// sameExtent reports whether a machine that is loaded is in b exactly if it was in a.
func (c *comparison) sameExtent(a, b *model.State) bool {
	for s := range b.Lineage() {
		if c.filledRegions[s] {
			return false
		}
	}
	if all(a.Leaves(), func(leaf *model.State) bool { return c.dropped[leaf] }) {
		return false
	}
	for leaf, matches := range c.leaves {
		if !all(matches, func(match *model.State) bool { return leaf.In(a) == match.In(b) }) {
			return false
		}
	}
	return true
}
