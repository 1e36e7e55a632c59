package diagram

import (
	"slices"
	"strconv"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A fallbackFinder tells which rows to label "else": those that apply only
// because an earlier one did not. A row whose guard excludes those of all the
// earlier rows would be taken in any order, and needs no label.
type fallbackFinder struct {
	m *model.Machine
	// known has the answers by event and rows, which many leaves share.
	known map[string][]bool
}

func newFallbackFinder(m *model.Machine) *fallbackFinder {
	return &fallbackFinder{m, map[string][]bool{}}
}

// among reports, for each of some routes of one cell, whether it is a fallback.
func (f *fallbackFinder) among(event *model.Event, routes []*model.Route) []bool {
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

// inBoxes reports which routes of a cell are fallbacks among those that are
// drawn from the same box. That an inner state's rows come before an outer
// one's needs no mark in a picture.
func (f *fallbackFinder) inBoxes(cell *model.Cell) []bool {
	var fallbacks []bool
	for routes := cell.Routes; len(routes) > 0; {
		n := 1
		for n < len(routes) && routes[n].Source == routes[0].Source && routes[n].Row.Any == routes[0].Row.Any {
			n++
		}
		fallbacks, routes = append(fallbacks, f.among(cell.Event, routes[:n])...), routes[n:]
	}
	return fallbacks
}
