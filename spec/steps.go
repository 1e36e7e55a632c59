package spec

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// step works out what a row does in one cell.
func (r *reader) step(cell *model.Cell, row *model.Row, from *model.State) *model.Step {
	step := &model.Step{Row: row, Source: from, Assigns: slices.Clip(row.Set)}
	after := from
	if row.To != nil {
		step.To, step.Within = row.To.InitialLeaf(), domain(from, row.To)
		step.Exited = below(cell.State, step.Within)
		step.Entered = below(step.To, step.Within)
		slices.Reverse(step.Entered)
		after = step.To
		r.supply(step, cell.Event)
	}
	for _, set := range row.Set {
		if !after.HasField(set.Field.Text) && !r.doubtful[row] {
			r.Errorf(set.Pos, source.UnknownName, "cannot set %q: after this row the machine is in %s, which has no such field", set.Field.Text, describe(after))
			r.doubtful[row] = row.Any // once is enough for all states
		}
	}
	for _, invariant := range r.m.Invariants {
		if slices.ContainsFunc(row.Set, func(set model.Assign) bool { return slices.Contains(invariant.Fields, set.Field) }) {
			step.Invariants = append(step.Invariants, invariant)
		}
	}
	return step
}

// domain returns the innermost state that properly contains both ends of a
// row. As in SCXML's external transitions, everything below it is left and
// entered, even when one end contains the other.
func domain(from, to *model.State) *model.State {
	outer := from.Parent
	for !to.Parent.In(outer) {
		outer = outer.Parent
	}
	return outer
}

// below returns leaf and its ancestors inside outer, innermost first.
func below(leaf, outer *model.State) []*model.State {
	var states []*model.State
	for s := leaf; s != outer; s = s.Parent {
		states = append(states, s)
	}
	return states
}

// supply finds a value for each field of the states entered, and clears the
// rest of the fields of the states left.
func (r *reader) supply(step *model.Step, event *model.Event) {
	var left []*model.Field
	for _, s := range step.Exited {
		left = append(left, s.Fields...)
	}
	filled := map[string]bool{}
	for _, set := range step.Row.Set {
		filled[set.Field.Text] = true
	}
	for _, s := range step.Entered {
		for _, field := range s.Fields {
			switch arg := model.FieldNamed(event.Args, field.Text); {
			case filled[field.Text] || arg == nil && field.Optional:
				continue
			case arg != nil:
				step.Assigns = append(step.Assigns, model.Assign{Field: r.fields.byName[field.Text], Arg: arg, Pos: step.Row.Pos})
			case model.FieldNamed(left, field.Text) == nil && !r.doubtful[step.Row]:
				r.Errorf(step.Row.Pos, source.UnsuppliedField,
					"nothing supplies field %q of state %q; add it to set or to the args of event %q, or make it optional",
					field.Text, s.Text, event.Text)
			}
			filled[field.Text] = true
		}
	}
	for _, field := range left {
		if !filled[field.Text] {
			step.Cleared = append(step.Cleared, r.fields.byName[field.Text])
		}
	}
}
