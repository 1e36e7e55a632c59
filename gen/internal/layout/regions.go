package layout

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// holder returns the region, or the root, whose field tells which of a region's own
// states are active. That is the region itself unless it has no field.
func holder(region *model.State) *model.State {
	if region.Field != nil {
		return region
	}
	return region.Anchor().Region()
}

// cellsByRegion splits an event's cells by the regions of the states that own their
// routes. The new cells are for the values of the holder's field, in file order.
func cellsByRegion(event *model.Event) map[*model.State][]*model.Cell {
	byRegion := map[*model.State][]*model.Cell{}
	for _, cell := range event.Cells {
		for _, route := range cell.Routes {
			region := route.Owner().Region()
			cells, value := byRegion[region], cell.State.ValueIn(holder(region))
			if len(cells) == 0 || cells[len(cells)-1].State != value {
				cells = append(cells, &model.Cell{State: value, Event: event})
			}
			last := cells[len(cells)-1]
			byRegion[region], last.Routes = cells, append(last.Routes, route)
		}
	}
	for _, cells := range byRegion {
		for _, cell := range cells {
			cell.Routes = model.MergeRoutes(cell.Routes)
		}
	}
	return byRegion
}

// canPickTogether reports whether states of two regions have rows for an event, and
// can be active together.
func canPickTogether(event *model.Event) bool {
	isSource := map[*model.State]bool{}
	for _, cell := range event.Cells {
		for _, route := range cell.Routes {
			isSource[route.Source] = true
		}
	}
	// If any two of them are apart, two that follow each other are, or else one is around another.
	sources := slices.SortedFunc(maps.Keys(isSource), model.FileOrder)
	for i, s := range sources {
		if i > 0 && model.Apart(sources[i-1], s) {
			return true
		}
		for outer := range s.Region().Lineage() {
			if outer != s.Region() && isSource[outer] {
				return true
			}
		}
	}
	return false
}

// canConflict reports whether a row may leave another picker's region.
func (m *Method) canConflict() bool {
	for _, p := range m.Pickers {
		for attempt := range p.Attempts() {
			isLeft := func(other *Picker) bool { return other != p && other.Region.Inside(attempt.Within) }
			if attempt.To != nil && slices.ContainsFunc(m.Pickers, isLeft) {
				return true
			}
		}
	}
	return false
}

// ByFirstLeaf returns the pickers in the order in which their rows are first tried, if
// each active leaf tries its own in turn and none picks one.
func (m *Method) ByFirstLeaf() []*Picker {
	// A first region has the same first leaf as the states around it.
	leader := func(p *Picker) *model.State {
		region := p.Region
		for !region.IsRoot() && region == region.Parent.Children[0] {
			region = region.Parent.Region()
		}
		return region
	}
	return slices.SortedStableFunc(slices.Values(m.Pickers), func(a, b *Picker) int { return model.FileOrder(leader(a), leader(b)) })
}

// Outcomes returns what p can pick, in the order of the rows: one attempt for each
// row and each of its Withins.
func (p *Picker) Outcomes() []Attempt {
	order := func(a, b Attempt) int {
		if a.Row != b.Row || a.Within == nil {
			return cmp.Compare(a.Row.Number, b.Row.Number)
		}
		return model.FileOrder(a.Within, b.Within)
	}
	var outcomes []Attempt
	for _, attempt := range slices.SortedStableFunc(p.Attempts(), order) {
		if last := len(outcomes) - 1; last >= 0 && order(outcomes[last], attempt) == 0 {
			outcomes[last].Left = slices.Concat(outcomes[last].Left, attempt.Left)
		} else {
			outcomes = append(outcomes, attempt)
		}
	}
	return outcomes
}
