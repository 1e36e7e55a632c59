package picture

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A move is one label, and the states from which it leads to the same targets.
// Rows that differ only in their from are one move.
type move struct {
	event string
	label []string
	// remark goes under the label of an arrow.
	remark string
	// ignored and deferred are whether the event is so whatever the data.
	ignored, deferred bool
	// to is nil if no state is left.
	to []*Box
	// any is whether it comes from an "any" row.
	any bool
	// from is in state order, and has is the same as a set.
	from []uint16
	has  map[uint16]bool
	// rowNumber and eventNumber place it in the order of the spec.
	rowNumber, eventNumber int
}

// moves reads the rows of each leaf, so a row is drawn only from where it can be taken.
func (p *Picture) moves() []*move {
	type key struct {
		text, remark, to string
		any              bool
	}
	var all []*move
	byKey := map[key]*move{}
	var previous fsmimpl.Row
	var previousLeaf uint16
	for leaf, row := range p.table.AllRows() {
		// That an inner state's rows come before an outer one's needs no mark in a picture.
		follows := leaf == previousLeaf && row.Event == previous.Event && row.Source == previous.Source && row.Any == previous.Any
		previousLeaf, previous = leaf, row
		fallback := follows && !row.Exclusive
		parts, to := p.labelParts(row, fallback), p.targets(row)
		k := key{strings.Join(parts, " "), Remark(p.table, row.Transition, row.Source), joinIDs(to), row.Any}
		mv := byKey[k]
		if mv == nil {
			mv = p.newMove(row, parts, fallback)
			mv.remark, mv.to = k.remark, to
			all, byKey[k] = append(all, mv), mv
		}
		if !mv.has[row.Source] {
			mv.has[row.Source], mv.from = true, append(mv.from, row.Source)
		}
	}
	for _, mv := range all {
		slices.Sort(mv.from)
	}
	slices.SortStableFunc(all, func(a, b *move) int { return cmp.Or(a.rowNumber-b.rowNumber, a.eventNumber-b.eventNumber) })
	return all
}

func (p *Picture) newMove(row fsmimpl.Row, parts []string, fallback bool) *move {
	mv := &move{event: row.Event, any: row.Any, has: map[uint16]bool{}, rowNumber: row.Number}
	mv.eventNumber = slices.IndexFunc(p.table.Events, func(e fsmimpl.Event) bool { return e.Name == row.Event })
	switch {
	case row.To != 0:
		mv.label = wrap(parts, arrowWidth)
	case (row.Ignore || row.Defer) && len(row.Guards) == 0 && !fallback:
		mv.ignored, mv.deferred = row.Ignore, row.Defer
	default:
		mv.label = []string{noteLine(row, parts, fallback)}
	}
	return mv
}

// targets returns the boxes of the states and history states that a row enters.
func (p *Picture) targets(row fsmimpl.Row) []*Box {
	if row.To == 0 {
		return nil
	}
	var boxes []*Box
	for _, s := range append([]uint16{row.To}, row.AlsoTo...) {
		b := p.states[s]
		for _, name := range row.Histories {
			if p.histories[name].Frame == p.states[s] {
				b = p.histories[name]
			}
		}
		boxes = append(boxes, b)
	}
	return boxes
}

// exceptions returns the states that "any" stands for and that never reach the move.
func (mv *move) exceptions(table *fsmimpl.Table) []uint16 {
	var states []uint16
	for _, leaf := range table.OnlyLeaves(table.AllStates()) {
		if s := table.Outermost(leaf); !table.States[s].Final && !mv.has[s] {
			states = append(states, s)
		}
	}
	return slices.Compact(states)
}
