package fsm

import (
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A Row is one of the spec's transitions, as it applies to one leaf state and
// one event.
type Row[S State] struct {
	// Number is the row's place, from 1, among the spec's transitions.
	Number int
	// From is a leaf state, and Event the name of an event. That is empty for an
	// automatic row.
	From  S
	Event string
	// To is the leaf that the row leads to, or zero if it leaves no state. It is a
	// parent if that is parallel, or if a history state decides what is entered in it.
	To S
	// Guards holds the text of the conditions that must all hold.
	Guards []string
	// Ignore reports that the row succeeds and changes nothing.
	Ignore bool

	// AlsoTo is like To, for the rest of a list of targets.
	AlsoTo []S `json:",omitzero"`
	// Histories names the targets that are history states.
	Histories []string `json:",omitzero"`
	// Local, Done and Defer are the row's keys of those names.
	Local, Done, Defer bool `json:",omitzero"`
}

// Rows returns the resolved table: by state, then by event with the automatic rows
// last, then in the order that the rows are tried. Parent states, lists and "any"
// are expanded.
func (d *Definition[M, S, E]) Rows() []Row[S] {
	var rows []Row[S]
	for _, r := range describeRows(d.plain.Table) {
		rows = append(rows, Row[S]{
			Number: r.Number, From: S(r.from), Event: r.Event, To: S(r.to), Guards: r.guards, Ignore: r.Ignore,
			AlsoTo: fsmimpl.CastStates[S](r.alsoTo), Histories: r.histories, Local: r.Local, Done: r.Done, Defer: r.Defer,
		})
	}
	return rows
}

// A describedRow has the parts of a [Row] that the table does not have as they are.
type describedRow struct {
	fsmimpl.Row
	from, to          uint16
	alsoTo            []uint16
	guards, histories []string
}

func describeRows(table *fsmimpl.Table) (rows []describedRow) {
	for leaf, row := range table.AllRows() {
		r := describedRow{Row: row, from: leaf, to: table.Arrival(row.Transition, row.To), histories: slices.Clone(row.Histories)}
		for _, guard := range row.Guards {
			r.guards = append(r.guards, guard.If)
		}
		for _, target := range row.AlsoTo {
			r.alsoTo = append(r.alsoTo, table.Arrival(row.Transition, target))
		}
		rows = append(rows, r)
	}
	return rows
}
