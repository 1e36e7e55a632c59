package diagram

import (
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A move is one label, and the states from which it leads to the same targets.
// Rows that differ only in their from are one move.
type move struct {
	event *model.Event
	label []string
	// remark goes under the label of an arrow.
	remark string
	// ignored and deferred are whether the event is so whatever the data.
	ignored, deferred bool
	// to is nil if no state is left.
	to []*model.State
	// any is whether it comes from an "any" row.
	any bool
	// from is in state order, and has is the same as a set.
	from []*model.State
	has  map[*model.State]bool
	// rowNumber places it in the order of the spec.
	rowNumber int
}

// moves reads the table, so a row is drawn only from where it can be taken.
func moves(m *model.Machine) []*move {
	type key struct {
		text, remark, to string
		any              bool
	}
	var all []*move
	fallbacks := newFallbackFinder(m)
	byKey := map[key]*move{}
	for _, event := range m.EventsAndAuto() {
		for _, cell := range event.Cells {
			for i, fallback := range fallbacks.inBoxes(cell) {
				route := cell.Routes[i]
				row := route.Row
				k := key{strings.Join(labelParts(event, route, fallback), " "), remark(route), joinNames(row.Targets(), stateName), row.Any}
				if byKey[k] == nil {
					byKey[k] = newMove(event, route, fallback)
					all = append(all, byKey[k])
				}
				byKey[k].addSource(route.Source)
			}
		}
	}
	for _, mv := range all {
		slices.SortFunc(mv.from, model.FileOrder)
	}
	slices.SortStableFunc(all, func(a, b *move) int { return a.rowNumber - b.rowNumber })
	return all
}

func newMove(event *model.Event, route *model.Route, fallback bool) *move {
	row := route.Row
	mv := &move{event: event, remark: remark(route), to: row.Targets(), any: row.Any, has: map[*model.State]bool{}, rowNumber: row.Number}
	switch {
	case row.To != nil:
		mv.label = wrap(labelParts(event, route, fallback), arrowWidth)
	case (row.Ignore || row.Defer) && len(row.Guards) == 0 && !fallback:
		mv.ignored, mv.deferred = row.Ignore, row.Defer
	default:
		mv.label = []string{noteLine(event, route, fallback)}
	}
	return mv
}

// exceptions returns the states that "any" stands for and that never reach the move.
func (mv *move) exceptions(root *model.State) []*model.State {
	var states []*model.State
	for _, leaf := range root.Leaves() {
		if s := leaf.ValueIn(root); !s.Finishes() && !mv.has[s] {
			states = append(states, s)
		}
	}
	return slices.Compact(states)
}

func (mv *move) addSource(s *model.State) {
	if !mv.has[s] {
		mv.has[s], mv.from = true, append(mv.from, s)
	}
}
