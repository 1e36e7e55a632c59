package diff

import (
	"cmp"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A placedStep is a step, with the leaf and the event that it is for.
type placedStep struct {
	*model.Step
	*rowCode
	cell *model.Cell
}

// target returns the leaf that the machine is in afterwards.
func (s placedStep) target() *model.State { return cmp.Or(s.To, s.cell.State) }

// rowCode has the expressions of a row on one event, in the form in which they
// are compared. All the steps of that row and event share it.
type rowCode struct {
	guards []condition.Condition
	values map[*model.Expr]condition.Code
}

type rowOnEvent struct {
	row   *model.Row
	event *model.Event
}

// stepsOf returns the steps of a cell of m. The cell may be nil.
func (c *comparison) stepsOf(m *model.Machine, cell *model.Cell) []placedStep {
	if cell == nil {
		return nil
	}
	all := make([]placedStep, len(cell.Steps))
	for i, step := range cell.Steps {
		key := rowOnEvent{step.Row, cell.Event}
		code := c.rowCode[key]
		if code == nil {
			code = &rowCode{guards: condition.Guards(m, cell.Event, step.Row), values: map[*model.Expr]condition.Code{}}
			for _, set := range step.Row.Set {
				code.values[set.Expr] = condition.CodeOf(m, cell.Event, set.Expr)
			}
			c.rowCode[key] = code
		}
		all[i] = placedStep{step, code, cell}
	}
	return all
}

func (c *comparison) sameGuards(a, b placedStep) bool { return c.Equivalent(a.guards, b.guards) }

// sameStep reports whether an old step and a new one take the same events, if
// they are offered them, and leave the same value.
func (c *comparison) sameStep(a, b placedStep) bool { return c.sameGuards(a, b) && c.sameEffect(a, b) }
