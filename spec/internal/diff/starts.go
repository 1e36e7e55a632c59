package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// startCode returns the value that some starts give a field, or nil for zero, and whether any does.
func startCode(m *model.Machine, starts []model.Start, field *model.Field) (code condition.Code, isStarted bool) {
	for _, start := range starts {
		if start.Field.Text == field.Text {
			code, isStarted = append(code, condition.CodeOf(m, nil, start.Field.Start)...), true
		}
	}
	if readsFields(code) {
		// It reads the new data, and so differs from the same words in a set.
		return append(code, condition.Token{Text: "start"}), true
	}
	return nonZero(code, field), isStarted
}

// compareFirstStarts asks whether a new machine gets the values that an old one is loaded with.
func (c *comparison) compareFirstStarts() {
	const harm = "so events replayed on a new machine may start from other data; replay from the stored first value, or allow this"
	older, newer := c.before.FirstStarts(), c.after.FirstStarts()
	first := append(model.Enter(c.after.Root).WithoutRecords(), c.after.Root)
	wasFirst := func(name string) bool {
		return slices.ContainsFunc(append(model.Enter(c.before.Root).WithoutRecords(), c.before.Root), func(a *model.State) bool { return a.HasField(name) })
	}
	for _, s := range first {
		for _, b := range s.Fields {
			code, isStarted := startCode(c.after, newer, b)
			a := c.oldField(c.after.Field(b.Text), wasFirst)
			if a == nil {
				if isStarted && !b.Transient && (readsFields(code) || !slices.Equal(code, nonZero(c.backfills[b], b))) {
					c.reportf(b.Pos, initialChanged, "field %q starts as another value than stored machines are loaded with, %s", b.Text, harm)
				}
				continue
			}
			if oldCode, wasStarted := startCode(c.before, older, a); wasStarted != isStarted || !c.Same(oldCode, code) {
				c.reportf(b.Pos, initialChanged, "field %q has another start, %s", b.Text, harm)
			}
		}
	}
}
