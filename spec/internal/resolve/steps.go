package resolve

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// step works out what a row does in one cell, where it applies through from.
func (r *resolver) step(cell *model.Cell, row *model.Row, from *model.State) *model.Step {
	step := &model.Step{Row: row, Source: from, Assigns: slices.Clip(row.Set), Invariants: r.invariants[row]}
	if row.To != nil {
		step.To, step.Within = row.To.InitialLeaf(), domain(from, row.To)
		step.Exited = r.routes[cell.State].upTo(step.Within)
		step.Entered = r.routes[step.To].downFrom(step.Within)
		r.moveFields(step, cell.Event)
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

// A route is the states between a leaf and the root, in both orders. Steps take
// slices of it, and so need no lists of their own.
type route struct{ up, down []*model.State }

func newRoute(leaf *model.State) route {
	up := slices.Collect(leaf.Lineage())
	down := slices.Clone(up)
	slices.Reverse(down)
	return route{up, down}
}

// upTo returns the states inside outer, innermost first.
func (r route) upTo(outer *model.State) []*model.State {
	return slices.Clip(r.up[:slices.Index(r.up, outer)])
}

// downFrom returns the states inside outer, outermost first.
func (r route) downFrom(outer *model.State) []*model.State {
	return slices.Clip(r.down[slices.Index(r.down, outer)+1:])
}

// moveFields fills the fields of the states entered from the event's arguments,
// and clears those of the states left that are neither assigned nor carried over.
func (r *resolver) moveFields(step *model.Step, event *model.Event) {
	kept := map[string]bool{}
	for _, set := range step.Row.Set {
		kept[set.Field.Text] = true
	}
	for _, s := range step.Entered {
		for _, field := range s.Fields {
			if kept[field.Text] {
				continue
			}
			arg := model.FieldNamed(event.Args, field.Text)
			if arg != nil {
				step.Assigns = append(step.Assigns, model.Assign{Field: r.m.Field(field.Text), Arg: arg, Pos: step.Row.Pos})
			}
			// Without an argument, an optional field starts as zero and any other is carried over.
			kept[field.Text] = arg != nil || !field.Optional
		}
	}
	for _, s := range step.Exited {
		for _, field := range s.Fields {
			if !kept[field.Text] {
				step.Cleared = append(step.Cleared, r.m.Field(field.Text))
			}
		}
	}
}
