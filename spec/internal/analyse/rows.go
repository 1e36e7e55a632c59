package analyse

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// hiddenRows reports a row that always comes after one without a guard.
func hiddenRows(p *pass) {
	for _, row := range p.m.Rows {
		if row.Incomplete || len(p.takenFrom[row]) > 0 {
			continue
		}
		// An incomplete row may have lost its guard to a misspelt key.
		hiding := p.lastRows(row)
		if len(hiding) > 0 && !slices.ContainsFunc(hiding, func(r *model.Row) bool { return r.Incomplete }) {
			p.Errorf(row.Pos, source.UnreachableRow, "this row is never reached: the row at %s is tried first and has no guard", hiding[len(hiding)-1].Pos)
		}
	}
}

// lastRows returns the row that leaves it no turn, in each cell that row covers.
func (p *pass) lastRows(row *model.Row) []*model.Row {
	var leaves []*model.State
	if row.Any {
		leaves = slices.DeleteFunc(p.m.Root.Leaves(), (*model.State).Finishes)
	}
	for _, s := range row.From {
		leaves = append(leaves, s.Leaves()...)
	}
	var last []*model.Row
	for _, leaf := range leaves {
		for _, event := range p.m.EventsOf(row) {
			routes := leaf.Cell(event).Routes
			i := slices.IndexFunc(routes, func(r *model.Route) bool {
				return len(r.Row.Guards) == 0 && (!r.Row.Done || row.Done && slices.Contains(row.From, r.Source))
			})
			if i >= 0 {
				last = append(last, routes[i].Row)
			}
		}
	}
	return last
}

// impossibleConditions warns of an in or not_in that cannot hold in any state that
// its row comes from.
func impossibleConditions(p *pass) {
	for _, row := range p.m.Rows {
		sources := p.takenFrom[row]
		for _, guard := range row.Guards {
			mayHold := func(from *model.State) bool {
				return guard.Not && !from.Implies(guard.State) || !guard.Not && model.Together(from, guard.State)
			}
			if guard.State == nil || row.Incomplete || len(sources) == 0 || slices.ContainsFunc(sources, mayHold) || sources[0].Allows(source.FalseCondition) {
				continue
			}
			p.Warnf(guard.Pos, source.FalseCondition, "this row is never taken: the condition %q cannot hold in %s; name a state inside it or in another region", guard.Text(), describe(sources[0]))
		}
	}
}

// anyRowsWithoutStates reports an "any" row that stands for no state.
func anyRowsWithoutStates(p *pass) {
	if slices.ContainsFunc(p.m.States, func(s *model.State) bool { return !s.Finishes() }) {
		return
	}
	for _, row := range p.m.Rows {
		if row.Any {
			p.Errorf(row.Pos, source.UnreachableRow, "this row is never reached: every state is final")
		}
	}
}

// setsOutOfReach reports a set of a field that does not exist after the move.
func setsOutOfReach(p *pass) {
	reported := map[*model.Expr]bool{}
	for _, route := range routes(p.m) {
		after := cmp.Or(route.To, route.Source)
		for _, set := range route.Row.Set {
			if route.Row.Incomplete || reported[set.Expr] || mayHave(route, set.Field) {
				continue
			}
			p.Errorf(set.Pos, source.UnknownName, "cannot set %q: after this row the machine is in %s, which has no such field", set.Field.Text, describe(after))
			reported[set.Expr] = route.Row.Any // once is enough for all states
		}
	}
}

// mayHave reports whether a field exists after a route, or may if a history decides.
func mayHave(route *model.Route, field *model.Field) bool {
	for s := range route.Possible() {
		if s.HasField(field.Text) {
			return true
		}
	}
	return cmp.Or(route.Within, route.Source).HasField(field.Text)
}

// unsuppliedFields reports a required field of a state that a route enters, if
// the route neither assigns it nor carries it over from a state that it leaves.
func unsuppliedFields(p *pass) {
	for cell, route := range routes(p.m) {
		for _, carry := range route.Carried {
			has := func(leaf *model.State) bool { return leaf.HasField(carry.Field.Text) }
			if route.Row.Incomplete || cell.State.Accompanied(has) {
				continue
			}
			if slices.ContainsFunc(route.Resumed, func(history *model.State) bool { return history.Parent.In(carry.State) }) {
				p.Errorf(route.Row.Pos, source.UnsuppliedField, "nothing supplies field %q of state %q, since a history state remembers only the states inside its parent; to keep the value, declare it in a state that is not left, or else add it to set",
					carry.Field.Text, carry.State.Text)
				continue
			}
			when, args := "", ""
			if !slices.Contains(route.Entered, carry.State) {
				when = ", when no history state remembers it"
			}
			if !route.Row.Auto {
				args = fmt.Sprintf(" or to the args of event %q", cell.Event.Text)
			}
			p.Errorf(route.Row.Pos, source.UnsuppliedField, "nothing supplies field %q of state %q%s; add it to set%s, or make it optional",
				carry.Field.Text, carry.State.Text, when, args)
		}
	}
}

// unusedEvents warns of an event that no row names.
func unusedEvents(p *pass) {
	used := map[*model.Event]bool{}
	for _, row := range p.m.Rows {
		for _, event := range row.Events {
			used[event] = true
		}
	}
	for _, event := range p.m.Events {
		if !used[event] && !slices.Contains(event.Allow, source.UnusedEvent) {
			p.Warnf(event.Pos, source.UnusedEvent, "event %q has no row", event.Text)
		}
	}
}
