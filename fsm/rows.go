package fsm

import "slices"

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
	// parent if that is parallel, or if a history decides what is entered in it.
	To S
	// Guards holds the text of the conditions that must all hold.
	Guards []string
	// Ignore reports that the row succeeds and changes nothing.
	Ignore bool

	// AlsoTo is like To, for the rest of a list of targets.
	AlsoTo []S `json:",omitzero"`
	// Histories names the targets that are histories.
	Histories []string `json:",omitzero"`
	// Local, Done and Defer are the row's keys of those names.
	Local, Done, Defer bool `json:",omitzero"`
}

// Rows returns the resolved table: by state, then by event with the automatic rows
// last, then in the order that the rows are tried. Parent states, lists and "any"
// are expanded.
func (d *Definition[M, S, E]) Rows() []Row[S] {
	var rows []Row[S]
	for from, state := range d.index().states {
		for _, cell := range state.cells {
			for _, r := range cell.rows {
				rows = append(rows, d.describeRow(S(from), r))
			}
		}
	}
	return rows
}

func (d *Definition[M, S, E]) describeRow(from S, r leafRow[S]) Row[S] {
	row := Row[S]{Number: r.Number, From: from, Event: r.Event, To: r.To, Ignore: r.Ignore}
	for _, guard := range r.Guards {
		row.Guards = append(row.Guards, guard.If)
	}
	if len(d.table.Transitions) == 0 { // a file of the first release
		return row
	}
	written := &d.table.Transitions[r.Number-1]
	row.Histories, row.Local, row.Done, row.Defer = slices.Clone(written.Histories), written.Local, written.Done, written.Defer
	for _, target := range written.AlsoTo {
		row.AlsoTo = append(row.AlsoTo, d.table.Arrival(written, target))
	}
	return row
}
