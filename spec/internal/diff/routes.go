package diff

import (
	"cmp"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A placedRoute is a route, with the leaf and the event that it is for.
type placedRoute struct {
	*model.Route
	*rowCode
	cell *model.Cell
}

// target returns the leaf that the machine is in afterwards.
func (s placedRoute) target() *model.State { return cmp.Or(s.To, s.cell.State) }

// rowCode has the expressions of a row on one event, in the form in which they
// are compared. All the routes of that row and event share it.
type rowCode struct {
	guards []condition.Condition
	values map[*model.Expr]condition.Code
}

type rowOnEvent struct {
	row   *model.Row
	event *model.Event
}

// routesOf returns the routes of a cell of m. The cell may be nil.
func (c *comparison) routesOf(m *model.Machine, cell *model.Cell) []placedRoute {
	if cell == nil {
		return nil
	}
	all := make([]placedRoute, len(cell.Routes))
	for i, route := range cell.Routes {
		key := rowOnEvent{route.Row, cell.Event}
		code := c.rowCode[key]
		if code == nil {
			code = &rowCode{guards: condition.Guards(m, cell.Event, route.Row), values: map[*model.Expr]condition.Code{}}
			for _, set := range route.Row.Set {
				code.values[set.Expr] = condition.CodeOf(m, cell.Event, set.Expr)
			}
			c.rowCode[key] = code
		}
		all[i] = placedRoute{route, code, cell}
	}
	return all
}

func (c *comparison) sameGuards(a, b placedRoute) bool { return c.Equivalent(a.guards, b.guards) }

// sameRoute reports whether an old route and a new one take the same events, if
// they are offered them, and leave the same value.
func (c *comparison) sameRoute(a, b placedRoute) bool {
	return c.sameGuards(a, b) && c.sameEffect(a, b)
}
