package diff

import (
	"go/types"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// wider lists the integer types that hold every value of another, on any platform.
var wider = map[string][]string{
	"int8":   {"int16", "int32", "int", "int64"},
	"int16":  {"int32", "int", "int64"},
	"int32":  {"int", "int64"},
	"int":    {"int64"},
	"uint8":  {"uint16", "uint32", "uint", "uint64", "int16", "int32", "int", "int64"},
	"uint16": {"uint32", "uint", "uint64", "int32", "int", "int64"},
	"uint32": {"uint", "uint64", "int64"},
	"uint":   {"uint64"},
}

// compareType compares the types of a field and of its match.
func (c *comparison) compareType(ns namespace[*model.Field], a, b *model.Field, retyped source.Rule) {
	what := ns.describe(b)
	older, newer := condition.CodeOf(c.before, nil, a.Type), condition.CodeOf(c.after, nil, b.Type)
	from, to := types.ExprString(a.Type.Node), types.ExprString(b.Type.Node)
	switch {
	case c.sameType(older, newer):
	case !c.writesField(a):
		c.reportf(b.Type.Pos, fieldChanged, "%s changes from %s to %s; it was never stored", what, from, to)
	case c.widens(older, newer):
		c.reportf(b.Type.Pos, typeWidened, "%s widens from %s to %s", what, from, to)
	default:
		if from == to {
			to += " as declared in another place"
		}
		c.breakf(ns.subject(a), b.Type.Pos, retyped, "%s changes from %s to %s, so what is stored may no longer load; keep it with retired: true, and add a second one with a backfill that converts it", what, from, to)
	}
}

// widens reports whether newer holds every value of older, as it is stored. That
// goes for slices and pointers too, except that JSON has its own form for bytes.
func (c *comparison) widens(older, newer condition.Code) bool {
	last := len(older) - 1
	wraps := func(x, y condition.Token) bool { return x == y && slices.Contains([]string{"[", "]", "*"}, x.Text) }
	if len(newer) != len(older) || !slices.EqualFunc(older[:last], newer[:last], wraps) {
		return false
	}
	from, to := older[last].Text, newer[last].Text
	if last > 0 && from == "uint8" && older[last-1].Text == "]" {
		return false
	}
	if enum := typeNamed(c.before, from); enum != nil && enum.Values != nil {
		// A string would keep a former name as it is.
		return to == "string" && !slices.ContainsFunc(enum.Values, func(v *model.Name) bool { return len(v.Was) > 0 })
	}
	return slices.Contains(wider[from], to)
}

// sameType reports whether two types differ at most in which of the spec's
// types they name, and if so compares those. A type's name is never stored.
func (c *comparison) sameType(older, newer condition.Code) bool {
	var pairs [][2]*model.Type
	same := slices.EqualFunc(older, newer, func(x, y condition.Token) bool {
		a, b := typeNamed(c.before, x.Text), typeNamed(c.after, y.Text)
		if a == nil || b == nil {
			return a == b && x.Text == y.Text
		}
		pairs = append(pairs, [2]*model.Type{a, b})
		return sameKind(a, b)
	})
	if same {
		for _, pair := range pairs {
			c.compareDeclarations(pair[0], pair[1])
		}
	}
	return same
}

func sameKind(a, b *model.Type) bool { return (a.Values == nil) == (b.Values == nil) }

func typeNamed(m *model.Machine, goName string) *model.Type {
	if i := slices.IndexFunc(m.Types, func(t *model.Type) bool { return t.Go == goName }); i >= 0 {
		return m.Types[i]
	}
	return nil
}

// compareTypes takes the types that no field has led to. They may still be
// stored, inside a type that is written in Go or by another spec.
func (c *comparison) compareTypes() {
	for _, a := range c.before.Types {
		if b := typeNamed(c.after, a.Go); b != nil && sameKind(a, b) {
			c.compareDeclarations(a, b)
		}
	}
	paired := map[*model.Type]bool{}
	for pair := range c.typePairs {
		paired[pair[0]], paired[pair[1]] = true, true
	}
	for _, a := range c.before.Types {
		if !paired[a] {
			c.reportf(a.Pos, removed, "type %s is gone", a.Go)
		}
	}
	for _, b := range c.after.Types {
		if !paired[b] {
			c.reportf(b.Pos, added, "type %s is new", b.Go)
		}
	}
}

func (c *comparison) compareDeclarations(a, b *model.Type) {
	if c.typePairs[[2]*model.Type{a, b}] {
		return
	}
	c.typePairs[[2]*model.Type{a, b}] = true
	if a.Go != b.Go {
		c.GoNames[[2]string{a.Go, b.Go}] = true
		c.reportf(b.Pos, goNameChanged, "type %s takes the place of %s", b.Go, a.Go)
	}
	if a.Values != nil {
		c.compareEnum(a, b)
		return
	}
	ns := c.fieldNamespace(slices.Concat(a.Fields, a.Retired), slices.Concat(b.Fields, b.Retired), "field", " of type "+b.Go)
	matches := c.compareSaved(ns)
	c.checkMerges(ns.before, matches)
	c.checkOrder(a, b, matches)
	c.checkNewlySaved(a, b, matches)
	c.checkBackfilledMembers(b, matches)
	for member, match := range matches {
		c.GoNames[[2]string{member.Go, match.Go}] = true
	}
}

// checkNewlySaved looks for a member that rows may have set, and that stored values lack.
func (c *comparison) checkNewlySaved(older, newer *model.Type, matches map[*model.Field]*model.Field) {
	for _, b := range newer.Fields {
		wasTransient := func(a *model.Field) bool { return a.Transient && (matches[a] == b || a.Go == b.Go) }
		if !b.Transient && slices.ContainsFunc(older.Fields, wasTransient) {
			c.reportf(b.Pos, setChanged, "field %q of type %s was transient, so histories may replay to a value that is not stored; keep it transient, and add a saved field beside it", b.Text, newer.Go)
		}
	}
}

func (c *comparison) compareEnum(older, newer *model.Type) {
	ns := namespace[*model.Name]{
		before: older.Values, after: newer.Values,
		name: func(n *model.Name) *model.Name { return n },
		noun: always[*model.Name]("value"), owner: " of enum " + newer.Go,
		gone:  always[*model.Name](loss{enumValueRemoved, "stored values and histories that have it no longer load", keepIt}),
		alike: func(_, _ *model.Name) bool { return true },
	}
	matches, unmatched := ns.pair(c)
	taken := map[*model.Name]bool{}
	for a, b := range matches {
		c.GoNames[[2]string{older.Go + a.Go, newer.Go + b.Go}] = true
		if taken[b] {
			c.Merged[newer.Go+b.Go] = true
		}
		taken[b] = true
	}
	for _, b := range unmatched {
		c.reportf(b.Pos, added, "%s is new", ns.describe(b))
	}
}
