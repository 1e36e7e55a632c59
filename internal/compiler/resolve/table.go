// Package resolve works out what the rows of a spec do. It gives each leaf and
// event a cell, which lists the rows to try in order, each as a route with the
// states that it leaves and enters and the fields that it changes.
//
// It judges nothing but size: a row that can never be taken gets no route, and a
// field that nothing supplies gets no value. Package analyse reports those. It
// imports only internal/compiler and roworder, which the runtime shares.
package resolve

import (
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl/roworder"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A resolver holds what the routes of one machine share.
type resolver struct {
	m     *model.Machine
	order *roworder.Order
	// states and events are by the numbers that the order knows them by.
	states []*model.State
	events []*model.Event
	// invariants has those that each row can break.
	invariants map[*model.Row][]*model.Invariant
	// lineages has that of each leaf. Routes take slices of it, and so need no lists of their own.
	lineages map[*model.State][]*model.State
	arrivals map[arrivalKey]*arrival
}

// Table fills in the cells of m's leaves and events, and the fields of its
// invariants. If they would be too large it reports that, and returns false.
func Table(m *model.Machine, report *source.Report) bool {
	r := &resolver{
		m: m, order: orderOf(m), states: m.RootAndStates(), events: m.EventsAndAuto(),
		lineages: map[*model.State][]*model.State{}, arrivals: map[arrivalKey]*arrival{},
	}
	leaves := m.Root.Leaves()
	if !r.tableFits(leaves, report) || !r.findInvariants(report) {
		return false
	}
	for _, leaf := range leaves {
		r.lineages[leaf] = slices.Collect(leaf.Lineage())
		r.fill(leaf)
	}
	return viewsFit(m, report)
}

func orderOf(m *model.Machine) *roworder.Order {
	states := []roworder.State{{}}
	for _, s := range m.States {
		states = append(states, roworder.State{Parent: uint16(s.Parent.Index), Parallel: s.Parallel, Finishes: s.Finishes()})
	}
	rows := make([]roworder.Row, len(m.Rows))
	for i, row := range m.Rows {
		rows[i] = roworder.Row{Any: row.Any, HasGuards: len(row.Guards) > 0, Done: row.Done}
		for _, s := range row.From {
			rows[i].From = append(rows[i].From, uint16(s.Index))
		}
		for _, event := range m.EventsOf(row) {
			rows[i].Events = append(rows[i].Events, event.Index)
		}
	}
	return roworder.New(states, rows)
}

// fill builds the cells of a leaf.
func (r *resolver) fill(leaf *model.State) {
	var cell *model.Cell
	for _, try := range r.order.Tries(uint16(leaf.Index)) {
		if event := r.events[try.Event]; cell == nil || cell.Event != event {
			cell = &model.Cell{State: leaf, Event: event}
			leaf.Cells, event.Cells = append(leaf.Cells, cell), append(event.Cells, cell)
		}
		cell.Routes = append(cell.Routes, r.route(cell, r.m.Rows[try.Row], r.states[try.Source]))
	}
}
