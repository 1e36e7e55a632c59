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

// among reports, for each of some steps of one cell, whether it is a fallback.
func (f *fallbackFinder) among(event *model.Event, steps []*model.Step) []bool {
	key := strconv.AppendInt(nil, int64(event.Index), 10)
	for _, step := range steps {
		key = strconv.AppendInt(append(key, ' '), int64(step.Row.Number), 10)
	}
	if known, ok := f.known[string(key)]; ok {
		return known
	}
	fallbacks, guards := make([]bool, len(steps)), make([][]condition.Condition, len(steps))
	for i, step := range steps {
		guards[i] = condition.Guards(f.m, event, step.Row)
		fallbacks[i] = slices.ContainsFunc(guards[:i], func(earlier []condition.Condition) bool { return !condition.Exclusive(earlier, guards[i]) })
	}
	f.known[string(key)] = fallbacks
	return fallbacks
}

// inBoxes reports which steps of a cell are fallbacks among those that are
// drawn from the same box. That an inner state's rows come before an outer
// one's needs no mark in a picture.
func (f *fallbackFinder) inBoxes(cell *model.Cell) []bool {
	var fallbacks []bool
	for steps := cell.Steps; len(steps) > 0; {
		n := 1
		for n < len(steps) && steps[n].Source == steps[0].Source && steps[n].Row.Any == steps[0].Row.Any {
			n++
		}
		fallbacks, steps = append(fallbacks, f.among(cell.Event, steps[:n])...), steps[n:]
	}
	return fallbacks
}
