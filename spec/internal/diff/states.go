package diff

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

func (c *comparison) compareStates() {
	known := map[string]bool{}
	for _, b := range c.after.States {
		for _, text := range append([]string{b.Text}, b.Was...) {
			known[text] = true
		}
	}
	ns := namespace[*model.State]{
		before: slices.Concat(c.before.States, c.before.Histories), after: slices.Concat(c.after.States, c.after.Histories),
		name: func(s *model.State) *model.Name { return &s.Name },
		noun: stateNoun,
		gone: func(a *model.State) loss { return c.stateLoss(a, known) },
		alike: func(a, b *model.State) bool {
			return a.IsLeaf() == b.IsLeaf() && a.Final == b.Final && a.Parallel == b.Parallel && stateNoun(a) == stateNoun(b)
		},
	}
	older, taken := ns.before, map[*model.State]bool{}
	ns.before = slices.DeleteFunc(slices.Clone(older), func(a *model.State) bool { return c.split(ns, a) })
	matches, unmatched := ns.pair(c)
	for _, a := range older {
		if b := matches[a]; b != nil {
			c.states[a] = []*model.State{b}
		}
		for _, b := range c.states[a] {
			c.compareState(a, b)
			// An expression may compare a region's field with the constant of a state.
			constant := c.after.Go + "State" + b.Go
			c.GoNames[[2]string{c.before.Go + "State" + a.Go, constant}] = true
			c.Merged[constant], taken[b] = taken[b], true
		}
	}
	for _, b := range unmatched {
		if !taken[b] {
			c.addedStates[b] = true
			c.reportf(b.Pos, added, "%s is new", place(b))
		}
	}
}

// split matches a with the states that share its name by conditions, if any do.
func (c *comparison) split(ns namespace[*model.State], a *model.State) bool {
	i := slices.IndexFunc(c.after.Splits, func(split *model.Split) bool { return split.Name == a.Text })
	if i < 0 {
		return false
	}
	choices := c.after.Splits[i].Choices
	for _, choice := range choices {
		c.states[a] = append(c.states[a], choice.State)
	}
	ns.checkFormerNames(c, a, choices[len(choices)-1].State)
	c.reportf(choices[0].Pos, stateDivided, "%s is divided among %s; %s", place(a), listStates(c.states[a]), dividedHarm)
	return true
}

const dividedHarm = "stored values load, but a history may replay to another of those than its value is loaded in; allow this if the rows choose as the conditions do"

// stateLoss says what comes of an old state having no match. known has the names that load as states.
func (c *comparison) stateLoss(a *model.State, known map[string]bool) loss {
	regionIsGone := slices.ContainsFunc(slices.Collect(a.Parent.Lineage()), func(s *model.State) bool { return s.Field != nil && !known[s.Text] })
	isShallow := func(h *model.State) bool { return h.History == model.Shallow && !a.Parent.Parallel }
	switch {
	case !c.writesState(a):
		return neverStored
	case a.Field != nil && slices.ContainsFunc(c.after.RootAndStates(), func(b *model.State) bool { return retires(b, a.Field) }):
		return loss{rule: retired, harm: "a retired field takes what is stored for it"}
	case a.Field != nil && c.isBackward():
		return loss{rule: regionChanged}
	case a.Field != nil:
		return loss{stateRemoved, valuesFail, "keep it, declare " + retiredForm(a.Field) + " in data"}
	case regionIsGone:
		return loss{rule: removed, harm: "it goes with its region"}
	// The name of any other parent is stored only in a shallow bookmark, as the owner of a deadline, and in a visit.
	case isStoredState(a) || len(a.Timeouts) > 0 && !c.isBackward() || slices.ContainsFunc(a.Parent.Histories, isShallow):
		return loss{stateRemoved, valuesFail, keepIt}
	case c.isReplaced(a):
		return loss{stateRemoved, "stored machines lose their visit to it, with its work and its children", keepIt}
	}
	return loss{rule: removed, harm: "stored machines lose only their visit to it"}
}

// isReplaced reports whether a state with a new name stands where an old parent or region did.
func (c *comparison) isReplaced(a *model.State) bool {
	hasNameOf := func(b, old *model.State) bool { return b.Text == old.Text || slices.Contains(b.Was, old.Text) }
	isAmong := func(b *model.State, older []*model.State) bool {
		return slices.ContainsFunc(older, func(old *model.State) bool { return hasNameOf(b, old) })
	}
	return !c.isBackward() && slices.ContainsFunc(c.after.States, func(b *model.State) bool {
		switch {
		case a.IsLeaf() != b.IsLeaf() || isAmong(b, c.before.States):
			return false
		case a.IsLeaf():
			return b.IsRegion() && hasNameOf(b.Parent, a.Parent)
		default:
			return slices.ContainsFunc(b.Leaves(), func(leaf *model.State) bool { return isAmong(leaf, a.Leaves()) })
		}
	})
}

// compareState relies on parents being paired before their children.
func (c *comparison) compareState(a, b *model.State) {
	if a.Field != nil && b.Field != nil {
		c.Fields[a.Field] = b.Field
	}
	switch {
	case isStoredState(a) && !canRestIn(b):
		// comparePlaces reports that.
	case isStoredState(a) && !a.Finishes() && b.Finishes():
		c.reportf(b.Pos, finalChanged, "state %q is now final, so machines stored in it cannot go on and histories that leave it no longer replay; add a new final state instead", a.Text)
	case a.Finishes() && !b.Finishes():
		c.reportf(b.Pos, finalChanged, "state %q no longer finishes the machine, but a store has marked the machines in it as finished and may delete them; add a new state instead", a.Text)
	case !c.becomes(a.Parent, b.Parent) && !c.becomes(a.Parent, b):
		c.reportf(b.Pos, stateMoved, "%s moves from %s to %s", place(b), place(a.Parent), place(b.Parent))
	}
	if a.Final != b.Final && a.Finishes() == b.Finishes() {
		c.reportf(b.Pos, stateChanged, "%s is %s final in %s", place(b), now(b.Final), place(b.Parent))
	}
	if a.Parallel != b.Parallel {
		c.reportf(b.Pos, stateChanged, "%s is %s parallel", place(b), now(b.Parallel))
	}
}

func (c *comparison) compareInitial() {
	older, newer := model.Enter(c.before.Root).WithoutRecords(), model.Enter(c.after.Root).WithoutRecords()
	if c.allLoad(older) && !c.sameLeaves(older, newer) {
		c.reportf(c.after.Root.InitialLeaf().Pos, initialChanged, "a machine now starts in %s, not %s, so events replayed on a new machine start from another state; keep the initial state, or replay from the stored first value",
			listNames(leavesAmong(newer)), listNames(leavesAmong(older)))
	}
}

// becomes reports whether b is a match of a.
func (c *comparison) becomes(a, b *model.State) bool { return slices.Contains(c.states[a], b) }

// match returns that of a region or a history state, which cannot be split, or nil.
func (c *comparison) match(a *model.State) *model.State {
	if len(c.states[a]) != 1 {
		return nil
	}
	return c.states[a][0]
}

func leavesAmong(states []*model.State) []*model.State {
	return slices.DeleteFunc(slices.Clone(states), func(s *model.State) bool { return !s.IsLeaf() })
}

func now(is bool) string {
	if is {
		return "now"
	}
	return "no longer"
}

func stateNoun(s *model.State) string {
	switch {
	case s.IsHistory():
		return "history state"
	case s.IsRegion():
		return "region"
	default:
		return "state"
	}
}

func place(s *model.State) string {
	if s.IsRoot() {
		return "the machine"
	}
	return fmt.Sprintf("%s %q", stateNoun(s), s.Text)
}

func stateSubject(s *model.State) subject { return subject{place(s), s.Pos} }

func listStates(states []*model.State) string {
	if len(states) == 1 {
		return place(states[0])
	}
	return "states " + listNames(states)
}

// listNames names a few states, and counts the rest.
func listNames(states []*model.State) string {
	switch len(states) {
	case 1:
		return fmt.Sprintf("%q", states[0].Text)
	case 2:
		return fmt.Sprintf("%q and %q", states[0].Text, states[1].Text)
	case 3:
		return fmt.Sprintf("%q, %q and %q", states[0].Text, states[1].Text, states[2].Text)
	default:
		return fmt.Sprintf("%q, %q and %d more", states[0].Text, states[1].Text, len(states)-2)
	}
}
