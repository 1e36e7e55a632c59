package analyse

import (
	"cmp"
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

// lastRows returns the last row of each cell that row covers.
func (p *pass) lastRows(row *model.Row) []*model.Row {
	var leaves []*model.State
	if row.Any {
		leaves = slices.DeleteFunc(p.m.Root.Leaves(), isFinal)
	}
	for _, s := range row.From {
		leaves = append(leaves, s.Leaves()...)
	}
	var last []*model.Row
	for _, leaf := range leaves {
		for _, event := range row.Events {
			cell := leaf.Cell(event)
			last = append(last, cell.Steps[len(cell.Steps)-1].Row)
		}
	}
	return last
}

func isFinal(s *model.State) bool { return s.Final }

// anyRowsWithoutStates reports an "any" row that stands for no state.
func anyRowsWithoutStates(p *pass) {
	if slices.ContainsFunc(p.m.States, func(s *model.State) bool { return !s.Final }) {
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
	for _, step := range steps(p.m) {
		after := cmp.Or(step.To, step.Source)
		for _, set := range step.Row.Set {
			if step.Row.Incomplete || after.HasField(set.Field.Text) || reported[set.Expr] {
				continue
			}
			p.Errorf(set.Pos, source.UnknownName, "cannot set %q: after this row the machine is in %s, which has no such field", set.Field.Text, describe(after))
			reported[set.Expr] = step.Row.Any // once is enough for all states
		}
	}
}

// unsuppliedFields reports a required field of a state that a step enters, if
// the step neither assigns it nor carries it over from a state that it leaves.
func unsuppliedFields(p *pass) {
	for cell, step := range steps(p.m) {
		if step.Row.Incomplete {
			continue
		}
		assigned := map[string]bool{}
		for _, assign := range step.Assigns {
			assigned[assign.Field.Text] = true
		}
		for _, s := range step.Entered {
			for _, field := range s.Fields {
				if field.Optional || assigned[field.Text] || cell.State.HasField(field.Text) {
					continue
				}
				p.Errorf(step.Row.Pos, source.UnsuppliedField,
					"nothing supplies field %q of state %q; add it to set or to the args of event %q, or make it optional",
					field.Text, s.Text, cell.Event.Text)
			}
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
