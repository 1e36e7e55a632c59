package diff

import (
	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A placedRoute is a route, with the leaf and the event that it is for.
type placedRoute struct {
	*model.Route
	*rowCode
	machine *model.Machine
	cell    *model.Cell
}

// ends returns the states that the route is sure to enter, or else the leaf in which it stays.
func (s placedRoute) ends() []*model.State {
	if s.To == nil {
		return []*model.State{s.cell.State}
	}
	return s.Entered
}

// rowCode has the expressions of a row on one event, in the form in which they
// are compared. All the routes of that row and event share it.
type rowCode struct {
	guards []condition.Condition
	values map[*model.Expr]condition.Code
}

type rowOnEvent struct {
	row   *model.Row
	event *model.Event
	// done is the state that the row waits for, or nil.
	done *model.State
}

// routesOf returns the routes of a cell of m. The cell may be nil.
func (c *comparison) routesOf(m *model.Machine, cell *model.Cell) []placedRoute {
	if cell == nil {
		return nil
	}
	all := make([]placedRoute, len(cell.Routes))
	for i, route := range cell.Routes {
		key := rowOnEvent{row: route.Row, event: cell.Event}
		if route.Row.Done {
			key.done = route.Source
		}
		code := c.rowCode[key]
		if code == nil {
			code = &rowCode{guards: condition.Guards(m, cell.Event, route.Row), values: map[*model.Expr]condition.Code{}}
			if key.done != nil {
				code.guards = append(code.guards, condition.Done(key.done))
			}
			for _, set := range route.Row.Set {
				code.values[set.Expr] = condition.CodeOf(m, cell.Event, set.Expr)
			}
			c.rowCode[key] = code
		}
		all[i] = placedRoute{route, code, m, cell}
	}
	return all
}

func (c *comparison) sameGuards(a, b placedRoute) bool { return c.Equivalent(a.guards, b.guards) }

// sameRoute reports whether an old route and a new one take the same events, if
// they are offered them, and leave the same value.
func (c *comparison) sameRoute(a, b placedRoute) bool {
	return c.sameGuards(a, b) && c.sameEffect(a, b)
}

// sameStateCondition reports whether an old in or done holds exactly when a new one does.
func (c *comparison) sameStateCondition(a, b condition.Token) bool {
	same, known := c.sameStates[[2]condition.Token{a, b}]
	if !known {
		same = a.Text == "in" && c.sameExtent(a.State, b.State) || a.Text == "done" && c.sameDone(a.State, b.State)
		c.sameStates[[2]condition.Token{a, b}] = same
	}
	return same
}

func (c *comparison) sameDone(a, b *model.State) bool {
	if a.Parallel || b.Parallel {
		return a.Parallel == b.Parallel && len(a.Children) == len(b.Children) && all(a.Children, func(region *model.State) bool {
			return c.keepsRegion(region) && c.match(region).Parent == b && c.sameDone(region, c.match(region))
		})
	}
	return c.sameExtent(a, b) && all(a.Leaves(), func(old *model.State) bool {
		return all(c.leaves[old], func(leaf *model.State) bool {
			return (old.Final && old.Parent == a) == (leaf.Final && leaf.Parent == b)
		})
	})
}
