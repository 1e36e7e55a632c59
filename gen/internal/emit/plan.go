package emit

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A plan groups the table into the cases of each event's switch, and numbers
// what the methods and the runtime's table must agree on.
type plan struct {
	branches map[*model.Event][]*branch
	// tests has the guards that do not read the event, by their number less 1,
	// and testNumbers that number by their text.
	tests       []*model.Expr
	testNumbers map[string]int
}

// A branch is the cells of one event that try the same rows to the same effect,
// but for the fields that they clear.
type branch struct {
	cells []*model.Cell
	// guardSlots and invariantSlots say, by step, where each refusal stands
	// among the rejections of a state.
	guardSlots, invariantSlots [][]int
}

func (b *branch) steps() []*model.Step { return b.cells[0].Steps }

func (b *branch) leaves() []*model.State {
	leaves := make([]*model.State, len(b.cells))
	for i, cell := range b.cells {
		leaves[i] = cell.State
	}
	return leaves
}

func newPlan(m *model.Machine) *plan {
	p := &plan{branches: map[*model.Event][]*branch{}, testNumbers: map[string]int{}}
	// A state's first slots are its illegal moves, one for each event.
	freeSlots := slices.Repeat([]int{len(m.Events)}, len(m.States)+1)
	for _, event := range m.Events {
		p.branches[event] = group(event.Cells)
		for _, b := range p.branches[event] {
			b.assignSlots(freeSlots)
		}
	}
	for _, row := range m.Rows {
		for _, guard := range row.Guards {
			if len(guard.If.Reads(goexpr.Event)) == 0 && p.testNumbers[guard.If.Text] == 0 {
				p.tests = append(p.tests, guard.If)
				p.testNumbers[guard.If.Text] = len(p.tests)
			}
		}
	}
	return p
}

func group(cells []*model.Cell) []*branch {
	var branches []*branch
	byEffect := map[string]*branch{}
	for _, cell := range cells {
		var effect []byte
		for _, step := range cell.Steps {
			effect = fmt.Append(effect, step.Row.Number, len(step.Entered), ";")
		}
		b := byEffect[string(effect)]
		if b == nil {
			b = &branch{}
			byEffect[string(effect)], branches = b, append(branches, b)
		}
		b.cells = append(b.cells, cell)
	}
	return branches
}

// assignSlots gives the branch's refusals the same slots in all its states. Of
// two failed guards, the one to blame has the lower slot: those with an else
// come first, and then the order is that of the rows.
func (b *branch) assignSlots(freeSlots []int) {
	slot := 0
	for _, cell := range b.cells {
		slot = max(slot, freeSlots[cell.State.Index])
	}
	for _, step := range b.steps() {
		b.guardSlots = append(b.guardSlots, make([]int, len(step.Row.Guards)))
		b.invariantSlots = append(b.invariantSlots, make([]int, len(step.Invariants)))
	}
	for _, explained := range []bool{true, false} {
		for i, step := range b.steps() {
			for j, guard := range step.Row.Guards {
				if (guard.Else != "") == explained {
					b.guardSlots[i][j], slot = slot, slot+1
				}
			}
		}
	}
	for _, slots := range b.invariantSlots {
		for j := range slots {
			slots[j], slot = slot, slot+1
		}
	}
	for _, cell := range b.cells {
		freeSlots[cell.State.Index] = slot
	}
}

// hasChoice reports whether the state alone does not tell which row takes event.
func hasChoice(event *model.Event) bool {
	return slices.ContainsFunc(event.Cells, func(c *model.Cell) bool { return len(c.Steps) > 1 })
}
