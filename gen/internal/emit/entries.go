package emit

import (
	"go/token"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/layout"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// change writes what a chart's row does to a machine. It records the histories, enters the
// states and assigns the values. Only then does it clear the fields of the states left, so
// one that is carried over needs no code.
func (m *mover) change(g *jen.Group, machine string, attempt layout.Attempt, values []newValue) {
	if attempt.To == nil {
		m.assign(g, machine, values)
		return
	}
	var left usedList[*model.Field]
	for _, s := range attempt.Left {
		for _, field := range m.fieldsInside(s) {
			left.add(field)
		}
	}
	for _, history := range m.m.Histories {
		if attempt.To.Finishes() {
			left.add(history.Field)
		} else if slices.ContainsFunc(attempt.Left, history.Parent.In) {
			m.recorded.add(history)
			g.Id(machine).Dot(m.n.Records[history]).Call()
		}
	}
	m.enter(g, machine, attempt.Entry, func(_ *model.State, field *model.Field) bool {
		return left.has[field] && !slices.ContainsFunc(values, func(v newValue) bool { return v.field == field })
	})
	m.assign(g, machine, values)

	for _, s := range attempt.Entered {
		for _, field := range m.ownFields(s) {
			delete(left.has, field)
		}
	}
	if len(left.has) > mostCleared || len(attempt.Resumed) > 0 && len(left.has)+len(values) > 0 {
		g.Add(m.dropInactiveIn(machine))
		return
	}
	for _, field := range left.items {
		if left.has[field] {
			g.Add(fieldOf(machine, field)).Op("=").Add(m.zero(field))
		}
	}
}

// enter makes an entry's states active, and zeroes those of their optional fields that
// may have a value to lose.
func (e *emitter) enter(g *jen.Group, machine string, entry model.Entry, zeroes func(*model.State, *model.Field) bool) {
	for _, s := range entry.Entered {
		if isValue(s) {
			g.Id(e.holderOf(machine, s.Region())).Op("=").Add(e.stateValue(s))
		}
		for _, declared := range s.Fields {
			if field := e.m.Field(declared.Text); declared.Optional && zeroes(s, field) {
				g.Add(fieldOf(machine, field)).Op("=").Add(e.zero(field))
			}
		}
	}
	for _, history := range entry.Resumed {
		e.resumed.add(history)
		g.Id(machine).Dot(e.n.Resumes[history]).Call()
	}
}

// isValue reports whether s, while it is active, is the machine's state or the value of a region's field.
func isValue(s *model.State) bool { return (s.IsLeaf() || s.Parallel) && !s.IsRegion() }

// ownFields returns the data fields that come and go with s: that of a region, and those it declares.
func (e *emitter) ownFields(s *model.State) []*model.Field {
	var fields []*model.Field
	if s.Field != nil {
		fields = append(fields, s.Field)
	}
	for _, declared := range s.Fields {
		fields = append(fields, e.m.Field(declared.Text))
	}
	return fields
}

// fieldsInside returns the ownFields of s and of the states inside it, each once.
func (e *emitter) fieldsInside(s *model.State) []*model.Field {
	if e.fieldsIn == nil {
		e.fieldsIn = map[*model.State][]*model.Field{}
	}
	if _, known := e.fieldsIn[s]; !known {
		e.fieldsIn[s] = e.fieldsOf(slices.Collect(s.Subtree()))
	}
	return e.fieldsIn[s]
}

func (e *emitter) fieldsOf(states []*model.State) []*model.Field {
	var fields usedList[*model.Field]
	for _, s := range states {
		for _, field := range e.ownFields(s) {
			fields.add(field)
		}
	}
	return fields.items
}

func (e *emitter) dropInactiveIn(machine string) jen.Code {
	e.dropsInactive = true
	return jen.Id(machine).Dot(e.n.DropInactive).Call()
}

func (e *emitter) dropInactive() {
	if !e.dropsInactive {
		return
	}
	var regions, fields usedList[*model.Field]
	inactive := map[*model.Field][]condition{}
	for _, s := range e.m.States {
		for _, field := range e.ownFields(s) {
			inactive[field] = append(inactive[field], e.isActive(s, false))
			if field.IsMaintained() {
				regions.add(field)
			} else {
				fields.add(field)
			}
		}
	}
	e.function(e.n.DropInactive+" zeroes the fields of the states that are not active.", e.pointerMethod(e.n.DropInactive).Params(), func(g *jen.Group) {
		// The regions come first, since they tell which of the other states are active.
		for _, field := range slices.Concat(regions.items, fields.items) {
			g.If(joinAll(token.LAND, inactive[field]...).code()).Block(e.clearField(field))
		}
		if len(e.m.Histories) > 0 {
			g.If(e.state().Dot("IsFinal").Call()).Block(each(e.m.Histories, func(history *model.State) jen.Code { return e.clearField(history.Field) })...)
		}
	})
}

// stateOf writes the method by which In and the runtime read a region's field.
func (e *emitter) stateOf() {
	region := e.n.Locals().Take("region")
	var cases []jen.Code
	for _, s := range e.m.States {
		if s.Field != nil {
			cases = append(cases, jen.Case(e.stateValue(s)).Block(jen.Return(fieldOf(e.n.Receiver, s.Field))))
		}
	}
	body := func(g *jen.Group) {
		g.Switch(jen.Id(region)).Block(append(cases, jen.Default().Block(jen.Return(e.state())))...)
	}
	if len(cases) == 0 {
		region, body = "_", returns(e.state())
	}
	e.function(e.n.StateOf+" returns the field of a region, or for 0 the machine's state.",
		e.pointerMethod(e.n.StateOf).Params(jen.Id(region).Id(e.n.State)).Id(e.n.State), body)
}

// chartConstructor is the body of a chart's New. Its data starts without records and held events.
func (e *emitter) chartConstructor(g *jen.Group, data string) {
	if e.m.Auto == nil {
		g.Return(e.enterInitial(g, data))
		return
	}
	err := e.n.Locals().Take("err", "failure")
	g.List(jen.Id(e.n.Receiver), jen.Id(err)).Op(":=").Add(e.unsettledConstructor().Call(jen.Id(data)))
	g.If(jen.Id(err).Op("!=").Nil()).Block(jen.Return(jen.Id(e.n.Type).Values(), jen.Id(err)))
	g.Return(jen.Qual(names.FSM, "Settle").Call(jen.Id(e.n.Definition), jen.Id(e.n.Type).Values(), jen.Id(e.n.Receiver), jen.Lit("")))
}

// codeUnsettled writes the part of the constructor that comes before the automatic rows.
func (e *emitter) codeUnsettled() {
	if e.m.Auto == nil {
		return
	}
	data := e.n.Locals().Take("data")
	signature := e.codeMethod("Unsettled").Params(jen.Id(data).Id(e.n.Data)).Params(jen.Id(e.n.Type), jen.Error())
	e.function("Unsettled returns a new machine that has yet to take its automatic rows.", signature, func(g *jen.Group) { g.Return(e.enterInitial(g, data)) })
}

// unsettledConstructor returns that method as a value, or nil if there are no automatic rows.
func (e *emitter) unsettledConstructor() *jen.Statement {
	if e.m.Auto == nil {
		return nil
	}
	return jen.Id(e.n.Code).Values().Dot("Unsettled")
}

// enterInitial prepares the data of a new chart, and returns the call that makes it, short of any automatic row.
func (e *emitter) enterInitial(g *jen.Group, data string) jen.Code {
	var state *model.State
	for _, s := range model.Enter(e.m.Root).WithoutRecords() {
		if isValue(s) && s.Region().IsRoot() {
			state = s
		} else if isValue(s) {
			g.Id(data).Dot(s.Region().Field.Go).Op("=").Add(e.stateValue(s))
		}
	}
	for _, field := range e.machineMaintained() {
		g.Id(data).Dot(field.Go).Op("=").Add(e.zero(field))
	}
	e.firstStarts(g, data)
	return jen.Id(e.n.Restore).Call(e.stateValue(state), jen.Lit(0), jen.Id(data))
}

// machineMaintained returns the fields of the histories and of the held events.
func (e *emitter) machineMaintained() []*model.Field {
	return slices.DeleteFunc(e.m.DataFields(), func(field *model.Field) bool {
		return !field.IsMaintained() || field.Of != nil && !field.Of.IsHistory()
	})
}
