package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/layout"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// body finds the row that takes the event, or the reason why none does.
func (m *mover) body(g *jen.Group, switches [][]*layout.Branch) {
	illegal := m.illegal()
	all := slices.Concat(switches...)
	if len(all) == 1 && len(all[0].Leaves) == 1 && alwaysReturns(all[0]) {
		g.If(m.holder(all[0]).Op("!=").Add(m.stateValue(all[0].Leaves[0]))).Block(m.refuse(illegal))
		m.branch(g, all[0])
		return
	}
	remembered := m.declareFailures(g, all)
	// With one switch whose cases all return, the illegal move is its default.
	hasDefault := len(switches) == 1 && all[0].Inside == nil && !slices.ContainsFunc(all, func(b *layout.Branch) bool { return !alwaysReturns(b) })
	for _, branches := range switches {
		if only := branches[0]; !hasDefault && len(branches) == 1 && (only.Inside != nil || len(only.Leaves) == 1) {
			g.If(m.isIn(only)).BlockFunc(func(g *jen.Group) { m.branch(g, only) })
			continue
		}
		g.Switch(m.holder(branches[0])).BlockFunc(func(g *jen.Group) {
			for _, b := range branches {
				g.Case(m.stateList(b.Leaves)...).BlockFunc(func(g *jen.Group) { m.branch(g, b) })
			}
			if hasDefault {
				g.Default().Block(m.refuse(illegal))
			}
		})
	}
	if !m.picks {
		remembered = append(remembered, illegal)
	}
	switch {
	case len(remembered) > 1:
		g.Add(m.refuse(jen.Qual(names.Cmp, "Or").Call(remembered...)))
	case !hasDefault:
		g.Add(m.refuse(append(remembered, illegal)[0]))
	}
}

// illegal is the error for a state without a row. That is no fault in one region among
// several, nor for the automatic rows.
func (m *mover) illegal() jen.Code {
	if m.picks || m.event == m.m.Auto {
		return jen.Nil()
	}
	return m.rejection(names.Cause{Event: m.event})
}

func (m *mover) holder(b *layout.Branch) *jen.Statement {
	return jen.Id(m.holderOf(m.n.Receiver, b.Holder))
}

// isIn is the test for a branch that has one leaf, or goes by its parents.
func (m *mover) isIn(b *layout.Branch) jen.Code {
	switch {
	case b.Inside == nil:
		return m.holder(b).Op("==").Add(m.stateValue(b.Leaves[0]))
	case b.Inside[0].IsRoot():
		return m.state().Op("!=").Lit(0).Op("&&").Op("!").Add(m.state()).Dot("IsFinal").Call()
	}
	test := jen.Null()
	for i, parent := range b.Inside {
		if i > 0 {
			test.Op("||")
		}
		test.Id(m.n.Receiver).Dot("In").Call(m.stateValue(parent))
	}
	return test
}

// remembers reports whether a branch has to keep which guards have failed, since
// the reason for a refusal is not known before it runs.
func remembers(b *layout.Branch) bool {
	compound := slices.ContainsFunc(b.Attempts, func(a layout.Attempt) bool { return len(a.Row.Guards) > 1 })
	return b.Refusable && (!b.Alone || compound && len(b.Attempts) > 1)
}

// alwaysReturns reports whether no path goes on past a branch.
func alwaysReturns(b *layout.Branch) bool {
	return !b.Attempts[len(b.Attempts)-1].Row.Guarded() || b.Refusable && !remembers(b)
}

// declareFailures declares the variables that the branches keep failed guards in,
// and returns them, the better reason first.
func (m *mover) declareFailures(g *jen.Group, branches []*layout.Branch) (variables []jen.Code) {
	needs := func(withElse bool) bool {
		return slices.ContainsFunc(branches, func(b *layout.Branch) bool {
			return remembers(b) && slices.ContainsFunc(b.Attempts, func(a layout.Attempt) bool {
				return slices.ContainsFunc(a.Row.Guards, func(guard model.Guard) bool { return (guard.Else != "") == withElse })
			})
		})
	}
	if needs(true) {
		m.explained = m.locals.Take("explained")
		variables = append(variables, jen.Id(m.explained))
	}
	if needs(false) {
		m.unexplained = m.locals.Take("unexplained")
		variables = append(variables, jen.Id(m.unexplained))
	}
	if len(variables) > 0 {
		g.Comment("// If no row is taken, the reason is the first failed guard that has an else")
		g.Comment("// to explain it, or failing that the first one that has none.")
		g.Var().List(variables...).Op("*").Qual(names.FSM, "Rejection")
	}
	return variables
}

// branch tries the rows in order.
func (m *mover) branch(g *jen.Group, b *layout.Branch) {
	remembering := remembers(b)
	for _, attempt := range b.Attempts {
		g.Add(rowComment(attempt.Row))
		for _, line := range commentLines(attempt.Row.Doc) {
			g.Comment(line)
		}
		effect := func(g *jen.Group) { m.effect(g, attempt) }
		switch guards := attempt.Row.Guards; {
		case !attempt.Row.Guarded():
			effect(g)
			return
		case remembering:
			m.rememberingRow(g, attempt.Route, effect)
		case b.Refusable && len(b.Attempts) == 1:
			for _, guard := range guards {
				g.If(m.guardFails(guard, m.inputs).clause()).Block(m.refuse(m.guardRejection(guard)))
			}
			effect(g)
			return
		default:
			g.If(m.holds(attempt.Route, m.inputs).clause()).BlockFunc(effect)
		}
	}
	if alwaysReturns(b) {
		// Each row has one guard, and all have failed.
		first := max(slices.IndexFunc(b.Attempts, func(a layout.Attempt) bool { return a.Row.Guards[0].Else != "" }), 0)
		g.Add(m.refuse(m.guardRejection(b.Attempts[first].Row.Guards[0])))
	}
}

// rememberingRow takes a row if its guards hold, and else keeps the one that failed.
func (m *mover) rememberingRow(g *jen.Group, route *model.Route, effect func(*jen.Group)) {
	guards := route.Row.Guards
	remember := func(guard model.Guard) jen.Code {
		variable := m.explained
		if guard.Else == "" {
			variable = m.unexplained
		}
		return jen.Id(variable).Op("=").Qual(names.Cmp, "Or").Call(jen.Id(variable), m.guardRejection(guard))
	}
	if len(guards) == 1 {
		g.If(m.holds(route, m.inputs).clause()).BlockFunc(effect)
		g.Add(remember(guards[0]))
		return
	}
	g.Switch().BlockFunc(func(g *jen.Group) {
		for _, guard := range guards {
			g.Case(m.guardFails(guard, m.inputs).code()).Block(remember(guard))
		}
		g.Default().BlockFunc(effect)
	})
}

// rejection points to an error that was built ahead of time. Indexing keeps the
// method small enough to inline, where a call would not.
func (m *mover) rejection(cause names.Cause) jen.Code {
	m.causes.add(cause)
	return jen.Op("&").Id(m.n.Causes[cause]).Index(m.state())
}

func (m *mover) guardRejection(guard model.Guard) jen.Code {
	return m.rejection(names.GuardCause(m.event, guard))
}

// broken is the error for a row that would break an invariant. The runtime adds the
// event to that of an automatic one.
func (m *mover) broken(invariant *model.Invariant) jen.Code {
	if m.event == m.m.Auto {
		return m.table().Dot("Broken").Call(jen.Lit(invariant.Name))
	}
	return m.rejection(names.Cause{Event: m.event, Invariant: invariant.Name})
}

// refuse returns from the function with an error, which may be nil.
func (m *mover) refuse(err jen.Code) jen.Code {
	switch {
	case m.picks:
		return m.picked(jen.Id(m.n.Pick).Values(), err)
	case m.chooses:
		return jen.Return(jen.Lit(0), err)
	case m.event == m.m.Auto:
		return jen.Return(jen.Id(m.n.Receiver), err)
	default:
		return jen.Return(err)
	}
}

func (m *mover) accept(row *model.Row) jen.Code {
	if m.chooses {
		return jen.Return(jen.Id(m.n.Rows[row]), jen.Nil())
	}
	return m.refuse(jen.Nil())
}
