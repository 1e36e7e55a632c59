package emit

import (
	"go/token"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/layout"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A regionPick is the variables for what one picker has picked.
type regionPick struct {
	*layout.Picker
	// refusal is empty if no guard of the picker's can refuse the event.
	name, refusal string
	outcomes      []layout.Attempt
}

func (p *regionPick) is(op token.Token, row string) condition {
	return comparison(p.name+".Row", op, row)
}

// stepTogether writes a step in which several regions may each take a row. They all pick
// before any changes the machine, so that every guard reads the old data.
func (m *mover) stepTogether(g *jen.Group, method *layout.Method) {
	refusal := m.illegal()
	var picks []*regionPick
	var none []condition
	byRegion := map[*model.State]*regionPick{}
	for _, picker := range method.Pickers {
		p := m.pickIn(g, picker, byRegion)
		picks, none, byRegion[picker.Region] = append(picks, p), append(none, p.is(token.EQL, "0")), p
	}
	var refusals []jen.Code
	for _, picker := range method.ByFirstLeaf() {
		if p := byRegion[picker.Region]; p.refusal != "" {
			refusals = append(refusals, jen.Id(p.refusal))
		}
	}
	if len(refusals) > 0 {
		refusal = jen.Qual(names.FSM, "Blame").Call(append(refusals, refusal)...)
	}
	g.If(joinAll(token.LAND, none...).code()).Block(m.refuse(refusal))
	m.holdIfPicked(g, picks)
	if method.Conflicts {
		g.Comment("// Of two rows that would leave the same state, the earlier one here is taken.")
		g.Add(m.table()).Dot("DropConflicts").Call(each(picks, func(p *regionPick) jen.Code { return jen.Op("&").Id(p.name) })...)
	}
	m.takeTogether(g, picks)
	g.Add(m.refuse(jen.Nil()))
}

// holdIfPicked ends the step if any region has picked a row that defers.
func (m *mover) holdIfPicked(g *jen.Group, picks []*regionPick) {
	var picked []condition
	var routes []*model.Route
	for _, p := range picks {
		for _, outcome := range p.outcomes {
			if outcome.Row.Defer {
				picked, routes = append(picked, p.is(token.EQL, m.n.Rows[outcome.Row])), append(routes, outcome.Route)
			}
		}
	}
	if len(picked) == 0 {
		return
	}
	g.If(joinAll(token.LOR, picked...).code()).BlockFunc(func(g *jen.Group) {
		m.hold(g)
		for i, route := range routes {
			if len(routes) == 1 {
				g.Add(m.took(route))
			} else {
				g.If(picked[i].code()).Block(m.took(route))
			}
		}
		g.Return(jen.Nil())
	})
}

// pickIn declares what a picker picks. Those of the regions inside it have been declared.
func (m *mover) pickIn(g *jen.Group, picker *layout.Picker, byRegion map[*model.State]*regionPick) *regionPick {
	stem := "outer"
	if !picker.Region.IsRoot() {
		stem = goname.Unexported(picker.Region.Go)
	}
	p := &regionPick{Picker: picker, name: m.locals.Take(stem, "in"+picker.Region.Go), outcomes: picker.Outcomes()}
	variables, results := []jen.Code{jen.Id(p.name)}, []jen.Code{jen.Id(m.n.Pick)}
	if slices.ContainsFunc(slices.Concat(picker.Switches...), func(b *layout.Branch) bool { return b.Refusable }) {
		p.refusal = m.locals.Take(p.name + "Refusal")
		variables, results = append(variables, jen.Id(p.refusal)), append(results, jen.Op("*").Qual(names.FSM, "Rejection"))
	}
	inner := *m
	inner.locals, inner.picks, inner.explains = m.locals.Inner(), true, p.refusal != ""
	g.List(variables...).Op(":=").Func().Params().Params(results...).BlockFunc(func(g *jen.Group) {
		if taken := allPickedInside(picker.Region, byRegion); taken.snippet != nil {
			g.If(taken.code()).Block(jen.Comment("// Every active leaf has picked a row further in."), inner.refuse(jen.Nil()))
		}
		inner.body(g, picker.Switches)
	}).Call()
	return p
}

// allPickedInside returns the condition that each active leaf of s has picked a row of a
// region inside s. It is empty if that cannot be.
func allPickedInside(s *model.State, byRegion map[*model.State]*regionPick) condition {
	var parts []condition
	for _, child := range s.Children {
		part := allPickedInside(child, byRegion)
		if p := byRegion[child]; p != nil {
			part = joinAll(token.LOR, p.is(token.NEQ, "0"), part)
		}
		if s.Parallel && part.snippet == nil {
			return condition{}
		}
		parts = append(parts, part)
	}
	if s.Parallel {
		return joinAll(token.LAND, parts...)
	}
	return joinAll(token.LOR, parts...)
}

func (m *mover) pick(route *model.Route) jen.Code {
	entries := []jen.Code{keyed("Row", jen.Id(m.n.Rows[route.Row]))}
	if route.Within != nil && !route.Within.IsRoot() {
		entries = append(entries, keyed("Within", m.stateNumber(route.Within)))
	}
	return jen.Id(m.n.Pick).Values(entries...)
}

func (m *mover) picked(pick, refusal jen.Code) jen.Code {
	if m.explains {
		return jen.Return(pick, refusal)
	}
	return jen.Return(pick)
}

// A jointEffect sums up the rows that may be taken together, for the code that they share.
type jointEffect struct {
	// into names the machine that they change: the receiver, or a copy.
	into string
	// moved names the variable that says whether the version is to rise. It is empty
	// unless some of the rows ignore the event and others do not.
	moved      string
	invariants []*model.Invariant
	// leaves is whether any row leaves a state, setsInState whether one without a target
	// sets a state's field, and changes whether any neither ignores nor holds the event.
	leaves, setsInState, changes bool
}

func (m *mover) jointEffectOf(picks []*regionPick) jointEffect {
	t := jointEffect{into: m.n.Receiver}
	var ignores, copies bool
	checked := map[*model.Invariant]bool{}
	for _, p := range picks {
		for _, outcome := range p.outcomes {
			ignores, t.changes = ignores || outcome.Row.Ignore, t.changes || !outcome.Row.Ignore && !outcome.Row.Defer
			t.leaves, copies = t.leaves || outcome.To != nil, copies || m.computesStart(outcome.Route)
			for _, v := range m.newValues(outcome.Route) {
				copies = copies || !v.inert
				t.setsInState = t.setsInState || outcome.To == nil && !m.m.Root.HasField(v.field.Text)
			}
			for _, invariant := range outcome.Invariants {
				checked[invariant] = true
			}
		}
	}
	t.invariants = slices.DeleteFunc(slices.Clone(m.m.Invariants), func(invariant *model.Invariant) bool { return !checked[invariant] })
	if copies || len(t.invariants) > 0 {
		t.into = m.locals.Take("next")
	}
	if ignores && t.changes {
		t.moved = m.locals.Take("moved")
	}
	return t
}

// takeTogether carries out the rows picked. If a new value could read a changed field or
// panic, or an invariant fail, it does so on a copy.
func (m *mover) takeTogether(g *jen.Group, picks []*regionPick) {
	t := m.jointEffectOf(picks)
	if t.into != m.n.Receiver {
		g.Id(t.into).Op(":=").Add(m.machineValue())
	}
	if t.moved != "" {
		g.Id(t.moved).Op(":=").False()
	}
	// The rows that leave no state come last, so that their set wins in a state that is entered again.
	for _, leaving := range []bool{true, false} {
		for _, p := range picks {
			m.takePicked(g, t, p, slices.DeleteFunc(slices.Clone(p.outcomes), func(a layout.Attempt) bool { return a.Row.Defer || (a.To != nil) != leaving }))
		}
	}
	if t.leaves && t.setsInState {
		g.Add(m.dropInactiveIn(t.into))
	}
	for _, p := range picks {
		m.startPicked(g, t.into, p, picks)
	}
	m.checkInvariants(g, t.invariants, t.into, inputs{data: dataOf(t.into)}, nil)
	if t.into != m.n.Receiver {
		g.Add(m.machineValue()).Op("=").Id(t.into)
	}
	if t.moved != "" {
		g.If(jen.Id(t.moved)).Block(m.version().Op("++"))
	} else if t.changes {
		g.Add(m.version()).Op("++")
	}
}

// machineValue is the machine that the method changes. The step of the automatic rows has a copy.
func (m *mover) machineValue() jen.Code {
	if m.event == m.m.Auto {
		return jen.Id(m.n.Receiver)
	}
	return jen.Op("*").Id(m.n.Receiver)
}

// takePicked carries out whichever of some outcomes has been picked.
func (m *mover) takePicked(g *jen.Group, t jointEffect, p *regionPick, outcomes []layout.Attempt) {
	m.switchOnPick(g, p, outcomes, func(g *jen.Group, outcome layout.Attempt) {
		m.change(g, t.into, outcome, m.newValues(outcome.Route))
		if t.moved != "" && !outcome.Row.Ignore {
			g.Id(t.moved).Op("=").True()
		}
		g.Add(m.took(outcome.Route))
	})
}

// startPicked gives a machine the starts of what p has picked, once it has the values of all the
// picks. A field that a row without a target has set keeps that value.
func (m *mover) startPicked(g *jen.Group, machine string, p *regionPick, picks []*regionPick) {
	startsNothing := func(outcome layout.Attempt) bool { return len(slices.Collect(outcome.Starts())) == 0 }
	m.switchOnPick(g, p, slices.DeleteFunc(slices.Clone(p.outcomes), startsNothing), func(g *jen.Group, outcome layout.Attempt) {
		for start := range outcome.Starts() {
			var notSet []condition
			for _, other := range picks {
				for _, setter := range other.outcomes {
					if other != p && setter.To == nil && setter.Sets(start.Field) {
						notSet = append(notSet, other.is(token.NEQ, m.n.Rows[setter.Row]))
					}
				}
			}
			m.start(g, dataOf(machine), start, notSet...)
		}
	})
}

// switchOnPick writes the code for whichever of some outcomes has been picked.
func (m *mover) switchOnPick(g *jen.Group, p *regionPick, outcomes []layout.Attempt, write func(*jen.Group, layout.Attempt)) {
	take := func(outcome layout.Attempt) func(*jen.Group) {
		return func(g *jen.Group) { write(g, outcome) }
	}
	// A row that can stay within several states may have no code for some of them.
	hasOneWithin := func(row *model.Row) bool {
		first := slices.IndexFunc(p.outcomes, func(outcome layout.Attempt) bool { return outcome.Row == row })
		return first == len(p.outcomes)-1 || p.outcomes[first+1].Row != row
	}
	var rows []switchCase
	for len(outcomes) > 0 {
		row := outcomes[0].Row
		var withins []switchCase
		for ; len(outcomes) > 0 && outcomes[0].Row == row; outcomes = outcomes[1:] {
			withins = append(withins, switchCase{m.within(outcomes[0].Route), take(outcomes[0])})
		}
		rows = append(rows, switchCase{jen.Id(m.n.Rows[row]), func(g *jen.Group) {
			g.Add(rowComment(row))
			if hasOneWithin(row) {
				withins[0].body(g)
			} else {
				switchOn(g, jen.Id(p.name).Dot("Within"), withins)
			}
		}})
	}
	switchOn(g, jen.Id(p.name).Dot("Row"), rows)
}

type switchCase struct {
	value jen.Code
	body  func(*jen.Group)
}

// switchOn writes an if statement for one case, and nothing for none.
func switchOn(g *jen.Group, subject *jen.Statement, cases []switchCase) {
	if len(cases) == 1 {
		g.If(subject.Op("==").Add(cases[0].value)).BlockFunc(cases[0].body)
	} else if len(cases) > 1 {
		g.Switch(subject).Block(each(cases, func(c switchCase) jen.Code { return jen.Case(c.value).BlockFunc(c.body) })...)
	}
}
