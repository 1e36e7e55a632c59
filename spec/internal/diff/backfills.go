package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// compareBackfills asks whether values from before the old spec still load as they did.
func (c *comparison) compareBackfills() {
	read := map[string]bool{}
	for _, x := range c.after.LoadExprs() {
		for _, field := range x.Reads() {
			read[field.Text] = true
		}
	}
	for _, x := range c.before.LoadExprs() {
		for _, b := range c.counterparts(x) {
			isUnused := b.Retired && !read[b.Text]
			if !isUnused && !c.sameLoading(condition.LoadCodeOf(c.before, x), c.backfills[b]) {
				c.reportf(b.Pos, backfillChanged, "%q no longer has the same backfill, so what is stored without it loads differently; put that back, %s", b.Text, afterUpgrade)
			}
		}
	}
	for _, a := range c.before.States {
		if b := c.match(a); a.Backfill != nil && b != nil && b.Field != nil && !c.sameChoices(a.Backfill, b.Backfill, a, b) {
			c.reportf(b.Pos, backfillChanged, "%s no longer has the same backfill, so values stored without it load differently or not at all; put that back, %s", place(b), afterUpgrade)
		}
	}
	for _, split := range c.after.Splits {
		var older []model.Choice
		if i := slices.IndexFunc(c.before.Splits, func(old *model.Split) bool { return old.Name == split.Name }); i >= 0 {
			older = c.before.Splits[i].Choices
		}
		wasKnown := slices.ContainsFunc(c.before.States, func(a *model.State) bool { return slices.Contains(a.Was, split.Name) })
		if wasKnown && !c.sameChoices(older, split.Choices, nil, nil) {
			c.reportf(split.Choices[0].Pos, backfillChanged, "the former name %q has other conditions, so values stored under it may load in another state; put them back, %s", split.Name, afterUpgrade)
		}
	}
}

// counterparts returns the declarations that take the place of the one whose backfill x is.
func (c *comparison) counterparts(x model.LoadExpr) (fields []*model.Field) {
	match := c.Fields[x.Target]
	switch {
	case match == nil:
		return nil
	case x.State == nil:
		return []*model.Field{match}
	}
	for _, a := range x.State.Leaves() {
		for _, b := range c.leaves[a] {
			if field := declared(b.Implied(), match.Text); field != nil && !slices.Contains(fields, field) {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// sameLoading is Same for code that reads declarations, of which a data field may have several.
func (c *comparison) sameLoading(older, newer condition.Code) bool {
	newer = slices.Clone(newer)
	for i := range min(len(older), len(newer)) {
		if match := c.Fields[older[i].Field]; match != nil && newer[i].Field != nil && match.Text == newer[i].Field.Text {
			newer[i].Field = match
		}
	}
	return c.Same(older, newer)
}

// sameChoices compares those of two regions or, if those are nil, of two splits.
func (c *comparison) sameChoices(older, newer []model.Choice, a, b *model.State) bool {
	return slices.EqualFunc(older, newer, func(x, y model.Choice) bool { return c.becomes(x.State, y.State) }) &&
		slices.EqualFunc(model.Conditions(older, a), model.Conditions(newer, b), func(x, y model.LoadExpr) bool {
			return c.sameLoading(condition.LoadCodeOf(c.before, x), condition.LoadCodeOf(c.after, y))
		})
}

// checkOmittedZero looks for a zero that was left out, and that a backfill now replaces.
func (c *comparison) checkOmittedZero(what subject, a, match *model.Field) {
	for _, b := range append([]*model.Field{match}, c.backfilled...) {
		if a.OmitZero && b.Backfill != nil && (b == match || c.after.Field(b.Text) == match) {
			c.breakf(what, b.Pos, backfillChanged, "%s was left out while zero, so its backfill replaces each stored zero; allow this if that is meant", what.text)
		}
	}
}

// backfillFacts returns what is known of the machine's own fields that no stored value has.
func (c *comparison) backfillFacts() (facts []condition.Condition) {
	for _, b := range c.after.Root.Fields {
		if code := c.backfills[b]; code != nil && c.oldNames[b] == nil && !readsFields(code) {
			facts = append(facts, condition.Equal(dataCode(b), code))
		}
	}
	return facts
}

func readsFields(code condition.Code) bool {
	return slices.ContainsFunc(code, func(t condition.Token) bool { return t.Field != nil })
}
