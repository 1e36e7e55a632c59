package fsmimpl

import (
	"iter"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl/roworder"
)

// A Row is a [Transition] as it applies to one leaf and one event.
type Row struct {
	*Transition
	// Event is empty for an automatic row.
	Event string
	// Source is the state through which it applies: the leaf or an ancestor.
	Source uint16
	// Exited and Entered are the states that it leaves and enters, unless the machine is a [Chart].
	Exited, Entered []uint16
}

// leafCells has the rows of one leaf.
type leafCells struct {
	// cells has the rows for each event, in the order of the events.
	cells [][]Row
	// byEvent has the same, if there are too many to search.
	byEvent map[string][]Row
}

// mostSearched is the most cells that are quicker to search than to look up.
const mostSearched = 12

// buildOrder lets the table expand its own rows. The compiler knows the result, but to write
// it out would take the states times the rows.
func (t *Table) buildOrder() {
	states := make([]roworder.State, len(t.States))
	for s, state := range t.States {
		states[s] = roworder.State{Parent: state.Parent, Parallel: state.Parallel, Finishes: state.Final}
	}
	numbers := map[string]int{}
	for i, event := range t.Events {
		numbers[event.Name] = i
	}
	rows := make([]roworder.Row, len(t.Transitions))
	for i, row := range t.Transitions {
		rows[i] = roworder.Row{From: row.From, Any: row.Any, HasGuards: len(row.Guards) > 0, Done: row.Done}
		for _, event := range row.Events {
			rows[i].Events = append(rows[i].Events, numbers[event])
		}
		if len(row.Events) == 0 {
			rows[i].Events = []int{len(t.Events)}
		}
	}
	t.order = roworder.New(states, rows)
}

// AllRows yields each leaf with each of its rows: by event, with the automatic rows last, and
// then in the order that they are tried.
func (t *Table) AllRows() iter.Seq2[uint16, Row] {
	t.Prepare()
	isChart := t.isChart()
	return func(yield func(uint16, Row) bool) {
		for _, leaf := range t.AllStates() {
			if !t.IsLeaf(leaf) {
				continue
			}
			for _, try := range t.order.Tries(leaf) {
				if !yield(leaf, t.row(leaf, try, isChart)) {
					return
				}
			}
		}
	}
}

func (t *Table) row(leaf uint16, try roworder.Try, isChart bool) Row {
	row := Row{Transition: &t.Transitions[try.Row], Source: try.Source}
	if try.Event < len(t.Events) {
		row.Event = t.Events[try.Event].Name
	}
	if row.To == 0 || isChart {
		return row
	}
	within := t.Within(row.Transition, try.Source)
	depth, up := len(t.tree[within].up), t.tree[leaf].up
	row.Exited = slices.Clip(up[:len(up)-depth])
	row.Entered = slices.Clip(t.tree[t.Arrival(row.Transition, row.To)].down[depth:])
	return row
}

// Within returns the innermost state that a row with a target neither leaves nor enters.
func (t *Table) Within(row *Transition, source uint16) uint16 {
	parents := append([]uint16{row.To}, row.AlsoTo...)
	for i, target := range parents {
		if !t.resumes(row, target) {
			parents[i] = t.States[target].Parent
		}
	}
	return t.order.Within(source, row.Local, parents)
}

// Rows returns those of a leaf for an event, in the order that they are tried.
func (t *Table) Rows(leaf uint16, event string) []Row {
	all := t.cells.Load()
	if all == nil {
		t.cellsOnce.Do(t.buildCells)
		all = t.cells.Load()
	}
	own := &(*all)[leaf]
	if own.byEvent != nil {
		return own.byEvent[event]
	}
	for _, rows := range own.cells {
		if rows[0].Event == event {
			return rows
		}
	}
	return nil
}

// Taken returns the row that generated code took. number matters only if there are several.
func (t *Table) Taken(leaf uint16, event string, number int) *Row {
	rows := t.Rows(leaf, event)
	if len(rows) == 1 {
		return &rows[0]
	}
	return &rows[slices.IndexFunc(rows, func(row Row) bool { return row.Number == number })]
}

// buildCells is put off, because a program that only calls a machine's methods seldom needs them.
func (t *Table) buildCells() {
	all := make([]leafCells, len(t.States))
	for leaf, row := range t.AllRows() {
		cells := all[leaf].cells
		if len(cells) == 0 || cells[len(cells)-1][0].Event != row.Event {
			cells = append(cells, nil)
		}
		cells[len(cells)-1] = append(cells[len(cells)-1], row)
		all[leaf].cells = cells
	}
	for leaf, own := range all {
		if len(own.cells) <= mostSearched {
			continue
		}
		all[leaf].byEvent = map[string][]Row{}
		for _, rows := range own.cells {
			all[leaf].byEvent[rows[0].Event] = rows
		}
	}
	t.cells.Store(&all)
}

// Offers reports whether one of the leaves has a row for an event, other than an ignore row.
func (t *Table) Offers(leaves []uint16, event string) bool {
	return slices.ContainsFunc(leaves, func(leaf uint16) bool {
		return slices.ContainsFunc(t.Rows(leaf, event), func(row Row) bool { return !row.Ignore })
	})
}

// Arrival follows one of a row's targets through the initial states, as far as a
// leaf, a parallel state, or a parent in which a history decides.
func (t *Table) Arrival(row *Transition, s uint16) uint16 {
	if t.resumes(row, s) {
		return s
	}
	for s != 0 && t.States[s].Initial != 0 {
		s = t.States[s].Initial
	}
	return s
}

// resumes reports whether one of a row's targets is a history of parent.
func (t *Table) resumes(row *Transition, parent uint16) bool {
	return slices.ContainsFunc(t.Histories, func(h History) bool { return h.Parent == parent && slices.Contains(row.Histories, h.Name) })
}
