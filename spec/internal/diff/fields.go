package diff

import (
	"go/types"
	"maps"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

func fieldNamespace(before, after []*model.Field, noun, owner string) namespace[*model.Field] {
	return namespace[*model.Field]{
		before: before, after: after,
		name: func(f *model.Field) *model.Name { return &f.Name },
		noun: noun, owner: owner, gone: fieldRemoved, loss: valuesFail,
		stored: func(f *model.Field) bool { return !f.Transient },
		alike:  func(a, b *model.Field) bool { return types.ExprString(a.Type.Node) == types.ExprString(b.Type.Node) },
	}
}

// pairFields pairs data fields, arguments or members, and compares their types.
func (c *comparison) pairFields(ns namespace[*model.Field], retyped source.Rule) (matches map[*model.Field]*model.Field, unmatched []*model.Field) {
	matches, unmatched = ns.pair(c)
	maps.Copy(c.Fields, matches)
	for _, a := range ns.before {
		if b := matches[a]; b != nil {
			c.compareType(ns.describe(b), a, b, retyped)
		}
	}
	return matches, unmatched
}

// compareSaved compares the fields of something that is saved as a JSON object.
func (c *comparison) compareSaved(ns namespace[*model.Field]) map[*model.Field]*model.Field {
	matches, unmatched := c.pairFields(ns, fieldRetyped)
	for _, a := range ns.before {
		switch b := matches[a]; {
		case b == nil:
		case b.Transient && !a.Transient:
			c.reportf(b.Pos, fieldUnsaved, "%s is now transient, so its stored value is lost at the next save; keep it saved, and add a transient field beside it", ns.describe(b))
		default:
			c.compareFlags(ns.describe(b), a, b)
		}
	}
	for _, b := range unmatched {
		c.reportf(b.Pos, added, "%s is new; it is zero in values that are already stored", ns.describe(b))
	}
	return matches
}

func (c *comparison) compareFlags(what string, a, b *model.Field) {
	now := map[bool]string{true: "now", false: "no longer"}
	if a.Optional != b.Optional {
		c.reportf(b.Pos, fieldChanged, "%s is %s optional", what, now[b.Optional])
	}
	if a.Transient != b.Transient {
		c.reportf(b.Pos, fieldChanged, "%s is %s transient", what, now[b.Transient])
	}
}

// checkMerges looks for two fields of one stored object that have one match.
func (c *comparison) checkMerges(together []*model.Field, matches map[*model.Field]*model.Field) {
	first := map[*model.Field]*model.Field{}
	for _, a := range together {
		switch b := matches[a]; {
		case b == nil || a.Transient:
		case first[b] != nil:
			c.reportf(b.Pos, fieldsMerged, "%q and %q are stored side by side and now both load as %q, which is an error; keep them apart", first[b].Text, a.Text, b.Text)
		default:
			first[b] = a
		}
	}
}

// compareData compares the data fields, and then where each one exists.
func (c *comparison) compareData() {
	matches := c.compareSaved(fieldNamespace(c.before.Fields, c.after.Fields, "field", ""))
	declared := map[string]*model.Field{}
	for _, a := range c.before.Fields {
		declared[a.Text] = a
		c.oldNames[matches[a]] = append(c.oldNames[matches[a]], a.Text)
	}
	lostBy := map[*model.Field][]*model.State{}
	for _, older := range c.before.Root.Leaves() {
		newer := c.leaf(older)
		if newer == nil {
			continue
		}
		var active []*model.Field
		for _, f := range older.ActiveFields() {
			a := declared[f.Text]
			if active = append(active, a); matches[a] != nil && !a.Transient && !newer.HasField(matches[a].Text) {
				lostBy[a] = append(lostBy[a], newer)
			}
		}
		c.checkMerges(active, matches)
	}
	for _, a := range c.before.Fields {
		if states := lostBy[a]; len(states) > 0 {
			c.reportf(states[0].Pos, fieldMoved, "field %q is no longer in %s, so values stored there no longer load; declare it there too, as optional", matches[a].Text, listStates(states))
		}
	}
}
