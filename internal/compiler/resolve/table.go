// Package resolve works out what the rows of a spec do. It gives each leaf and
// event a cell, which lists the rows to try in order, each as a route with the
// states that it leaves and enters and the fields that it changes.
//
// It judges nothing but size: a row that can never be taken gets no route, and a
// field that nothing supplies gets no value. Package analyse reports those. It
// imports only internal/compiler.
package resolve

import (
	"iter"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A resolver holds what the routes of one machine share.
type resolver struct {
	m *model.Machine
	// rowsFrom has each state's rows in file order, and the "any" rows at the root.
	rowsFrom map[*model.State][]*model.Row
	// invariants has those that each row can break.
	invariants map[*model.Row][]*model.Invariant
	// lineages has that of each leaf. Routes take slices of it, and so need no lists of their own.
	lineages map[*model.State][]*model.State
	arrivals map[arrivalKey]*arrival
}

// Table fills in the cells of m's leaves and events, and the fields of its
// invariants. If they would be too large it reports that, and returns false.
func Table(m *model.Machine, report *source.Report) bool {
	r := &resolver{m: m, rowsFrom: map[*model.State][]*model.Row{}, lineages: map[*model.State][]*model.State{}, arrivals: map[arrivalKey]*arrival{}}
	for _, row := range m.Rows {
		if row.Any {
			r.rowsFrom[m.Root] = append(r.rowsFrom[m.Root], row)
		}
		for _, s := range row.From {
			r.rowsFrom[s] = append(r.rowsFrom[s], row)
		}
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

// rowsAt yields the rows that cover a leaf in the order that they are tried:
// innermost state first, "any" last. With each comes the state through which it
// applies.
func (r *resolver) rowsAt(leaf *model.State) iter.Seq2[*model.Row, *model.State] {
	return func(yield func(*model.Row, *model.State) bool) {
		for owner := range leaf.Lineage() {
			from := owner
			if owner.IsRoot() {
				if from = leaf.ValueIn(owner); leaf.Finishes() {
					return
				}
			}
			for _, row := range r.rowsFrom[owner] {
				if !yield(row, from) {
					return
				}
			}
		}
	}
}

// fill builds the cells of a leaf.
func (r *resolver) fill(leaf *model.State) {
	cells := map[*model.Event]*model.Cell{}
	done := map[*model.Row]bool{}
	for row, from := range r.rowsAt(leaf) {
		// A row that names both a state and its parent applies once.
		if len(row.From) > 1 {
			if done[row] {
				continue
			}
			done[row] = true
		}
		for _, event := range r.m.EventsOf(row) {
			cell := cells[event]
			if cell == nil {
				cell = &model.Cell{State: leaf, Event: event}
				cells[event] = cell
				leaf.Cells, event.Cells = append(leaf.Cells, cell), append(event.Cells, cell)
			}
			if len(cell.Routes) == 0 || cell.Refusable() && !followsDone(cell, row, from) {
				cell.Routes = append(cell.Routes, r.route(cell, row, from))
			}
		}
	}
	slices.SortFunc(leaf.Cells, func(a, b *model.Cell) int { return a.Event.Index - b.Event.Index })
}

// followsDone reports whether a row with done comes after one from the same state
// that has no other condition.
func followsDone(cell *model.Cell, row *model.Row, from *model.State) bool {
	last := cell.Routes[len(cell.Routes)-1]
	return row.Done && last.Row.Done && last.Source == from && len(last.Row.Guards) == 0
}
