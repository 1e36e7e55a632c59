package resolve

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// route works out what a row does in one cell, where it applies through from.
func (r *resolver) route(cell *model.Cell, row *model.Row, from *model.State) *model.Route {
	route := &model.Route{Row: row, Source: from, Assigns: slices.Clip(row.Set), Invariants: r.invariants[row]}
	if row.To == nil {
		return route
	}
	route.To, route.Within = row.To.InitialLeaf(), r.within(row, from)
	lineage := r.lineages[cell.State]
	route.Exited = slices.Clip(lineage[:slices.Index(lineage, route.Within)])

	key := arrivalKey{row, cell.Event, route.Within}
	if r.arrivals[key] == nil {
		r.arrivals[key] = r.arrive(key)
	}
	arrival := r.arrivals[key]
	route.Entry, route.Assigns, route.Carried = arrival.entry, arrival.assigns, arrival.carried
	for _, s := range route.Exited {
		for _, field := range s.Fields {
			if !arrival.kept[field.Text] {
				route.Cleared = append(route.Cleared, r.m.Field(field.Text))
			}
		}
	}
	return route
}

// within returns the innermost state that a row neither leaves nor enters.
func (r *resolver) within(row *model.Row, from *model.State) *model.State {
	parents := []uint16{uint16(row.To.Parent.Index)}
	for _, to := range row.AlsoTo {
		parents = append(parents, uint16(to.Parent.Index))
	}
	return r.states[r.order.Within(uint16(from.Index), row.Local, parents)]
}

// An arrival is the part of a route that does not depend on the leaf that it leaves.
type arrival struct {
	entry   model.Entry
	assigns []model.Assign
	carried []model.Carry
	// kept has the names of the fields that do not become zero.
	kept map[string]bool
}

type arrivalKey struct {
	row    *model.Row
	event  *model.Event
	within *model.State
}

// arrive fills the fields of the states entered from the event's arguments. Without
// an argument or a record, a field gets its start, or zero if it is optional. Any other is carried over.
func (r *resolver) arrive(key arrivalKey) *arrival {
	a := &arrival{entry: model.Enter(key.within, key.row.Targets()...), assigns: slices.Clip(key.row.Set), kept: map[string]bool{}}
	assigned := map[string]bool{}
	for _, set := range key.row.Set {
		assigned[set.Field.Text], a.kept[set.Field.Text] = true, true
	}
	for s, recorded := range a.entry.Possible() {
		for _, field := range s.Fields {
			switch arg := model.FieldNamed(key.event.Args, field.Text); {
			case assigned[field.Text]:
			case arg != nil:
				a.assigns = append(a.assigns, model.Assign{Field: r.m.Field(field.Text), Arg: arg, Pos: key.row.Pos})
				assigned[field.Text], a.kept[field.Text] = true, true
			case !recorded && !field.Optional && field.Start == nil:
				a.carried, a.kept[field.Text] = append(a.carried, model.Carry{State: s, Field: field}), true
			}
		}
	}
	return a
}
