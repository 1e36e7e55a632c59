package emit

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/layout"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// chartMove writes an event's method, and the one that takes the first step of its move.
func (m *mover) chartMove(signature *jen.Statement, method *layout.Method) {
	step := func(machine string) jen.Code {
		return jen.Id(machine).Dot(m.n.Steps[m.event]).Call(append(m.arguments(), jen.Nil())...)
	}
	m.function(moveDoc(m.event), signature, func(g *jen.Group) {
		if !m.m.Settles() {
			g.Return(m.explain(step(m.n.Receiver)))
			return
		}
		if !m.canNeedMoreSteps(method) {
			g.If(jen.Op("!").Id(m.n.Receiver).Dot(m.n.MayGoOn).Call()).Block(jen.Return(m.explain(step(m.n.Receiver))))
		}
		next := m.locals.Inner().Take("next")
		g.Id(next).Op(":=").Op("*").Id(m.n.Receiver)
		g.Return(jen.Id(m.n.Receiver).Dot(m.n.Finish).Call(jen.Op("&").Id(next), jen.Lit(m.event.Text), step(next)))
	})
	parameters := append(m.parameters(), m.traceParameter())
	m.function(fmt.Sprintf("%s takes the rows for the event %s, and tells them to the trace.", m.n.Steps[m.event], m.event.Text),
		m.pointerMethod(m.n.Steps[m.event]).Params(parameters...).Error(), func(g *jen.Group) { m.step(g, method) })
}

func (m *mover) traceParameter() jen.Code {
	m.trace = "_"
	if len(m.event.Cells) > 0 {
		m.trace = m.locals.Take("trace")
	}
	return jen.Id(m.trace).Op("*").Id(m.n.Trace)
}

func (m *mover) step(g *jen.Group, method *layout.Method) {
	m.together = method.Together
	if m.together {
		m.stepTogether(g, method)
	} else {
		m.body(g, method.Switches())
	}
}

// chartEffect is effect for the one row of a chart's step.
func (m *mover) chartEffect(g *jen.Group, attempt layout.Attempt) {
	switch {
	case attempt.Row.Defer:
		m.hold(g)
	case m.readsNewMachine(attempt.Route):
		m.effectOnCopy(g, attempt)
		g.Add(m.version()).Op("++")
	case !attempt.Row.Ignore:
		values := m.newValues(attempt.Route)
		m.checkInvariants(g, attempt.Invariants, m.n.Receiver, m.evaluate(g, values, attempt.Invariants, attempt.To != nil), attempt.Row)
		m.change(g, m.n.Receiver, attempt, values)
		m.starts(g, m.n.Receiver, attempt.Route)
		g.Add(m.version()).Op("++")
	}
	g.Add(m.took(attempt.Route))
	g.Add(m.accept(attempt.Row))
}

// hold adds the event to the queue, whose array copies of the machine share.
func (m *mover) hold(g *jen.Group) {
	queue := func() *jen.Statement { return fieldOf(m.n.Receiver, m.m.Deferred) }
	event := jen.Id(m.n.EventType(m.event)).Values(each(m.event.Args, func(arg *model.Field) jen.Code { return keyed(arg.Go, jen.Id(m.params[arg])) })...)
	g.If(jen.Op("!").Id(m.trace).Dot("MayHold").Call(jen.Len(queue()))).Block(m.refuse(m.rejection(names.Cause{Event: m.event, Full: true})))
	g.Add(queue()).Op("=").Append(jen.Qual(names.Slices, "Clip").Call(queue()), event)
	g.Add(m.version()).Op("++")
}

func (m *mover) took(route *model.Route) jen.Code {
	return jen.Id(m.trace).Dot("Took").Call(jen.Id(m.n.Rows[route.Row]), m.within(route))
}

func (m *mover) within(route *model.Route) jen.Code {
	if route.Within == nil {
		return jen.Lit(0)
	}
	return m.stateNumber(route.Within)
}

// explain passes the result of a step through the method that completes a refusal.
func (e *emitter) explain(err jen.Code) jen.Code {
	if !e.regions {
		return err
	}
	return jen.Id(e.n.Receiver).Dot(e.n.Explain).Call(err)
}

// canNeedMoreSteps reports whether an event can make mayGoOn true: it may be held, or enter
// a state that an automatic row is waiting for.
func (e *emitter) canNeedMoreSteps(method *layout.Method) bool {
	for attempt := range method.Attempts() {
		for s := range attempt.Possible() {
			if e.m.Auto != nil && (s.Final && !s.Finishes() || e.autoSources().has[s]) {
				return true
			}
		}
		if attempt.Row.Defer {
			return true
		}
	}
	return false
}

// autoSources returns the states that have an automatic row without done.
func (e *emitter) autoSources() *usedList[*model.State] {
	if e.sources == nil {
		e.sources = &usedList[*model.State]{}
		for _, cell := range e.m.Auto.Cells {
			for _, route := range cell.Routes {
				if !route.Row.Done {
					e.sources.add(route.Source)
				}
			}
		}
	}
	return e.sources
}

// chartHelpers is what the writing of a chart's methods keeps between them.
type chartHelpers struct {
	// sources is the result of autoSources.
	sources *usedList[*model.State]
	// laterRoutes has those that can be taken after the first step of a move.
	laterRoutes []*model.Route
	// fieldsIn has the result of fieldsInside for each state.
	fieldsIn map[*model.State][]*model.Field
	// recorded, resumed and dropsInactive are what has been called, and must be declared.
	recorded, resumed usedList[*model.State]
	dropsInactive     bool
}

// chartMethods writes the unexported methods that the moves of a chart call.
func (e *emitter) chartMethods() {
	if !e.chart || e.draft {
		return
	}
	e.codeUnsettled()
	e.codeStepAuto()
	if e.m.Settles() && len(e.m.Events) > 0 {
		e.finish()
		e.mayGoOn()
	}
	if e.regions && len(e.m.Events) > 0 {
		err := e.n.Locals().Take("err", "refusal")
		e.function(e.n.Explain+" makes a refusal tell of the active states in the regions.", e.pointerMethod(e.n.Explain).Params(jen.Id(err).Error()).Error(), func(g *jen.Group) {
			g.If(jen.Id(err).Op("==").Nil()).Block(jen.Return(jen.Nil()))
			g.Return(jen.Qual(names.FSM, "Explain").Call(jen.Id(e.n.Definition), jen.Op("*").Id(e.n.Receiver), jen.Id(err)))
		})
	}
	e.historyMethods()
	e.dropInactive()
}

func (e *emitter) finish() {
	locals, t := e.n.Locals(), e.n.Receiver
	next, event, err := locals.Take("next"), locals.Take("event"), locals.Take("err", "refusal")
	doc := e.n.Finish + " ends a move whose first step has been tried on a copy. The machine changes only if all of the move is accepted."
	e.function(doc, e.pointerMethod(e.n.Finish).Params(jen.Id(next).Op("*").Id(e.n.Type), jen.Id(event).String(), jen.Id(err).Error()).Error(), func(g *jen.Group) {
		g.Switch().Block(
			jen.Case(jen.Id(err).Op("!=").Nil()).Block(jen.Return(e.explain(jen.Id(err)))),
			jen.Case(jen.Id(next).Dot(e.n.MayGoOn).Call()).Block(jen.List(jen.Op("*").Id(t), jen.Id(err)).Op("=").
				Qual(names.FSM, "Settle").Call(jen.Id(e.n.Definition), jen.Op("*").Id(t), jen.Op("*").Id(next), jen.Id(event))),
			jen.Default().Block(jen.Op("*").Id(t).Op("=").Op("*").Id(next)),
		)
		g.Return(jen.Id(err))
	})
}

func (e *emitter) mayGoOn() {
	var reasons []condition
	written := map[string]bool{}
	add := func(c condition) {
		if key := fmt.Sprint(c.snippet); !written[key] {
			written[key] = true
			if len(reasons) > 0 {
				c.snippet = slices.Concat(text("\n"), c.operand(token.LOR.Precedence()))
			}
			reasons = append(reasons, c)
		}
	}
	if e.m.Deferred != nil {
		add(comparison("len("+e.dataField(e.m.Deferred)[0].text+")", token.GTR, "0"))
	}
	for _, row := range e.m.Rows {
		for _, from := range row.From {
			if row.Done {
				add(e.isDone(from))
			}
		}
	}
	if e.m.Auto != nil {
		for _, s := range e.autoSources().items {
			add(e.isActive(s, true))
		}
	}
	e.function(e.n.MayGoOn+" reports whether there are held events to offer or automatic rows to try.",
		e.pointerMethod(e.n.MayGoOn).Params().Bool(), returns(joinAll(token.LOR, reasons...).code()))
}

// codeStepAuto writes the step of the automatic rows, which only the runtime takes.
func (e *emitter) codeStepAuto() {
	if !e.m.Settles() {
		return
	}
	signature := func(trace jen.Code) *jen.Statement {
		return e.codeMethod("StepAuto").Params(jen.Id(e.n.Receiver).Id(e.n.Type), trace).Params(jen.Id(e.n.Type), jen.Error())
	}
	if e.m.Auto == nil {
		e.function("StepAuto has no automatic rows to take.", signature(jen.Id("_").Op("*").Id(e.n.Trace)), returns(jen.Id(e.n.Receiver), jen.Nil()))
		return
	}
	m := e.newMover(e.m.Auto)
	e.function("StepAuto takes one step of the automatic rows, if any of them holds.", signature(m.traceParameter()),
		func(g *jen.Group) { m.step(g, e.methods[e.m.Auto.Index]) })
}

// codeChart writes the rest of what the runtime needs to take a chart's steps.
func (e *emitter) codeChart() {
	if !e.chart || e.draft {
		return
	}
	locals, t := e.n.Locals(), e.n.Receiver
	machine := func() *jen.Statement { return jen.Id(t).Id(e.n.Type) }
	e.codeStep()
	if e.regions {
		region := locals.Take("region")
		e.function("", e.codeMethod("StateOf").Params(machine(), jen.Id(region).Id(e.n.State)).Id(e.n.State),
			returns(jen.Id(t).Dot(e.n.StateOf).Call(jen.Id(region))))
	}
	if !e.m.Settles() {
		return
	}
	version, held := locals.Take("version"), "_"
	if e.m.Deferred == nil {
		e.function("", e.codeMethod("Held").Params(jen.Id(e.n.Type)).Index().Id(e.n.Event), returns(jen.Nil()))
	} else {
		held = locals.Take("held")
		e.function("", e.codeMethod("Held").Params(machine()).Index().Id(e.n.Event), returns(fieldOf(t, e.m.Deferred)))
	}
	e.function("", e.codeMethod("Amend").Params(machine(), jen.Id(version).Uint64(), jen.Id(held).Index().Id(e.n.Event)).Id(e.n.Type), func(g *jen.Group) {
		g.Add(e.version()).Op("=").Id(version)
		if e.m.Deferred != nil {
			g.Add(fieldOf(t, e.m.Deferred)).Op("=").Id(held)
		}
		g.Return(jen.Id(t))
	})
}

func (e *emitter) codeStep() {
	locals, t := e.n.Locals(), e.n.Receiver
	v, trace, err := locals.Take("e", "event"), locals.Take("trace"), locals.Take("err")
	if len(e.m.Events) == 0 {
		v, trace = "_", "_"
	}
	signature := e.codeMethod("Step").Params(jen.Id(t).Id(e.n.Type), jen.Id(v).Id(e.n.Event), jen.Id(trace).Op("*").Id(e.n.Trace)).Params(jen.Id(e.n.Type), jen.Error())
	e.function("Step takes the rows for an event on a copy, and nothing after them.", signature, func(g *jen.Group) {
		if len(e.m.Events) == 0 {
			g.Return(jen.Id(t), jen.Qual(names.FSM, "ErrInvalid"))
			return
		}
		subject := jen.Id(v).Assert(jen.Type())
		if slices.ContainsFunc(e.m.Events, func(event *model.Event) bool { return len(event.Args) > 0 }) {
			subject = jen.Id(v).Op(":=").Add(subject)
		}
		g.Var().Id(err).Error()
		g.Switch(subject).BlockFunc(func(g *jen.Group) {
			for _, event := range e.m.Events {
				g.Case(jen.Id(e.n.EventType(event))).Block(jen.Id(err).Op("=").Add(e.call(e.n.Steps[event], v, event, jen.Id(trace))))
			}
			g.Default().Block(jen.Id(err).Op("=").Qual(names.FSM, "ErrInvalid"))
		})
		g.Return(jen.Id(t), jen.Id(err))
	})
}
