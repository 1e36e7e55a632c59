package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

func (e *emitter) views() {
	e.viewBase()
	for _, s := range e.m.States {
		e.view(s)
		for _, event := range names.ViewEvents(s) {
			e.viewMove(s, event)
		}
	}
}

func (e *emitter) viewMachine() *jen.Statement { return jen.Id(e.n.ViewReceiver).Dot("machine") }
func (e *emitter) viewSeen() *jen.Statement    { return jen.Id(e.n.ViewReceiver).Dot("seen") }

func (e *emitter) viewBase() {
	e.declare(fmt.Sprintf("%s is what every view holds: a machine, and a copy from when the view was taken.", e.n.View),
		jen.Type().Id(e.n.View).Struct(jen.Id("machine").Op("*").Id(e.n.Type), jen.Id("seen").Id(e.n.Type)))
	differs := func(field string) *jen.Statement {
		return e.viewMachine().Dot(field).Op("!=").Add(e.viewSeen()).Dot(field)
	}
	e.function("", method(e.n.ViewReceiver, e.n.View, "check").Params().Error(), func(g *jen.Group) {
		g.If(e.viewMachine().Op("==").Nil()).Block(jen.Return(jen.Qual(names.FSM, "ErrInvalid")))
		g.If(differs(names.StateField).Op("||").Add(differs(names.VersionField))).Block(jen.Return(jen.Qual(names.FSM, "ErrStale")))
		g.Return(jen.Nil())
	})
}

func (e *emitter) view(s *model.State) {
	view, t := e.n.ViewType(s), e.n.Receiver
	e.declare(fmt.Sprintf("%s is a [%s] in the state %s, with only the fields and moves that it has there. Once the machine has moved, the view's moves return fsm.ErrStale.", view, e.n.Type, s.Text),
		jen.Type().Id(view).Id(e.n.View))
	elsewhere := e.state().Op("!=").Add(e.stateValue(s))
	if !s.IsLeaf() || !s.Region().IsRoot() {
		elsewhere = jen.Op("!").Id(t).Dot("In").Call(e.stateValue(s))
	}
	e.function(fmt.Sprintf("%s returns a view of the machine, if it is in the state %s.", names.ViewMethod(s), s.Text),
		e.pointerMethod(names.ViewMethod(s)).Params().Params(jen.Id(view), jen.Bool()), func(g *jen.Group) {
			g.If(elsewhere).Block(jen.Return(jen.Id(view).Values(), jen.False()))
			g.Return(jen.Id(view).Values(jen.Id(t), jen.Op("*").Id(t)), jen.True())
		})
	for _, field := range names.ViewFields(s) {
		e.declare(fmt.Sprintf("%s returns the field %s, as it was when the view was taken.", field.Go, field.Text),
			method(e.n.ViewReceiver, view, field.Go).Params().Add(e.goType(field)).
				Values(jen.Return(e.viewSeen().Dot(names.DataField).Dot(field.Go))))
	}
}

func (e *emitter) viewMove(s *model.State, event *model.Event) {
	m := e.newMover(event)
	signature := method(e.n.ViewReceiver, e.n.ViewType(s), event.Go).Params(m.parameters()...)
	err := m.locals.Take("err", "refusal")
	check := jen.Id(e.n.View).Call(jen.Id(e.n.ViewReceiver)).Dot("check").Call()
	move := e.viewMachine().Dot(event.Go).Call(m.arguments()...)
	unless := func(call jen.Code, results ...jen.Code) jen.Code {
		return jen.If(jen.Id(err).Op(":=").Add(call), jen.Id(err).Op("!=").Nil()).Block(jen.Return(append(results, jen.Id(err))...))
	}
	doc := fmt.Sprintf("%s calls [%s.%s]", event.Go, e.n.Type, event.Go)
	target := e.destination(s, event)
	if target == nil {
		e.function(doc+", which can lead to more than one state.", signature.Error(), func(g *jen.Group) {
			g.Add(unless(check))
			g.Return(move)
		})
		return
	}
	next := e.n.ViewType(target)
	e.function(doc+" and returns the next view.", signature.Params(jen.Id(next), jen.Error()), func(g *jen.Group) {
		g.Add(unless(check, jen.Id(next).Values()))
		g.Add(unless(move, jen.Id(next).Values()))
		g.Return(jen.Id(next).Values(e.viewMachine(), jen.Op("*").Add(e.viewMachine())), jen.Nil())
	})
}

// destination returns the one state that event leads to from s, or nil if there
// are several. Rows that leave no state lead to s itself.
func (e *emitter) destination(s *model.State, event *model.Event) *model.State {
	if e.methods != nil && e.methods[event.Index].Together {
		return nil
	}
	var only *model.State
	for _, leaf := range s.Leaves() {
		if leaf.Cell(event) == nil {
			continue
		}
		for _, route := range leaf.Cell(event).Routes {
			to := s
			if route.To != nil {
				to = route.Row.To.Arrival()
			}
			if only != nil && only != to {
				return nil
			}
			only = to
		}
	}
	if e.mayBeLeftLater(only) {
		return nil
	}
	return only
}

// mayBeLeftLater reports whether an automatic row or a held event can leave s.
func (e *emitter) mayBeLeftLater(s *model.State) bool {
	if e.laterRoutes == nil && e.m.Settles() {
		e.laterRoutes = []*model.Route{}
		for _, event := range e.m.EventsAndAuto() {
			var routes []*model.Route
			for _, cell := range event.Cells {
				routes = append(routes, cell.Routes...)
			}
			if slices.ContainsFunc(routes, func(route *model.Route) bool { return route.Row.Auto || route.Row.Defer }) {
				e.laterRoutes = append(e.laterRoutes, model.MergeRoutes(routes)...)
			}
		}
	}
	return slices.ContainsFunc(e.laterRoutes, func(route *model.Route) bool {
		return route.To != nil && s.Inside(route.Within) && model.Together(s, route.Source)
	})
}
