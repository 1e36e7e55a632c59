package analyse

import (
	"maps"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// restartedParallels warns of a row that has both ends inside a parallel state, and
// leaves it all the same.
func restartedParallels(p *pass) {
	for _, route := range routes(p.m) {
		for _, left := range slices.Backward(route.Exited) {
			leadsInside := func(to *model.State) bool { return to.Inside(left) && (!to.IsHistory() || to.Parent != left) }
			if !left.Parallel || route.Row.Incomplete || !route.Source.Inside(left) || !slices.ContainsFunc(route.Row.Targets(), leadsInside) || route.Source.Allows(source.RestartsParallel) {
				continue
			}
			mend := "to move two regions, give each a row for the event"
			switch to := route.Row.To; {
			case len(route.Row.AlsoTo) > 0 || model.Apart(route.Source, to):
			case to.Inside(route.Source) && !route.Source.Parallel:
				mend = "to move only this region, add local: true"
			default:
				mend = "to move only one region, write the row between states inside it"
			}
			p.Warnf(route.Row.Pos, source.RestartsParallel, "this row leaves the parallel state %q and enters it again, which restarts all of its regions; %s", left.Text, mend)
			break
		}
	}
}

// A setter is a row that sets a field, as it applies through one state in some leaves.
type setter struct {
	*model.Route
	set    model.Assign
	value  condition.Code
	leaves []*model.State
	// conditions has its guards, and that its source is active.
	conditions []condition.Condition
}

// fieldsSetTwice reports two rows that one step can take together, if they set the same
// field to different expressions.
func fieldsSetTwice(p *pass) {
	if !p.m.HasRegions() {
		return
	}
	for _, event := range p.m.EventsAndAuto() {
		byField := p.setters(event)
		for _, field := range slices.Sorted(maps.Keys(byField)) {
			setters := byField[field]
			for i, later := range setters {
				if j := slices.IndexFunc(setters[:i], later.clashesWith); j >= 0 {
					p.Errorf(later.set.Pos, source.SetTwice, "this row and the one at %s can be taken together, in different regions, and both set %q; give each region a field of its own, or set it in one row",
						setters[j].Row.Pos, field)
				}
			}
		}
	}
}

// setters returns those of an event by the name of their field, in the order of their rows.
func (p *pass) setters(event *model.Event) map[string][]*setter {
	type key struct {
		value  *model.Expr
		source *model.State
	}
	known, byField := map[key]*setter{}, map[string][]*setter{}
	for _, cell := range event.Cells {
		for _, route := range cell.Routes {
			for _, set := range route.Row.Set {
				k := key{set.Expr, route.Source}
				if known[k] == nil {
					known[k] = &setter{Route: route, set: set, value: condition.CodeOf(p.m, event, set.Expr), conditions: append(condition.Guards(p.m, event, route.Row), condition.In(route.Source, true))}
					byField[set.Field.Text] = append(byField[set.Field.Text], known[k])
				}
				known[k].leaves = append(known[k].leaves, cell.State)
			}
		}
	}
	for _, setters := range byField {
		slices.SortStableFunc(setters, func(a, b *setter) int { return a.Row.Number - b.Row.Number })
	}
	return byField
}

// clashesWith reports whether one step can give the field two values. Both expressions
// read the old data, so the same words give the same value.
func (s *setter) clashesWith(other *setter) bool {
	return !slices.Equal(s.value, other.value) && s.takenWith(other)
}

// takenWith reports whether one leaf can pick s while another picks other, and both
// be taken. Of the rows of one region's own states, a step takes only one.
func (s *setter) takenWith(other *setter) bool {
	if s.Row == other.Row || s.Row.Incomplete || other.Row.Incomplete || s.Source.Region() == other.Source.Region() ||
		s.Conflicts(other.Route) || condition.Exclusive(s.conditions, other.conditions) {
		return false
	}
	return slices.ContainsFunc(s.leaves, func(a *model.State) bool {
		return slices.ContainsFunc(other.leaves, func(b *model.State) bool { return model.Apart(a, b) })
	})
}
