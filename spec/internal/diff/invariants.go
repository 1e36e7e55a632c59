package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// compareInvariants goes by what invariants say, since their names are not stored.
func (c *comparison) compareInvariants() {
	older, newer := invariantConditions(c.before), invariantConditions(c.after)
	allOld, allNew := slices.Concat(older...), slices.Concat(newer...)
	newIndex, oldIndex := align(older, newer, c.Equivalent)
	oldNames, stricter := map[string]bool{}, map[string]bool{}
	for _, a := range c.before.Invariants {
		oldNames[a.Name] = true
	}
	for j, b := range c.after.Invariants {
		if oldIndex[j] >= 0 || c.OldImplyNew(allOld, newer[j]) {
			continue
		}
		stricter[b.Name] = true
		const harm = "so a stored value that breaks it no longer loads; make sure that none does, or test the condition in Go before firing"
		if oldNames[b.Name] {
			c.reportf(b.Pos, invariantChanged, "invariant %q has a condition that it did not have, %s", b.Name, harm)
		} else {
			c.reportf(b.Pos, invariantAdded, "invariant %q is new, %s", b.Name, harm)
		}
	}
	for i, a := range c.before.Invariants {
		if newIndex[i] < 0 && !stricter[a.Name] && !c.NewImplyOld(older[i], allNew) {
			c.reportf(a.Pos, invariantRelaxed, "invariant %q, or part of it, is no longer checked", a.Name)
		}
	}
}

func invariantConditions(m *model.Machine) [][]condition.Condition {
	all := make([][]condition.Condition, len(m.Invariants))
	for i, invariant := range m.Invariants {
		all[i] = condition.Split(m, nil, invariant.Expr)
	}
	return all
}
