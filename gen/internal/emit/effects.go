package emit

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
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

// effect carries out step i of a branch: it evaluates every new value, checks
// the invariants, and only then assigns.
func (m *mover) effect(g *jen.Group, b *branch, i int) {
	step := b.steps()[i]
	if step.Row.Ignore {
		g.Add(m.result(i, jen.Nil()))
		return
	}
	invariants := slices.DeleteFunc(slices.Clone(step.Invariants), func(inv *model.Invariant) bool { return m.keptByLiterals(inv, step) })
	values := m.evaluate(g, step, invariants)
	after := inputs{next: map[*model.Field]string{}}
	for _, v := range values {
		if v.variable {
			after.next[v.field] = v.snippet[0].text
		}
	}
	for j, invariant := range step.Invariants {
		broken := m.fails(invariant.Expr, after)
		if slices.Contains(invariants, invariant) && !m.ruledOut(broken, invariant.Expr, step.Row.Guards) {
			g.If(broken.clause()).Block(m.refuse(jen.Lit(b.invariantSlots[i][j])).Add(remark(invariant.Name)))
		}
	}
	for _, v := range values {
		if target := g.Add(m.data()).Dot(v.field.Go); v.update != nil && !v.variable {
			target.Add(v.update.code())
		} else {
			target.Op("=").Add(v.code())
		}
	}
	m.clear(g, b, i)
	if step.To != nil && (len(b.cells) > 1 || b.cells[0].State != step.To) {
		g.Add(m.state()).Op("=").Add(m.stateValue(step.To))
	}
	g.Add(m.version()).Op("++")
	g.Add(m.result(i, jen.Nil()))
}

// evaluate declares the variables that a step needs, and returns its values in
// an order that is safe to assign them in. A single value that is not inert
// needs no variable, if it goes first and no invariant has to see it.
func (m *mover) evaluate(g *jen.Group, step *model.Step, invariants []*model.Invariant) []newValue {
	var active, inert []newValue
	for _, assign := range step.Assigns {
		if v, changes := m.newValue(assign); changes && v.inert {
			inert = append(inert, v)
		} else if changes {
			active = append(active, v)
		}
	}
	values, locals := slices.Concat(active, inert), m.locals.Inner()
	checkedParams := map[string]bool{}
	for i, v := range values {
		checked := slices.ContainsFunc(invariants, func(inv *model.Invariant) bool { return slices.Contains(inv.Fields, v.field) })
		if checked && v.variable {
			// One parameter standing for two fields could make a test that go vet calls redundant.
			v.variable, checkedParams[v.snippet[0].text] = !checkedParams[v.snippet[0].text], true
		}
		if checked && !v.variable || !v.inert && (len(active) > 1 || len(invariants) > 0) {
			name := locals.Take(goname.Unexported(v.field.Go), "next"+v.field.Go)
			if v.exact {
				g.Id(name).Op(":=").Add(v.code())
			} else {
				g.Var().Id(name).Add(m.goType(v.field)).Op("=").Add(v.code())
			}
			values[i].snippet, values[i].variable = text(name), true
		}
	}
	return values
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

// clear zeroes the fields of the states left, which may differ among the leaves
// of a branch.
func (m *mover) clear(g *jen.Group, b *branch, i int) {
	var groups leavesByFields
	for _, cell := range b.cells {
		groups.add(cell.State, cell.Steps[i].Cleared)
	}
	zero := func(fields []*model.Field) []jen.Code {
		return each(fields, func(field *model.Field) jen.Code { return m.data().Dot(field.Go).Op("=").Add(m.zero(field)) })
	}
	if len(groups.list) == 1 {
		for _, statement := range zero(groups.list[0].fields) {
			g.Add(statement)
		}
		return
	}
	some := slices.DeleteFunc(groups.list, func(group *fieldGroup) bool { return len(group.fields) == 0 })
	if len(some) == 1 && len(some[0].leaves) == 1 {
		g.If(m.state().Op("==").Add(m.stateValue(some[0].leaves[0]))).Block(zero(some[0].fields)...)
		return
	}
	g.Switch(m.state()).Block(each(some, func(group *fieldGroup) jen.Code {
		return jen.Case(m.stateList(group.leaves)...).Block(zero(group.fields)...)
	})...)
}

func (e *emitter) zero(field *model.Field) jen.Code {
	t := e.typed.Types[field]
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return e.translate(field.Type, inputs{}).node(ast.Unparen(field.Type.Node)).code().Values()
	}
	switch info := typecheck.BasicInfo(t); {
	case info&types.IsBoolean != 0:
		return jen.False()
	case info&types.IsString != 0:
		return jen.Lit("")
	case info&types.IsNumeric != 0:
		return jen.Lit(0)
	default:
		return jen.Nil()
	}
}

// leavesByFields groups leaves that have the same list of fields.
type leavesByFields struct {
	list  []*fieldGroup
	index map[string]*fieldGroup
}

type fieldGroup struct {
	leaves []*model.State
	fields []*model.Field
}

func (l *leavesByFields) add(leaf *model.State, fields []*model.Field) {
	var key []byte
	for _, field := range fields {
		key = append(append(key, field.Go...), ' ')
	}
	if l.index == nil {
		l.index = map[string]*fieldGroup{}
	}
	group := l.index[string(key)]
	if group == nil {
		group = &fieldGroup{fields: fields}
		l.index[string(key)], l.list = group, append(l.list, group)
	}
	group.leaves = append(group.leaves, leaf)
}
