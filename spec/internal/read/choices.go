package read

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

// choice reads a name, or a map of a name and a condition. Either result may be nil.
func (r *reader) choice(item *node) (name *node, condition *model.Expr) {
	if item.Kind != yamltree.Map {
		return item, nil
	}
	rec := r.record(item, choiceShape)
	if n := rec.get("if"); n != nil {
		condition = r.expr(n)
	} else if rec.flawed {
		condition = badExpr(item.Pos)
	}
	return r.require(rec, "name"), condition
}

// formerStateNames reads a state's was. The names with a condition wait for splits.
func (r *reader) formerStateNames(s *model.State, was *node) {
	for _, item := range oneOrMore(was) {
		former, condition := r.choice(item)
		switch {
		case !r.isName(former, "state"):
		case condition != nil:
			i := slices.IndexFunc(r.m.Splits, func(split *model.Split) bool { return split.Name == former.Text })
			if i < 0 {
				i, r.m.Splits = len(r.m.Splits), append(r.m.Splits, &model.Split{Name: former.Text})
			}
			r.m.Splits[i].Choices = append(r.m.Splits[i].Choices, model.Choice{State: s, If: condition, Pos: former.Pos})
		case slices.Contains(s.Was, former.Text):
		case r.byFormerName[former.Text] != nil:
			r.Errorf(former.Pos, source.DuplicateName, "the state name %q is already used at %s; to split that state, give all but one a condition, as in was: [{name: %s, if: data.total > 0}]",
				former.Text, r.states.taken[former.Text], former.Text)
		case r.states.reserve(former):
			s.Was, r.byFormerName[former.Text] = append(s.Was, former.Text), s
		}
	}
}

// splits ends each with the state that takes its name without a condition.
func (r *reader) splits() {
	for _, split := range r.m.Splits {
		at, last := split.Choices[0].Pos, r.byFormerName[split.Name]
		switch {
		case r.states.byName[split.Name] != nil:
			r.Errorf(at, source.DuplicateName, "state %q is still in the spec, so every machine that enters it would be moved on loading; give it a new name, with was: [%s]", split.Name, split.Name)
			continue
		case last == nil:
			r.Errorf(at, source.MissingKey, "no state takes the former name %q if no condition holds; give one of them was: [%s]", split.Name, split.Name)
			continue
		}
		split.Choices = append(split.Choices, model.Choice{State: last, Pos: r.states.taken[split.Name]})
		for _, choice := range split.Choices {
			if s := choice.State; r.canShare(choice, split) && !slices.Contains(s.Was, split.Name) {
				s.Was = append(s.Was, split.Name)
			}
		}
	}
}

// canShare checks one of the states that take a split name.
func (r *reader) canShare(choice model.Choice, split *model.Split) bool {
	switch s := choice.State; {
	case s.IsHistory():
		r.Errorf(choice.Pos, source.BadValue, "history state %q is never active, so it cannot share the former name %q; write was: [%s] on one history state and nowhere else", s.Text, split.Name, split.Name)
	case s.IsRegion():
		r.Errorf(choice.Pos, source.BadValue, "region %q is active whenever %q is, so it cannot share the former name %q; put that on a state inside it", s.Text, s.Parent.Text, split.Name)
	case !canRestIn(s) && slices.ContainsFunc(split.Choices, func(other model.Choice) bool { return canRestIn(other.State) }):
		r.Errorf(choice.Pos, source.BadValue, "state %q is a parent, in which no machine can rest; put the former name %q on a state inside it, such as %q", s.Text, split.Name, s.InitialLeaf().Text)
	default:
		return true
	}
	return false
}

// canRestIn reports whether s can be the state of a machine or of a region.
func canRestIn(s *model.State) bool { return s.IsLeaf() || s.Parallel }

// regionBackfills reads the states that regions are in where nothing is stored for them.
func (r *reader) regionBackfills() {
	for _, s := range r.m.States {
		switch n := r.backfills[s]; {
		case n == nil:
		case !s.IsRegion():
			r.Errorf(n.Pos, source.BadValue, "only a region has a backfill, and state %q is not directly inside a parallel one; put it on a field, or use was to take over another state's machines", s.Text)
		case s.IsLeaf():
			r.Errorf(n.Pos, source.BadValue, "region %q has no states of its own, so stored machines are in it already; remove backfill", s.Text)
		case s.Parallel:
			r.Errorf(n.Pos, source.BadValue, "region %q is parallel; put backfill on each of the regions inside it", s.Text)
		default:
			r.regionBackfill(s, n)
		}
	}
}

func (r *reader) regionBackfill(region *model.State, n *node) {
	items := oneOrMore(n)
	if len(items) == 0 {
		r.Errorf(n.Pos, source.BadValue, "backfill needs a state, such as %q", region.InitialLeaf().Text)
	}
	for i, item := range items {
		name, condition := r.choice(item)
		s, ok := lookup(r, r.states, name)
		switch isLast := i == len(items)-1; {
		case !ok:
		case !s.Inside(region) || s.IsHistory():
			r.Errorf(name.Pos, source.BadValue, "the backfill of region %q is a state inside it, such as %q, and %q is not", region.Text, region.InitialLeaf().Text, s.Text)
		case !canRestIn(s):
			r.Errorf(name.Pos, source.BadValue, "state %q is a parent, in which no machine can rest; name a state inside it, such as %q", s.Text, s.InitialLeaf().Text)
		case isLast && condition != nil:
			r.Errorf(item.Pos, source.MissingKey, "region %q needs a state if no condition holds; end the list with a plain name, such as %q", region.Text, region.InitialLeaf().Text)
		case !isLast && condition == nil:
			r.Errorf(item.Pos, source.BadValue, "the first state that fits is taken, so all but the last need a condition, as in {name: %s, if: data.total > 0}", s.Text)
		default:
			r.checkInnerRegions(region, s, name.Pos)
			region.Backfill = append(region.Backfill, model.Choice{State: s, If: condition, Pos: name.Pos})
		}
	}
}

// checkInnerRegions checks that a region's backfill leaves no region inside it without a state.
func (r *reader) checkInnerRegions(region, target *model.State, at source.Pos) {
	for _, inner := range target.Implied() {
		if inner.Inside(region) && inner.Field != nil && !target.Inside(inner) && r.backfills[inner] == nil {
			r.Errorf(at, source.MissingKey, "region %q is active with %q, so it needs a state too; give it backfill: %s", inner.Text, target.Text, inner.InitialLeaf().Text)
		}
	}
}
