package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// compareInvariants goes by what invariants say, since their names are not stored.
func (c *comparison) compareInvariants() {
	var older, newer []condition
	for _, a := range c.before.Invariants {
		older = append(older, c.split(c.before, nil, a.Expr)...)
	}
	for _, b := range c.after.Invariants {
		conditions := c.split(c.after, nil, b.Expr)
		newer = append(newer, conditions...)
		if c.keptFrom(older, conditions) {
			continue
		}
		const harm = "so a stored value that breaks it no longer loads; make sure that none does, or test the condition in Go before firing"
		if slices.ContainsFunc(c.before.Invariants, func(a *model.Invariant) bool { return a.Name == b.Name }) {
			c.reportf(b.Pos, invariantChanged, "invariant %q has a condition that it did not have, %s", b.Name, harm)
		} else {
			c.reportf(b.Pos, invariantAdded, "invariant %q is new, %s", b.Name, harm)
		}
	}
	for _, a := range c.before.Invariants {
		changed := func(b *model.Invariant) bool {
			return b.Name == a.Name && !c.keptFrom(older, c.split(c.after, nil, b.Expr))
		}
		if !c.keptIn(c.split(c.before, nil, a.Expr), newer) && !slices.ContainsFunc(c.after.Invariants, changed) {
			c.reportf(a.Pos, invariantRelaxed, "invariant %q, or part of it, is no longer checked", a.Name)
		}
	}
}
