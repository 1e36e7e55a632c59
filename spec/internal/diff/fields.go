package diff

import (
	"go/types"
	"maps"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

const retireIt = "keep it with retired: true"

func (c *comparison) fieldNamespace(before, after []*model.Field, noun, owner string) namespace[*model.Field] {
	return namespace[*model.Field]{
		before: before, after: after,
		name: func(f *model.Field) *model.Name { return &f.Name },
		noun: always[*model.Field](noun), owner: owner,
		gone: c.fieldLoss(loss{fieldRemoved, valuesFail, retireIt}),
		alike: func(a, b *model.Field) bool {
			return a.Retired == b.Retired && b.Backfill == nil && types.ExprString(a.Type.Node) == types.ExprString(b.Type.Node)
		},
	}
}

// fieldLoss says what comes of a field being gone, given what does for one that is saved.
func (c *comparison) fieldLoss(saved loss) func(*model.Field) loss {
	return func(a *model.Field) loss {
		switch {
		case !c.writesField(a):
			return neverStored
		case a.Retired && Rules[saved.rule] == Values:
			return loss{retiredDropped, "older values that still have it no longer load", "keep it until Upgrade has rewritten every value and then allow this"}
		case a.Retired:
			return loss{saved.rule, saved.harm, keepIt}
		}
		return saved
	}
}

// pairFields pairs data fields, arguments or members, and compares their types.
func (c *comparison) pairFields(ns namespace[*model.Field], retyped source.Rule) (matches map[*model.Field]*model.Field, unmatched []*model.Field) {
	matches, unmatched = ns.pair(c)
	maps.Copy(c.Fields, matches)
	for _, a := range ns.before {
		if b := matches[a]; b != nil {
			c.compareType(ns, a, b, retyped)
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
		case b.Transient && !a.Retired && c.writesField(a):
			c.breakf(ns.subject(a), b.Pos, fieldUnsaved, "%s is now transient, so its stored value is lost at the next save; keep it saved, and add a transient field beside it", ns.describe(b))
		default:
			c.compareFlags(ns, a, b)
			if b.Retired && !a.Retired && c.writesField(a) {
				c.reportRetired(ns.subject(a))
			}
		}
	}
	for _, b := range unmatched {
		c.reportAdded(ns, b, "in values that are already stored")
	}
	return matches
}

func (c *comparison) reportAdded(ns namespace[*model.Field], b *model.Field, where string) {
	switch what := ns.describe(b); {
	case b.Retired:
		c.reportf(b.Pos, added, "%s is new, and retired", what)
	case b.Backfill != nil:
		c.reportf(b.Pos, added, "%s is new; its backfill gives it a value %s", what, where)
	case b.OmitZero:
		c.reportf(b.Pos, added, "%s is new; it is zero %s, and the old spec loads it for as long as it is", what, where)
	default:
		c.reportf(b.Pos, added, "%s is new; it is zero %s", what, where)
	}
}

func (c *comparison) compareFlags(ns namespace[*model.Field], a, b *model.Field) {
	what := ns.describe(b)
	if b.Retired && !a.Retired {
		c.reportf(b.Pos, retired, "%s is now retired; what is stored still loads, and loses it at the next save", what)
		return
	}
	c.checkOmittedZero(ns.subject(a), a, b)
	for key, flags := range map[string][2]bool{
		"optional": {a.Optional, b.Optional}, "transient": {a.Transient, b.Transient},
		"retired": {a.Retired, b.Retired}, "left out while zero": {a.OmitZero, b.OmitZero},
		"filled in with the time": {a.Now, b.Now},
		"backfilled":              {a.Backfill != nil, a.Backfill != nil || b.Backfill != nil},
	} {
		if flags[0] != flags[1] {
			c.reportf(b.Pos, fieldChanged, "%s is %s %s", what, now(flags[1]), key)
		}
	}
}

// checkMerges looks for two fields of one stored object that have one match.
func (c *comparison) checkMerges(together []*model.Field, matches map[*model.Field]*model.Field) {
	first := map[*model.Field]*model.Field{}
	for _, a := range together {
		switch b := matches[a]; {
		case b == nil || !c.writesField(a):
		case first[b] != nil:
			c.reportMerge(first[b], a, b)
		default:
			first[b] = a
		}
	}
}

func (c *comparison) reportMerge(first, second, b *model.Field) {
	c.breakf(fieldSubject(second), b.Pos, fieldsMerged, "%q and %q are stored side by side and now both load as %q, which is an error; keep them apart, or retire both and backfill a third", first.Text, second.Text, b.Text)
}
