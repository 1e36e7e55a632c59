package emit

import (
	"go/token"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/layout"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// dataOf returns the source of a machine's data.
func dataOf(machine string) string { return machine + "." + names.DataField }

// start gives a field of some data its start, which reads that data. It does so only where the
// histories lead to its state by default, and where some other conditions hold.
func (e *emitter) start(g *jen.Group, data string, start model.Start, conditions ...condition) {
	for _, recorded := range start.When {
		state := "0"
		if recorded.State != nil {
			state = e.n.StateValue(recorded.State)
		}
		conditions = append(conditions, comparison(data+"."+recorded.History.Field.Go+".State", token.EQL, state))
	}
	assignment := jen.Id(data).Dot(start.Field.Go).Op("=").Add(e.translate(start.Field.Start, inputs{data: data}).whole().code())
	if len(conditions) == 0 {
		g.Add(assignment)
	} else {
		g.If(joinAll(token.LAND, conditions...).code()).Block(assignment)
	}
}

// starts gives a machine those of a route, once it has the route's other values.
func (e *emitter) starts(g *jen.Group, machine string, route *model.Route) {
	for start := range route.Starts() {
		e.start(g, dataOf(machine), start)
	}
}

// firstStarts gives the data of a new machine its starts.
func (e *emitter) firstStarts(g *jen.Group, data string) {
	for _, start := range e.m.FirstStarts() {
		e.start(g, data, start)
	}
}

// startsDoc returns the sentence of the constructor's doc that names them, if there are any.
func (e *emitter) startsDoc() string {
	var fields []string
	for _, start := range e.m.FirstStarts() {
		fields = append(fields, start.Field.Go)
	}
	if fields == nil {
		return ""
	}
	return " The spec gives " + strings.Join(fields, ", ") + " a start, in place of what is passed."
}

// computesStart reports whether a route has a start that is not constant.
func (e *emitter) computesStart(route *model.Route) bool {
	for start := range route.Starts() {
		if !e.typed.Expr(start.Field.Start, nil).Constant {
			return true
		}
	}
	return false
}

// readsNewMachine reports whether a row has a start or a state's invariant that can be evaluated
// only once the states have been entered.
func (e *emitter) readsNewMachine(route *model.Route) bool {
	isOfState := func(invariant *model.Invariant) bool { return !invariant.State.IsRoot() }
	return route.To != nil && (slices.ContainsFunc(route.Invariants, isOfState) || e.computesStart(route))
}

// effectOnCopy is the effect of such a row. It makes the whole change on a copy, so that neither
// a refusal nor a panic leaves half of it.
func (m *mover) effectOnCopy(g *jen.Group, attempt layout.Attempt) {
	next, values := m.locals.Inner().Take("next"), m.newValues(attempt.Route)
	g.Id(next).Op(":=").Add(m.machineValue())
	if m.chart {
		m.change(g, next, attempt, values)
	} else {
		values = slices.Concat(m.carriedValues(attempt.Route, values), values)
		if !attempt.ClearsAlike || len(attempt.Cleared) > mostCleared {
			g.Add(m.clearInside(next, layout.Keeper(attempt.Route)))
		} else {
			for _, field := range attempt.Cleared {
				g.Add(fieldOf(next, field)).Op("=").Add(m.zero(field))
			}
		}
		m.assign(g, next, values)
		g.Id(next).Dot(names.StateField).Op("=").Add(m.stateValue(attempt.To))
	}
	m.starts(g, next, attempt.Route)
	m.checkInvariants(g, attempt.Invariants, next, inputs{data: dataOf(next)}, attempt.Row)
	g.Add(m.machineValue()).Op("=").Id(next)
}
