package emit

import (
	"cmp"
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
	for _, event := range e.m.Events {
		m := e.newMover(event)
		signature := e.pointerMethod(event.Go).Params(m.parameters()...).Error()
		if m.chooses = hasChoice(event); !m.chooses {
			e.function(moveDoc(event), signature, m.body)
			continue
		}
		e.function(moveDoc(event), signature, func(g *jen.Group) {
			err := m.locals.Inner().Take("err", "refusal")
			g.List(jen.Id("_"), jen.Id(err)).Op(":=").Id(e.n.Receiver).Dot(names.Chooser(event)).Call(m.arguments()...)
			g.Return(jen.Id(err))
		})
		e.function(fmt.Sprintf("%s is %s, and also says which of the state's rows it took.", names.Chooser(event), event.Go),
			e.pointerMethod(names.Chooser(event)).Params(m.parameters()...).Params(jen.Int(), jen.Error()), m.body)
	}
}

func moveDoc(event *model.Event) string {
	var taken, ignored []*model.State
	for _, cell := range event.Cells {
		if slices.ContainsFunc(cell.Steps, func(s *model.Step) bool { return !s.Row.Ignore }) {
			taken = append(taken, cell.State)
		} else {
			ignored = append(ignored, cell.State)
		}
	}
	doc := event.Go + " fires the event " + event.Text
	if len(taken) > 0 {
		doc += ", which is legal in " + stateNames(taken)
	}
	doc += "."
	if len(ignored) > 0 {
		doc += " In " + stateNames(ignored) + " it does nothing."
	}
	return paragraphs(doc, event.Doc)
}

func (m *mover) body(g *jen.Group) {
	illegal := m.refuse(jen.Lit(m.event.Index))
	switch branches := m.plan.branches[m.event]; {
	case len(branches) == 0:
		g.Add(illegal)
	case len(m.event.Cells) == 1:
		g.If(m.state().Op("!=").Add(m.stateValue(m.event.Cells[0].State))).Block(illegal)
		m.branch(g, branches[0])
	default:
		g.Switch(m.state()).BlockFunc(func(g *jen.Group) {
			for _, b := range branches {
				g.Case(m.stateList(b.leaves())...).BlockFunc(func(g *jen.Group) { m.branch(g, b) })
			}
			g.Default().Block(illegal)
		})
	}
}

// branch tries the rows in order. Every path through it ends in a return.
func (m *mover) branch(g *jen.Group, b *branch) {
	steps := b.steps()
	compound := slices.ContainsFunc(steps, func(s *model.Step) bool { return len(s.Row.Guards) > 1 })
	switch {
	case len(steps) == 1:
		rowDoc(g, steps[0].Row)
		for j, guard := range steps[0].Row.Guards {
			g.If(m.fails(guard.If, m.inputs).clause()).Block(m.refuse(jen.Lit(b.guardSlots[0][j])).Add(reason(guard)))
		}
		m.effect(g, b, 0)
	case compound && b.cells[0].Refusable():
		m.rowsTrackingBlame(g, b)
	default:
		m.rows(g, b)
	}
}

// rows is for when no guard is to blame, or it is known in advance which is.
func (m *mover) rows(g *jen.Group, b *branch) {
	blame := 0
	for i, step := range b.steps() {
		rowDoc(g, step.Row)
		if len(step.Row.Guards) == 0 {
			m.effect(g, b, i)
			return
		}
		g.If(m.holds(step.Row.Guards, m.inputs).clause()).BlockFunc(func(g *jen.Group) { m.effect(g, b, i) })
		if b.guardSlots[i][0] < b.guardSlots[blame][0] {
			blame = i
		}
	}
	g.Add(m.refuse(jen.Lit(b.guardSlots[blame][0])), reason(b.steps()[blame].Row.Guards[0]))
}

// rowsTrackingBlame keeps the lowest slot among the guards that failed.
func (m *mover) rowsTrackingBlame(g *jen.Group, b *branch) {
	outer := m.locals
	m.locals = outer.Inner()
	defer func() { m.locals = outer }()
	blame := m.locals.Take("blame")
	g.Var().Id(blame).Int()
	for i, step := range b.steps() {
		rowDoc(g, step.Row)
		g.Switch().BlockFunc(func(g *jen.Group) {
			for j, guard := range step.Row.Guards {
				slot := jen.Lit(b.guardSlots[i][j])
				update := jen.Id(blame).Op("=").Add(slot, reason(guard))
				if i > 0 {
					// Not min, which many packages declare for themselves.
					update = jen.If(jen.Id(blame).Op(">").Add(slot)).Block(update)
				}
				g.Case(m.fails(guard.If, m.inputs).code()).Block(update)
			}
			g.Default().BlockFunc(func(g *jen.Group) { m.effect(g, b, i) })
		})
	}
	g.Add(m.refuse(jen.Id(blame)))
}

// refuse returns a rejection that was built ahead of time. Indexing keeps the
// method small enough to inline, where a call would not.
func (m *mover) refuse(slot jen.Code) *jen.Statement {
	return m.result(0, jen.Op("&").Id(m.n.Refusals).Index(m.state()).Index(slot))
}

func (m *mover) result(choice int, err jen.Code) *jen.Statement {
	if m.chooses {
		return jen.Return(jen.Lit(choice), err)
	}
	return jen.Return(err)
}

func reason(guard model.Guard) jen.Code { return remark(cmp.Or(guard.Else, guard.If.Text)) }

func rowDoc(g *jen.Group, row *model.Row) {
	for _, line := range commentLines(row.Doc) {
		g.Comment(line)
	}
}
