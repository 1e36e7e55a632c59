package fsm

// A Row is one of the spec's transitions, as it applies to one leaf state and
// one event.
type Row[S State] struct {
	// Number is the row's place, from 1, among the spec's transitions.
	Number int
	// From is a leaf state, and Event the name of an event.
	From  S
	Event string
	// To is the leaf that the row leads to, or zero if it leaves no state.
	To S
	// Guards holds the text of the conditions that must all hold.
	Guards []string
	// Ignore reports that the row succeeds and changes nothing.
	Ignore bool
}

// Rows returns the resolved table: by state, then by event, then in the order
// that the rows are tried. Parent states, lists and "any" are expanded.
func (d *Definition[M, S, E]) Rows() []Row[S] {
	var rows []Row[S]
	for from, steps := range d.steps() {
		for _, event := range d.table.Events {
			for _, s := range steps[event.Name] {
				row := Row[S]{Number: s.Number, From: S(from), Event: s.Event, To: s.To, Ignore: s.Ignore}
				for _, guard := range s.Guards {
					row.Guards = append(row.Guards, guard.If)
				}
				rows = append(rows, row)
			}
		}
	}
	return rows
}
