package emit

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/layout"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A newValue is what a field is about to hold.
type newValue struct {
	field *model.Field
	snippet
	// inert reports that evaluating it can neither panic nor read the machine.
	inert bool
	// variable reports that it is a parameter of the field's own type.
	variable bool
	exact    bool
	// update, if set, is the assignment's short form, such as "++" or "+= n".
	update snippet
}

// mostCleared is the most fields that a row zeroes in its own code.
const mostCleared = 8

// effect carries out a row whose guards hold: it evaluates every new value,
// checks the invariants, and only then assigns.
func (m *mover) effect(g *jen.Group, attempt layout.Attempt) {
	switch {
	case m.picks:
		g.Add(m.picked(m.pick(attempt.Route), jen.Nil()))
		return
	case m.chart:
		m.chartEffect(g, attempt)
		return
	case attempt.Row.Ignore:
		g.Add(m.accept(attempt.Row))
		return
	case m.readsNewMachine(attempt.Route):
		m.effectOnCopy(g, attempt)
		g.Add(m.version()).Op("++")
		g.Add(m.accept(attempt.Row))
		return
	}
	values := m.newValues(attempt.Route)
	// The shared method clears all the fields of the states left, so it runs first.
	sharesClearing := !attempt.ClearsAlike || len(attempt.Cleared) > mostCleared
	if sharesClearing {
		values = slices.Concat(m.carriedValues(attempt.Route, values), values)
	}
	m.checkInvariants(g, attempt.Invariants, m.n.Receiver, m.evaluate(g, values, attempt.Invariants, sharesClearing), attempt.Row)
	if sharesClearing {
		g.Add(m.clearInside(m.n.Receiver, layout.Keeper(attempt.Route)))
	}
	m.assign(g, m.n.Receiver, values)
	if !sharesClearing {
		for _, field := range attempt.Cleared {
			g.Add(m.clearField(field))
		}
	}
	m.starts(g, m.n.Receiver, attempt.Route)
	if attempt.To != nil {
		g.Add(m.state()).Op("=").Add(m.stateValue(attempt.To))
	}
	g.Add(m.version()).Op("++")
	g.Add(m.accept(attempt.Row))
}

// checkInvariants refuses the move if it leaves a machine with data that breaks one. The row may be nil.
func (m *mover) checkInvariants(g *jen.Group, invariants []*model.Invariant, machine string, after inputs, taken *model.Row) {
	for _, invariant := range invariants {
		g.If(m.breaks(invariant, machine, after, taken).clause()).Block(m.refuse(m.broken(invariant)))
	}
}

// assign gives a machine the values, which read the receiver.
func (m *mover) assign(g *jen.Group, machine string, values []newValue) {
	for _, v := range values {
		if target := g.Add(fieldOf(machine, v.field)); v.update != nil && !v.variable && machine == m.n.Receiver {
			target.Add(v.update.code())
		} else {
			target.Op("=").Add(v.code())
		}
	}
}

func fieldOf(machine string, field *model.Field) *jen.Statement {
	return jen.Id(machine).Dot(names.DataField).Dot(field.Go)
}

// newValues returns what a route assigns, with the values that are not inert first.
func (m *mover) newValues(route *model.Route) []newValue {
	var active, inert []newValue
	for _, assign := range route.Assigns {
		// In a chart, a field that is set to itself may have to win over a record or a zero.
		v, changes := m.newValue(assign)
		changes = changes || m.together || m.chart && route.To != nil
		if changes && v.inert {
			inert = append(inert, v)
		} else if changes {
			active = append(active, v)
		}
	}
	return append(active, inert...)
}

// carriedValues returns the fields of the states entered that keep their value.
func (m *mover) carriedValues(route *model.Route, assigned []newValue) []newValue {
	var carried []newValue
	for _, s := range route.Entered {
		for _, declared := range s.Fields {
			field := m.m.Field(declared.Text)
			if (route.Sets(field) || !declared.Optional && declared.Start == nil) && !slices.ContainsFunc(assigned, func(v newValue) bool { return v.field == field }) {
				carried = append(carried, newValue{field: field, snippet: m.dataField(field), exact: true})
			}
		}
	}
	return carried
}

// evaluate puts into variables the values that are needed before any field
// changes, and returns what the invariants are to read. A single value that is
// not inert needs no variable, if assigning it is the first thing that happens.
func (m *mover) evaluate(g *jen.Group, values []newValue, invariants []*model.Invariant, clearsFirst bool) inputs {
	early := clearsFirst || len(invariants) > 0 || len(values) > 1 && !values[1].inert
	checked := map[*model.Field]bool{}
	for _, invariant := range invariants {
		for _, field := range invariant.Fields {
			checked[field] = true
		}
	}
	after, locals := inputs{next: map[*model.Field]string{}}, m.locals.Inner()
	checkedParams := map[string]bool{}
	for i, v := range values {
		if checked[v.field] && v.variable {
			// One parameter standing for two fields could make a test that go vet calls redundant.
			v.variable, checkedParams[v.snippet[0].text] = !checkedParams[v.snippet[0].text], true
		}
		if checked[v.field] && !v.variable || early && !v.inert {
			name := locals.Take(goname.Unexported(v.field.Go), "next"+v.field.Go)
			if v.exact {
				g.Id(name).Op(":=").Add(v.code())
			} else {
				g.Var().Id(name).Add(m.goType(v.field)).Op("=").Add(v.code())
			}
			values[i].snippet, values[i].variable = text(name), true
		}
		if values[i].variable {
			after.next[v.field] = values[i].snippet[0].text
		}
	}
	return after
}

// newValue returns false for a field that is set to itself.
func (m *mover) newValue(assign model.Assign) (v newValue, changes bool) {
	if assign.Arg != nil {
		return newValue{field: assign.Field, snippet: text(m.params[assign.Arg]), inert: true}, true
	}
	facts := m.typed.Expr(assign.Expr, m.event)
	v = newValue{field: assign.Field, snippet: m.translate(assign.Expr, m.inputs).whole(), inert: facts.Constant, exact: facts.Exact}
	sel, bare := assign.Expr.Selector(ast.Unparen(assign.Expr.Node))
	switch {
	case bare && sel.X == goexpr.Event:
		v.snippet = text(m.params[model.FindField(m.event.Args, sel.Name)])
		v.inert, v.variable = true, facts.Exact
	case bare && sel.X == goexpr.Data:
		return v, m.m.Field(sel.Name) != assign.Field
	}
	v.update = m.update(assign)
	return v, true
}

// update returns the short form of "x = x op y", or nil for any other value.
func (m *mover) update(assign model.Assign) snippet {
	binary, ok := ast.Unparen(assign.Expr.Node).(*ast.BinaryExpr)
	if !ok || binary.Op.Precedence() <= token.EQL.Precedence() {
		return nil
	}
	if sel, ok := assign.Expr.Selector(binary.X); !ok || sel.X != goexpr.Data || m.m.Field(sel.Name) != assign.Field {
		return nil
	}
	operand, op := m.translate(assign.Expr, m.inputs).node(ast.Unparen(binary.Y)), binary.Op.String()
	if slices.Equal(operand, text("1")) && (binary.Op == token.ADD || binary.Op == token.SUB) {
		return text(op + op)
	}
	return append(text(op+"="), operand...)
}
