package outline

import (
	"slices"
	"strconv"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A FallbackFinder tells which rows to label "else": those that apply only
// because an earlier one did not. A row whose guard excludes those of all the
// earlier rows would be taken in any order, and needs no label.
type FallbackFinder struct {
	m *model.Machine
	// known has the answers by event and rows, which many leaves share.
	known map[string][]bool
}

// NewFallbackFinder returns the finder for a machine.
func NewFallbackFinder(m *model.Machine) *FallbackFinder {
	return &FallbackFinder{m, map[string][]bool{}}
}

// Among reports, for each of some routes of one cell, whether it is a fallback.
func (f *FallbackFinder) Among(event *model.Event, routes []*model.Route) []bool {
	key := strconv.AppendInt(nil, int64(event.Index), 10)
	for _, route := range routes {
		key = strconv.AppendInt(append(key, ' '), int64(route.Row.Number), 10)
	}
	if known, ok := f.known[string(key)]; ok {
		return known
	}
	fallbacks, guards := make([]bool, len(routes)), make([][]condition.Condition, len(routes))
	for i, route := range routes {
		guards[i] = condition.Guards(f.m, event, route.Row)
		fallbacks[i] = slices.ContainsFunc(guards[:i], func(earlier []condition.Condition) bool { return !condition.Exclusive(earlier, guards[i]) })
	}
	f.known[string(key)] = fallbacks
	return fallbacks
}

// ExclusiveRows returns the rows that are tried after others of the same state, and
// that are never a fallback for them.
func ExclusiveRows(m *model.Machine) map[*model.Row]bool {
	finder, exclusive := NewFallbackFinder(m), map[*model.Row]bool{}
	for _, event := range m.EventsAndAuto() {
		for _, cell := range event.Cells {
			for routes := cell.Routes; len(routes) > 1; {
				n := 1
				for n < len(routes) && routes[n].Source == routes[0].Source && routes[n].Row.Any == routes[0].Row.Any {
					n++
				}
				for i, fallback := range finder.Among(event, routes[:n])[1:] {
					row := routes[1+i].Row
					if soFar, known := exclusive[row]; soFar || !known {
						exclusive[row] = !fallback
					}
				}
				routes = routes[n:]
			}
		}
	}
	return exclusive
}
