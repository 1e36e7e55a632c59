// Package layout arranges the resolved table into the branches of each event's
// method. The table repeats a row for every leaf that it covers; the layout has
// it once, so that the code grows with the spec. It imports the model and source.
package layout

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// mostListed is the most leaves that a branch lists when it could name their parent.
const mostListed = 16

// A Method tries its switches in order. A leaf is in at most one branch of each,
// and goes on to the next only if no row of that branch was taken.
type Method struct {
	Event    *model.Event
	Switches [][]*Branch
	// Chooses reports that the state alone does not tell which row is taken.
	Chooses bool
}

// A Branch is the rows of one state, or of "any", and the leaves in which they
// have the same effect. States that have the same rows share a branch.
type Branch struct {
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
	// Step is the row as it applies in the branch's first leaf.
	*model.Step
	// ClearsAlike reports that Cleared is the same in all the leaves.
	ClearsAlike bool
}

// Methods returns the method of each event, for a machine without errors.
func Methods(m *model.Machine) []*Method {
	heights := Heights(m)
	methods := make([]*Method, len(m.Events))
	for i, event := range m.Events {
		methods[i] = &Method{
			Event:    event,
			Switches: switches(branches(m, event, heights)),
			Chooses:  slices.ContainsFunc(event.Cells, func(cell *model.Cell) bool { return len(cell.Steps) > 1 }),
		}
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

// Keeper returns the innermost state that has fields and that a step does not
// leave, or else the root. The step leaves every active state with fields inside it.
func Keeper(step *model.Step) *model.State {
	s := step.Within
	for !s.IsRoot() && len(s.Fields) == 0 {
		s = s.Parent
	}
	return s
}

// branches returns an event's branches, those of inner states first.
func branches(m *model.Machine, event *model.Event, heights []int) []*Branch {
	owner := func(step *model.Step) *model.State {
		if step.Row.Any {
			return m.Root
		}
		return step.Source
	}
	var all []*Branch
	byEffect := map[string]*Branch{}
	for _, cell := range event.Cells {
		for rest := cell.Steps; len(rest) > 0; {
			from, n := owner(rest[0]), 1
			for n < len(rest) && owner(rest[n]) == from {
				n++
			}
			key := effectKey(heights[from.Index], rest[:n])
			if byEffect[key] == nil {
				byEffect[key] = newBranch(heights[from.Index], rest[:n])
				all = append(all, byEffect[key])
			}
			byEffect[key].add(cell, from, rest[:n])
			rest = rest[n:]
		}
	}
	slices.SortStableFunc(all, func(a, b *Branch) int { return cmp.Compare(a.height, b.height) })
	for _, b := range all {
		if b.height > 0 && len(b.Leaves) > mostListed && b.coversOwners(event) {
			b.Inside = b.owners
		}
	}
	return all
}

// effectKey is equal for steps that run the same code.
func effectKey(height int, steps []*model.Step) string {
	key := strconv.AppendInt(nil, int64(height), 10)
	for _, step := range steps {
		key = strconv.AppendInt(append(key, ' '), int64(step.Row.Number), 10)
		if step.To != nil {
			key = strconv.AppendInt(append(key, ':'), int64(Keeper(step).Index), 10)
		}
	}
	return string(key)
}

func newBranch(height int, steps []*model.Step) *Branch {
	b := &Branch{height: height, Alone: true}
	for _, step := range steps {
		b.Attempts = append(b.Attempts, Attempt{Step: step, ClearsAlike: true})
	}
	return b
}

// add takes in a leaf, whose cell has steps through owner.
func (b *Branch) add(cell *model.Cell, owner *model.State, steps []*model.Step) {
	b.Leaves = append(b.Leaves, cell.State)
	if len(b.owners) == 0 || b.owners[len(b.owners)-1] != owner {
		b.owners = append(b.owners, owner)
	}
	b.Alone = b.Alone && len(steps) == len(cell.Steps)
	b.Refusable = b.Refusable || cell.Refusable()
	for i, step := range steps {
		attempt := &b.Attempts[i]
		attempt.ClearsAlike = attempt.ClearsAlike && slices.Equal(attempt.Cleared, step.Cleared)
	}
}

// coversOwners reports whether the branch has every leaf of its owners that an
// inner state's row has not already taken for certain.
func (b *Branch) coversOwners(event *model.Event) bool {
	rest := b.Leaves
	for _, owner := range b.owners {
		for _, leaf := range owner.Leaves() {
			if len(rest) > 0 && rest[0] == leaf {
				rest = rest[1:]
			} else if excluded := owner.IsRoot() && leaf.Final; !excluded && !settledInside(leaf.Cell(event), owner) {
				return false
			}
		}
	}
	return true
}

// settledInside reports whether a cell ends in a row without guards, of a state
// that is inside outer.
func settledInside(cell *model.Cell, outer *model.State) bool {
	if cell == nil || cell.Refusable() {
		return false
	}
	last := cell.Steps[len(cell.Steps)-1]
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
