package diagram

import (
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A move is one label, and the states from which it leads to one target. Rows
// that differ only in their from are one move.
type move struct {
	event *model.Event
	label []string
	// ignored is whether the event is ignored whatever the data.
	ignored bool
	// to is nil if no state is left.
	to *model.State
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
		text string
		to   *model.State
		any  bool
	}
	var all []*move
	fallbacks := newFallbackFinder(m)
	byKey := map[key]*move{}
	for _, event := range m.Events {
		for _, cell := range event.Cells {
			for i, fallback := range fallbacks.inBoxes(cell) {
				route := cell.Routes[i]
				k := key{strings.Join(labelParts(event, route.Row, fallback), " "), route.Row.To, route.Row.Any}
				if byKey[k] == nil {
					byKey[k] = newMove(event, route.Row, fallback)
					all = append(all, byKey[k])
				}
				byKey[k].addSource(route.Source)
			}
		}
	}
	for _, mv := range all {
		slices.SortFunc(mv.from, func(a, b *model.State) int { return a.Index - b.Index })
	}
	slices.SortStableFunc(all, func(a, b *move) int { return a.rowNumber - b.rowNumber })
	return all
}

func newMove(event *model.Event, row *model.Row, fallback bool) *move {
	mv := &move{event: event, to: row.To, any: row.Any, has: map[*model.State]bool{}, rowNumber: row.Number}
	switch {
	case row.To != nil:
		mv.label = wrap(labelParts(event, row, fallback), arrowWidth)
	case row.Ignore && len(row.Guards) == 0 && !fallback:
		mv.ignored = true
	default:
		mv.label = []string{noteLine(event, row, fallback)}
	}
	return mv
}

func (mv *move) addSource(s *model.State) {
	if !mv.has[s] {
		mv.has[s], mv.from = true, append(mv.from, s)
	}
}
