package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// compareIndexes looks for queries that stored entries have no database rows in the index for.
func (c *comparison) compareIndexes() {
	const advice = "call the store's Upgrade method, without which it refuses"
	indexed := map[*model.Field]bool{}
	for _, a := range c.before.Root.Fields {
		b := c.Fields[a]
		if !a.Indexed || b == nil {
			continue
		}
		indexed[b] = true
		if !b.Indexed {
			c.reportf(b.Pos, indexChanged, "field %q no longer has an index", b.Text)
		} else if a.OmitZero && b.Backfill != nil {
			c.upgradef(b.Pos, indexChanged, "the index of field %q has the zeros that its backfill replaces; %s a query by that field", b.Text, advice)
		}
	}
	hasIndex := false
	for _, b := range c.after.Root.Fields {
		hasIndex = hasIndex || b.Indexed
		if b.Indexed && !indexed[b] {
			c.upgradef(b.Pos, indexChanged, "field %q has a new index; %s a query by that field", b.Text, advice)
		}
	}
	if !hasIndex && !c.after.HasRegions() {
		return
	}
	// A store finds entries by their active leaves, and has other database rows for those with other regions.
	changed := slices.IndexFunc(c.after.States, func(b *model.State) bool {
		return b.IsRegion() && (c.filledRegions[b] || !slices.ContainsFunc(c.before.States, func(a *model.State) bool { return a.IsRegion() && c.becomes(a, b) }))
	})
	if changed >= 0 || countRegions(c.before) != countRegions(c.after) {
		c.upgradef(c.after.States[max(changed, 0)].Pos, indexChanged, "the machine has other regions; %s a query by a field or by a state in a region", advice)
	}
}

func countRegions(m *model.Machine) (n int) {
	for _, s := range m.States {
		if s.IsRegion() {
			n++
		}
	}
	return n
}
