package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

func (e *emitter) eventTypes() {
	e.declare(fmt.Sprintf("%s is one of the events of [%s], with its arguments.", e.n.Event, e.n.Type),
		jen.Type().Id(e.n.Event).Interface(
			jen.Add(comment("EventName returns the event's name in the spec.")).Id("EventName").Params().String(),
			jen.Id(e.n.Seal).Params(),
		))
	for _, event := range e.m.Events {
		goType := e.n.EventType(event)
		e.declare(paragraphs(fmt.Sprintf("%s is the event that [%s.%s] fires.", goType, e.n.Type, event.Go), event.Doc),
			jen.Type().Id(goType).Struct(e.members(event.Args, ownDoc)...))
		receiver := func() *jen.Statement { return jen.Func().Params(jen.Id(goType)) }
		// jennifer has no block on one line, which is how these two read best.
		e.declare(fmt.Sprintf("EventName returns %q.", event.Text),
			receiver().Id("EventName").Params().String().Values(jen.Return(jen.Lit(event.Text))))
		e.file.Add(receiver()).Id(e.n.Seal).Params().Values()
	}
}

// call calls a method of the machine with the arguments held by an event.
func (e *emitter) call(method, variable string, event *model.Event, more ...jen.Code) *jen.Statement {
	arguments := each(event.Args, func(arg *model.Field) jen.Code { return jen.Id(variable).Dot(arg.Go) })
	return jen.Id(e.n.Receiver).Dot(method).Call(append(arguments, more...)...)
}

func (e *emitter) fire() {
	v := e.n.Locals().Take("e", "event")
	param := jen.Id(v).Id(e.n.Event)
	typeSwitch := func() *jen.Statement { return jen.Switch(jen.Id(v).Op(":=").Id(v).Assert(jen.Type())) }
	invalid := jen.Return(jen.Qual(names.FSM, "ErrInvalid"))

	e.function("Fire makes the move for an event, or for a pointer to one.", e.pointerMethod("Fire").Params(param).Error(), func(g *jen.Group) {
		if len(e.m.Events) == 0 {
			g.Add(invalid)
			return
		}
		g.Add(typeSwitch()).BlockFunc(func(g *jen.Group) {
			for _, event := range e.m.Events {
				g.Case(jen.Id(e.n.EventType(event))).Block(jen.Return(e.call(event.Go, v, event)))
			}
			g.Default().Block(jen.Return(jen.Id(e.n.Receiver).Dot(names.FirePointer).Call(jen.Id(v))))
		})
	})
	if len(e.m.Events) > 0 {
		e.function("", e.pointerMethod(names.FirePointer).Params(param).Error(), func(g *jen.Group) {
			fire := func(event *model.Event) jen.Code { return jen.Return(e.call(event.Go, v, event)) }
			pointer := func(event *model.Event) jen.Code { return jen.Op("*").Id(e.n.EventType(event)) }
			present := jen.Id(v).Op("!=").Nil()
			if only := e.m.Events[0]; len(e.m.Events) == 1 {
				g.If(jen.List(jen.Id(v), jen.Id("_")).Op(":=").Id(v).Assert(pointer(only)), present).Block(fire(only))
			} else {
				g.Add(typeSwitch()).Block(each(e.m.Events, func(event *model.Event) jen.Code {
					return jen.Case(pointer(event)).Block(jen.If(present).Block(fire(event)))
				})...)
			}
			g.Add(invalid)
		})
	}
	e.function("Can reports whether Fire would return nil. It tries the move on a copy.",
		e.valueMethod("Can").Params(param).Bool(),
		returns(jen.Id(e.n.Receiver).Dot("Fire").Call(jen.Id(v)).Op("==").Nil()))
}
