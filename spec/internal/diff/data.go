package diff

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

func fieldSubject(f *model.Field) subject { return subject{fmt.Sprintf("field %q", f.Text), f.Pos} }

// compareData compares the data fields, and then where each one exists.
func (c *comparison) compareData() {
	ns := c.fieldNamespace(dataFields(c.before), dataFields(c.after), "field", "")
	matches := c.compareSaved(ns)
	owners, byName := map[string][]*model.State{}, map[string]*model.Field{}
	for _, a := range ns.before {
		byName[a.Text] = a
	}
	for _, s := range c.before.RootAndStates() {
		for _, field := range slices.Concat(s.Fields, s.Retired) {
			if match := matches[byName[field.Text]]; match != nil {
				c.Fields[field] = match
			}
			if !field.Retired {
				c.declarers[field.Text] = append(c.declarers[field.Text], s)
			}
			if c.writesField(field) && c.writesState(s) {
				owners[field.Text] = append(owners[field.Text], s)
			}
		}
	}
	merged := map[*model.Field][]*model.Field{}
	for _, a := range ns.before {
		b := matches[a]
		if b == nil {
			continue
		}
		if !a.Retired {
			c.oldNames[b] = append(c.oldNames[b], a.Text)
		}
		c.compareScope(a, b, owners[a.Text])
		for _, other := range merged[b] {
			if slices.ContainsFunc(owners[a.Text], func(s *model.State) bool {
				return slices.ContainsFunc(owners[other.Text], func(t *model.State) bool { return model.Together(s, t) })
			}) {
				c.reportMerge(other, a, b)
			}
		}
		merged[b] = append(merged[b], a)
	}
}

// compareScope asks whether a field still exists wherever the states that own it are active.
func (c *comparison) compareScope(a, b *model.Field, owners []*model.State) {
	isLive := c.loadsWhere(func(s *model.State) bool { return s.HasField(b.Text) })
	isKnown := c.loadsWhere(func(s *model.State) bool { return s.HasField(b.Text) || declared(s.Implied(), b.Text) != nil })
	var lostBy, retiredBy []*model.State
	for _, owner := range owners {
		lacking, has := &retiredBy, isLive
		switch {
		case c.after.Root.HasField(b.Text) || owner.Accompanied(isLive):
			continue
		case !owner.Accompanied(isKnown):
			lacking, has = &lostBy, isKnown
		case b.Retired || model.FieldNamed(owner.Fields, a.Text) == nil:
			continue // compareSaved has said it all
		}
		for _, leaf := range owner.Leaves() {
			if !has(leaf) {
				*lacking = append(*lacking, c.standIn(leaf))
			}
		}
	}
	lostBy = slices.Compact(lostBy)
	if len(lostBy) > 0 {
		c.breakf(fieldSubject(a), lostBy[0].Pos, fieldMoved, "field %q is no longer in %s, so values stored there no longer load; declare it there too, with retired: true or as optional", b.Text, listStates(lostBy))
	}
	retiredBy = slices.Compact(retiredBy)
	if len(retiredBy) > 0 {
		c.reportf(retiredBy[0].Pos, retired, "field %q is now retired in %s; what is stored still loads, and loses it at the next save", b.Text, listStates(retiredBy))
		c.reportRetired(fieldSubject(a))
	}
}

// loadsWhere returns a test of whether a machine in an old leaf is sure to be loaded in a
// state that passes test. One that is not stored or does not load passes.
func (c *comparison) loadsWhere(test func(*model.State) bool) func(leaf *model.State) bool {
	return func(leaf *model.State) bool {
		for s := range leaf.Lineage() {
			if c.loads[s] && all(c.states[s], test) {
				return true
			}
		}
		return !c.dropped[leaf] && c.leaves[leaf] == nil
	}
}

// standIn returns the new state to name for an old leaf that loads.
func (c *comparison) standIn(leaf *model.State) *model.State {
	for !c.loads[leaf] {
		leaf = leaf.Parent
	}
	return c.states[leaf][0]
}
