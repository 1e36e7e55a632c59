package diff

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// compareInvariants goes by what invariants say, since their names are not stored.
func (c *comparison) compareInvariants() {
	older, newer := invariantConditions(c.before), invariantConditions(c.after)
	allOld, allNew := append(slices.Concat(older...), c.backfillFacts()...), slices.Concat(newer...)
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
		const harm = "so a stored value that breaks it no longer loads; allow this if none does, give a new field a constant backfill that meets it, or test the condition in Go before firing"
		what := subject{fmt.Sprintf("invariant %q", b.Name), b.Pos}
		if oldNames[b.Name] {
			c.breakf(what, b.Pos, invariantChanged, "invariant %q has a condition that it did not have, %s", b.Name, harm)
		} else {
			c.breakf(what, b.Pos, invariantAdded, "invariant %q is new, %s", b.Name, harm)
		}
	}
	for i, a := range c.before.Invariants {
		if newIndex[i] < 0 && !stricter[a.Name] && !c.NewImplyOld(older[i], allNew) {
			c.reportf(a.Pos, invariantRelaxed, "invariant %q, or part of it, is looser or no longer checked", a.Name)
			if len(c.held) > 0 {
				c.reportf(a.Pos, rowInterferes, "invariant %q may have kept an event held that a replay now takes; allow this if it never refused a move", a.Name)
			}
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
