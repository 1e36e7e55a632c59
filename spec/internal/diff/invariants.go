package diff

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// An invariant is one of a spec's, with the conditions that it joins.
type invariant struct {
	*model.Invariant
	conditions []condition.Condition
}

func invariantsOf(m *model.Machine) []invariant {
	all := make([]invariant, len(m.Invariants))
	for i, one := range m.Invariants {
		all[i] = invariant{one, condition.Split(m, nil, one.Expr)}
	}
	return all
}

// factsIn returns the conditions of the invariants whose states pass a test. It remembers them by a key.
func factsIn(invariants []invariant, known map[*model.State][]condition.Condition, key *model.State, isActive func(*model.State) bool) []condition.Condition {
	if _, ok := known[key]; !ok {
		known[key] = nil
		for _, one := range invariants {
			if one.State.IsRoot() || isActive(one.State) {
				known[key] = append(known[key], one.conditions...)
			}
		}
	}
	return slices.Clip(known[key])
}

// compareInvariants goes by what invariants say and where, since their names are not stored.
func (c *comparison) compareInvariants() {
	older, newer := invariantsOf(c.before), invariantsOf(c.after)
	newIndex, oldIndex := align(older, newer, func(a, b invariant) bool {
		return c.Equivalent(a.conditions, b.conditions) && c.wasIn(b.State, a.State) && c.loadsIn(a.State, b.State)
	})
	oldNames, stricter := map[string]bool{}, map[string]bool{}
	for _, a := range older {
		oldNames[a.Name] = true
	}
	facts, backfilled := map[*model.State][]condition.Condition{}, c.backfillFacts()
	for j, b := range newer {
		if oldIndex[j] >= 0 || !c.canLoadIn(b.State) {
			continue
		}
		known := factsIn(older, facts, b.State, func(a *model.State) bool { return c.wasIn(b.State, a) })
		if c.OldImplyNew(append(known, backfilled...), b.conditions) {
			continue
		}
		stricter[b.Name] = true
		const harm = "so a stored value that breaks it no longer loads; allow this if none does, give a new field a constant backfill that meets it, or test the condition in Go before firing"
		what := subject{fmt.Sprintf("invariant %q", b.Name), b.Pos}
		if oldNames[b.Name] {
			c.breakf(what, b.Pos, invariantChanged, "invariant %q has a condition that it did not have, or covers more states, %s", b.Name, harm)
		} else {
			c.breakf(what, b.Pos, invariantAdded, "invariant %q is new, %s", b.Name, harm)
		}
	}
	for i, a := range older {
		if newIndex[i] >= 0 || stricter[a.Name] {
			continue
		}
		if !c.NewImplyOld(a.conditions, factsIn(newer, facts, a.State, func(b *model.State) bool { return c.loadsIn(a.State, b) })) {
			c.reportf(a.Pos, invariantRelaxed, "invariant %q, or part of it, is looser or no longer checked", a.Name)
			if len(c.held) > 0 {
				c.reportf(a.Pos, rowInterferes, "invariant %q may have kept an event held that a replay now takes; allow this if it never refused a move", a.Name)
				c.upgradef(a.Pos, rowDue, "invariant %q may have kept an event held in stored machines; %s", a.Name, offerAgain)
			}
		}
	}
}

// canLoadIn reports whether a stored machine may be loaded in a new state.
func (c *comparison) canLoadIn(b *model.State) bool {
	return b.IsRoot() || slices.ContainsFunc(b.Leaves(), func(leaf *model.State) bool { return c.oldLeaves[leaf] != nil || c.filledLeaves[leaf] })
}

// wasIn reports whether every machine that is loaded in b was stored in a.
func (c *comparison) wasIn(b, a *model.State) bool {
	return a.IsRoot() || all(b.Leaves(), func(leaf *model.State) bool {
		return !c.filledLeaves[leaf] && all(c.oldLeaves[leaf], func(old *model.State) bool { return old.Implies(a) })
	})
}

// loadsIn reports whether every machine that was stored in a is loaded in b.
func (c *comparison) loadsIn(a, b *model.State) bool {
	return b.IsRoot() || all(a.Leaves(), func(old *model.State) bool {
		return !c.dropped[old] && all(c.leaves[old], func(leaf *model.State) bool { return leaf.Implies(b) })
	})
}
