package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A mover writes the method of one event.
type mover struct {
	*emitter
	inputs
	locals *names.Locals
	// chooses is whether the function also returns which row it took.
	chooses bool
	// together is whether several regions may each take a row. While the code is that of
	// one of them, picks is set: it only returns its row and, if explains, its refusal.
	together, picks, explains bool
	// trace names the parameter that a chart's step tells its rows to.
	trace string
	// explained and unexplained name the variables for the first guard that has
	// failed, with an else and without. Each is empty if the method needs none.
	explained, unexplained string
}

func (e *emitter) newMover(event *model.Event) *mover {
	m := &mover{emitter: e, inputs: inputs{event: event, params: map[*model.Field]string{}}, locals: e.n.Locals()}
	for _, arg := range event.Args {
		m.params[arg] = m.locals.Parameter(arg)
	}
	return m
}

func (m *mover) parameters() []jen.Code {
	return each(m.event.Args, func(arg *model.Field) jen.Code { return jen.Id(m.params[arg]).Add(m.goType(arg)) })
}

func (m *mover) arguments() []jen.Code {
	return each(m.event.Args, func(arg *model.Field) jen.Code { return jen.Id(m.params[arg]) })
}

func (e *emitter) moves() {
	for i, event := range e.m.Events {
		m := e.newMover(event)
		signature := e.pointerMethod(event.Go).Params(m.parameters()...).Error()
		body := func(g *jen.Group) { m.body(g, e.methods[i].Switches()) }
		if e.chart && !e.draft {
			m.chartMove(signature, e.methods[i])
			continue
		}
		m.chooses = !e.draft && e.methods[i].Chooses
		if !m.chooses {
			e.function(moveDoc(event), signature, body)
			continue
		}
		e.function(moveDoc(event), signature, func(g *jen.Group) {
			err := m.locals.Inner().Take("err", "refusal")
			g.List(jen.Id("_"), jen.Id(err)).Op(":=").Id(e.n.Receiver).Dot(names.Chooser(event)).Call(m.arguments()...)
			g.Return(jen.Id(err))
		})
		e.function(fmt.Sprintf("%s is %s, and also returns the row that it took, or 0.", names.Chooser(event), event.Go),
			e.pointerMethod(names.Chooser(event)).Params(m.parameters()...).Params(jen.Int(), jen.Error()), body)
	}
}

func moveDoc(event *model.Event) string {
	var taken, held, ignored []*model.State
	for _, cell := range event.Cells {
		switch {
		case slices.ContainsFunc(cell.Routes, func(r *model.Route) bool { return !r.Row.Ignore && !r.Row.Defer }):
			taken = append(taken, cell.State)
		case slices.ContainsFunc(cell.Routes, func(r *model.Route) bool { return r.Row.Defer }):
			held = append(held, cell.State)
		default:
			ignored = append(ignored, cell.State)
		}
	}
	doc := event.Go + " fires the event " + event.Text
	if len(taken) > 0 {
		doc += ", which is legal in " + stateNames(taken)
	}
	doc += "."
	if len(held) > 0 {
		doc += " In " + stateNames(held) + " it is held."
	}
	if len(ignored) > 0 {
		doc += " In " + stateNames(ignored) + " it does nothing."
	}
	return paragraphs(doc, event.Doc)
}
