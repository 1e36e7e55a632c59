// Package layout arranges the resolved table into the branches of each event's
// method. The table repeats a row for every leaf that it covers; the layout has
// it once, so that the code grows with the spec. It imports the model and source.
package layout

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// mostListed is the most leaves that a branch lists when it could name their parent.
const mostListed = 16

// A Method is the code for one event, or for the automatic rows.
type Method struct {
	Event *model.Event
	// Pickers has those of the regions with rows for the event, inner ones first and
	// otherwise in file order. The states outside any region have the last.
	Pickers []*Picker
	// Together reports that several of them can pick a row in one step. If not, the
	// first row that is picked is the step. Conflicts reports that two of those rows
	// may leave the same state.
	Together, Conflicts bool
	// Chooses reports, for a machine that is no chart, that the state alone does not
	// tell which row is taken.
	Chooses bool
}

// A Picker picks at most one row among those of one region's own states. It tries its
// switches in order. A leaf is in at most one branch of each, and goes on to the next
// only if no row of that branch was picked.
type Picker struct {
	// Region is the root for the states outside any region.
	Region   *model.State
	Switches [][]*Branch
}

// A Branch is the rows of one state, or of "any", and the leaves in which they
// have the same effect. States that have the same rows share a branch.
type Branch struct {
	// Leaves are values of the field of Holder, which is a region or the root. So here
	// a parallel state counts as a leaf.
	Holder *model.State
	Leaves []*model.State
	// Inside, if it is set, has the states to test for in place of Leaves: parents,
	// or the root for "any". Such a branch is alone in its switch.
	Inside []*model.State
	// Attempts are tried in order.
	Attempts []Attempt
	// Alone reports that none of the leaves has other rows for the event.
	Alone bool
	// Refusable reports that in one of the leaves, guards can refuse the event.
	Refusable bool

	// owners are the states whose rows these are, and height is theirs.
	owners []*model.State
	height int
}

// An Attempt is one row of a branch.
type Attempt struct {
	// Route is the row as it applies in the branch's first leaf.
	*model.Route
	// ClearsAlike reports that Cleared is the same in all the leaves.
	ClearsAlike bool
	// Left has the children of Within that it leaves, in one leaf or another.
	Left []*model.State
}

// Methods returns the method of each event and then of the automatic rows, for a
// machine without errors.
func Methods(m *model.Machine) []*Method {
	heights, chart, regions := Heights(m), m.IsChart(), m.HasRegions()
	var methods []*Method
	for _, event := range m.EventsAndAuto() {
		method := &Method{Event: event}
		method.Chooses = !chart && slices.ContainsFunc(event.Cells, func(cell *model.Cell) bool { return len(cell.Routes) > 1 })
		cells := map[*model.State][]*model.Cell{m.Root: event.Cells}
		if regions {
			cells = cellsByRegion(event)
		}
		for _, region := range slices.SortedFunc(maps.Keys(cells), model.InnerFirst) {
			method.Pickers = append(method.Pickers, &Picker{region, switches(branches(region, cells[region], heights, chart))})
		}
		method.Together = regions && canPickTogether(event)
		method.Conflicts = method.Together && method.canConflict()
		methods = append(methods, method)
	}
	return methods
}

// Heights returns, by state index, how many levels of states there are inside it.
// No leaf is in two states of one height.
func Heights(m *model.Machine) []int {
	heights := make([]int, len(m.States)+1)
	for _, s := range slices.Backward(m.States) {
		heights[s.Parent.Index] = max(heights[s.Parent.Index], heights[s.Index]+1)
	}
	return heights
}

// Keeper returns the innermost state that has fields and that a route does not
// leave, or else the root. The route leaves every active state with fields inside it.
func Keeper(route *model.Route) *model.State {
	s := route.Within
	for !s.IsRoot() && len(s.Fields) == 0 {
		s = s.Parent
	}
	return s
}

// branches returns those of a region's cells for one event, those of inner states first.
func branches(region *model.State, cells []*model.Cell, heights []int, chart bool) []*Branch {
	owner := (*model.Route).Owner
	var all []*Branch
	byEffect := map[string]*Branch{}
	for _, cell := range cells {
		for rest := cell.Routes; len(rest) > 0; {
			from, n := owner(rest[0]), 1
			for n < len(rest) && owner(rest[n]) == from {
				n++
			}
			key := effectKey(heights[from.Index], rest[:n], chart)
			if byEffect[key] == nil {
				byEffect[key] = newBranch(holder(region), heights[from.Index], rest[:n])
				all = append(all, byEffect[key])
			}
			byEffect[key].add(cell, from, rest[:n])
			rest = rest[n:]
		}
	}
	slices.SortStableFunc(all, func(a, b *Branch) int { return cmp.Compare(a.height, b.height) })
	for _, b := range all {
		if b.height > 0 && len(b.Leaves) > mostListed && b.coversOwners(cells) {
			b.Inside = b.owners
		}
	}
	return all
}

// effectKey is equal for routes that run the same code.
func effectKey(height int, routes []*model.Route, chart bool) string {
	key := strconv.AppendInt(nil, int64(height), 10)
	for _, route := range routes {
		key = strconv.AppendInt(append(key, ' '), int64(route.Row.Number), 10)
		switch {
		case route.Row.Done:
			key = strconv.AppendInt(append(key, '@'), int64(route.Source.Index), 10)
		case route.To != nil && chart:
			key = strconv.AppendInt(append(key, ':'), int64(route.Within.Index), 10)
		case route.To != nil:
			key = strconv.AppendInt(append(key, ':'), int64(Keeper(route).Index), 10)
		}
	}
	return string(key)
}

func newBranch(holder *model.State, height int, routes []*model.Route) *Branch {
	b := &Branch{Holder: holder, height: height, Alone: true}
	for _, route := range routes {
		b.Attempts = append(b.Attempts, Attempt{Route: route, ClearsAlike: true})
	}
	return b
}

// add takes in a leaf, whose cell has routes through owner.
func (b *Branch) add(cell *model.Cell, owner *model.State, routes []*model.Route) {
	b.Leaves = append(b.Leaves, cell.State)
	b.owners = appendNew(b.owners, owner)
	b.Alone = b.Alone && len(routes) == len(cell.Routes)
	b.Refusable = b.Refusable || cell.Refusable() && !routes[0].Row.Auto
	for i, route := range routes {
		attempt := &b.Attempts[i]
		attempt.ClearsAlike = attempt.ClearsAlike && slices.Equal(attempt.Cleared, route.Cleared)
		if n := len(route.Exited); n > 0 {
			attempt.Left = appendNew(attempt.Left, route.Exited[n-1])
		}
	}
}

// appendNew appends s unless it is the last of the states already.
func appendNew(states []*model.State, s *model.State) []*model.State {
	if len(states) > 0 && states[len(states)-1] == s {
		return states
	}
	return append(states, s)
}

// coversOwners reports whether the branch has every leaf of its owners that an
// inner state's row has not already taken for certain.
func (b *Branch) coversOwners(cells []*model.Cell) bool {
	for _, owner := range b.owners {
		for _, leaf := range owner.Leaves() {
			value := leaf.ValueIn(b.Holder)
			if _, has := slices.BinarySearchFunc(b.Leaves, value, model.FileOrder); has || owner.IsRoot() && leaf.Finishes() {
				continue
			}
			i, found := slices.BinarySearchFunc(cells, value, func(cell *model.Cell, s *model.State) int { return model.FileOrder(cell.State, s) })
			if !found || !settledInside(cells[i], owner) {
				return false
			}
		}
	}
	return true
}

// settledInside reports whether a cell ends in a row without guards, of a state
// that is inside outer.
func settledInside(cell *model.Cell, outer *model.State) bool {
	if cell.Refusable() {
		return false
	}
	last := cell.Routes[len(cell.Routes)-1]
	return !last.Row.Any && last.Source != outer && last.Source.In(outer)
}

// switches packs branches, in order, into as few switches as it can.
func switches(branches []*Branch) [][]*Branch {
	var all [][]*Branch
	// taken has the leaves of the last switch, and is nil if that is full.
	var taken map[*model.State]bool
	for _, b := range branches {
		if taken == nil || b.Inside != nil || slices.ContainsFunc(b.Leaves, func(leaf *model.State) bool { return taken[leaf] }) {
			all, taken = append(all, nil), map[*model.State]bool{}
		}
		all[len(all)-1] = append(all[len(all)-1], b)
		for _, leaf := range b.Leaves {
			taken[leaf] = true
		}
		if b.Inside != nil {
			taken = nil
		}
	}
	for _, cases := range all {
		slices.SortFunc(cases, func(a, b *Branch) int { return cmp.Compare(a.Leaves[0].Index, b.Leaves[0].Index) })
	}
	return all
}
