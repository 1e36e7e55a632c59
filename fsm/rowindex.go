package fsm

import (
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A rowIndex has the table's rows by leaf state. Programs that only call a machine's
// methods need it only for a refusal inside regions.
type rowIndex[S State] struct {
	states []stateRows[S]
}

type stateRows[S State] struct {
	// cells is in the order of the events, with that of the automatic rows last.
	cells []cell[S]
	// byEvent has their places, if there are too many to search.
	byEvent map[string]int
	// up is the state and then its ancestors, and down the reverse. Moves share parts of them.
	up, down []S
}

// mostSearched is the most cells that are quicker to search than to look up.
const mostSearched = 12

// A cell has the rows of one leaf for one event, in the order that they are tried.
type cell[S State] struct {
	event string
	rows  []leafRow[S]
}

// A leafRow is a row as it applies to one leaf state.
type leafRow[S State] struct {
	*fsmimpl.Row[S]
	// exited and entered are set unless the machine is a chart.
	exited, entered []S
}

// index returns the row index, which the first call builds.
func (d *Definition[M, S, E]) index() *rowIndex[S] {
	if index := d.rows.Load(); index != nil {
		return index
	}
	return d.buildIndex()
}

func (d *Definition[M, S, E]) buildIndex() *rowIndex[S] {
	d.indexOnce.Do(func() {
		index := &rowIndex[S]{make([]stateRows[S], len(d.table.States))}
		for _, s := range d.table.AllStates() {
			parent, own := &index.states[d.table.States[s].Parent], []S{s}
			index.states[s].up, index.states[s].down = slices.Concat(own, parent.up), slices.Concat(parent.down, own)
		}
		for i := range d.table.Rows {
			row := &d.table.Rows[i]
			for _, from := range row.From {
				r := leafRow[S]{Row: row}
				if depth := len(index.states[row.Within].up); row.To != 0 && d.chart == nil {
					up := index.states[from].up
					r.exited, r.entered = slices.Clip(up[:len(up)-depth]), slices.Clip(index.states[row.To].down[depth:])
				}
				index.states[from].add(r)
			}
		}
		d.rows.Store(index)
	})
	return d.rows.Load()
}

// add relies on the table's rows being grouped by event.
func (s *stateRows[S]) add(row leafRow[S]) {
	if len(s.cells) == 0 || s.cells[len(s.cells)-1].event != row.Event {
		s.cells = append(s.cells, cell[S]{event: row.Event})
	}
	last := &s.cells[len(s.cells)-1]
	last.rows = append(last.rows, row)
	if len(s.cells) > mostSearched {
		if s.byEvent == nil {
			s.byEvent = map[string]int{}
		}
		for i := len(s.byEvent); i < len(s.cells); i++ {
			s.byEvent[s.cells[i].event] = i
		}
	}
}

// rows returns those of a leaf for an event.
func (index *rowIndex[S]) rows(leaf S, event string) []leafRow[S] {
	s := &index.states[leaf]
	if s.byEvent != nil {
		if i, ok := s.byEvent[event]; ok {
			return s.cells[i].rows
		}
		return nil
	}
	for i := range s.cells {
		if s.cells[i].event == event {
			return s.cells[i].rows
		}
	}
	return nil
}

// offers reports whether one of the leaves has a row for an event, other than an ignore row.
func (index *rowIndex[S]) offers(leaves []S, event string) bool {
	return slices.ContainsFunc(leaves, func(leaf S) bool {
		return slices.ContainsFunc(index.rows(leaf, event), func(row leafRow[S]) bool { return !row.Ignore })
	})
}

// keep returns a list that equals states and does not share its array. That allocates
// nothing if they lead straight up or down the tree.
func (index *rowIndex[S]) keep(states []S) []S {
	n := len(states)
	if n == 0 {
		return nil
	}
	if up := index.states[states[0]].up; len(up) >= n && slices.Equal(up[:n], states) {
		return up[:n:n]
	}
	if down := index.states[states[n-1]].down; len(down) >= n && slices.Equal(down[len(down)-n:], states) {
		return slices.Clip(down[len(down)-n:])
	}
	return append(make([]S, 0, n), states...)
}
