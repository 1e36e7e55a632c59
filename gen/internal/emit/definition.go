package emit

import (
	"fmt"
	"slices"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// definition writes what the runtime needs. The variables are in the order in
// which they must be initialized: Go cannot see that the definition depends on
// the refusals, because it reaches them through an interface.
func (e *emitter) definition() {
	typeArguments := jen.Types(jen.Id(e.n.Type), jen.Id(e.n.State), jen.Id(e.n.Event))
	e.declare(fmt.Sprintf("%s is one accepted event and what it did to a [%s].", e.n.Move, e.n.Type),
		jen.Type().Id(e.n.Move).Op("=").Qual(names.FSM, "Move").Add(typeArguments))
	e.runtimeTable()
	e.declare(fmt.Sprintf("%s holds every error that a move can return, by state and slot, so that a refusal allocates nothing.", e.n.Refusals),
		jen.Var().Id(e.n.Refusals).Op("=").Qual(names.FSM, "Rejections").Call(e.table()))
	e.declare(fmt.Sprintf("%s is the definition of [%s]. It parses events, applies moves to copies and lists those available, and instances and stores take it.", e.n.Definition, e.n.Type),
		jen.Var().Id(e.n.Definition).Op("=").Qual(names.FSM, "Define").Add(typeArguments).Call(e.table(), jen.Id(e.n.Code).Values()))

	e.declare(fmt.Sprintf("%s lets the runtime evaluate the spec's expressions.", e.n.Code), jen.Type().Id(e.n.Code).Struct())
	e.codeFire()
	e.codeApply()
	e.codeHolds()
	e.codeAfter()
}

func (e *emitter) codeMethod(name string) *jen.Statement {
	return jen.Func().Params(jen.Id(e.n.Code)).Id(name)
}

func (e *emitter) codeFire() {
	v := e.n.Locals().Take("e", "event")
	e.function("", e.codeMethod("Fire").Params(jen.Id(e.n.Receiver).Op("*").Id(e.n.Type), jen.Id(v).Id(e.n.Event)).Error(),
		returns(jen.Id(e.n.Receiver).Dot("Fire").Call(jen.Id(v))))
}

func (e *emitter) codeApply() {
	locals, t := e.n.Locals(), e.n.Receiver
	v, choice, err := locals.Take("e", "event"), locals.Take("choice"), locals.Take("err")
	signature := e.codeMethod("Apply").Params(jen.Id(t).Id(e.n.Type), jen.Id(v).Id(e.n.Event)).Params(jen.Id(e.n.Type), jen.Int(), jen.Error())
	plain := []jen.Code{
		jen.Id(err).Op(":=").Id(t).Dot("Fire").Call(jen.Id(v)),
		jen.Return(jen.Id(t), jen.Lit(0), jen.Id(err)),
	}
	e.function("", signature, func(g *jen.Group) {
		choices := slices.DeleteFunc(slices.Clone(e.m.Events), func(event *model.Event) bool { return !hasChoice(event) })
		if len(choices) == 0 {
			g.Add(plain[0])
			g.Add(plain[1])
			return
		}
		g.Switch(jen.Id(v).Op(":=").Id(v).Assert(jen.Type())).BlockFunc(func(g *jen.Group) {
			for _, event := range choices {
				g.Case(jen.Id(e.n.EventType(event))).Block(
					jen.List(jen.Id(choice), jen.Id(err)).Op(":=").Add(e.call(names.Chooser(event), v, event)),
					jen.Return(jen.Id(t), jen.Id(choice), jen.Id(err)),
				)
			}
			g.Default().Block(plain...)
		})
	})
}

// evaluator writes a method that evaluates one of several expressions. Its
// parameters have no names where nothing would use them.
func (e *emitter) evaluator(name, selector string, selectorType, result, fallback jen.Code, cases []jen.Code, readsData bool) {
	machine := "_"
	if readsData {
		machine = e.n.Receiver
	}
	if selector = e.n.Locals().Take(selector); len(cases) == 0 {
		selector = "_"
	}
	signature := e.codeMethod(name).Params(jen.Id(machine).Id(e.n.Type), jen.Id(selector).Add(selectorType)).Add(result)
	e.function("", signature, func(g *jen.Group) {
		if len(cases) == 0 {
			g.Return(fallback)
			return
		}
		g.Switch(jen.Id(selector)).Block(append(cases, jen.Default().Block(jen.Return(fallback)))...)
	})
}

func (e *emitter) codeHolds() {
	var cases []jen.Code
	for i, test := range e.plan.tests {
		cases = append(cases, jen.Case(jen.Lit(i+1)).Block(jen.Return(e.condition(test, inputs{}).code())))
	}
	e.evaluator("Holds", "test", jen.Int(), jen.Bool(), jen.True(), cases, slices.ContainsFunc(e.plan.tests, readsData))
}

func (e *emitter) codeAfter() {
	var cases []jen.Code
	reads := false
	for _, s := range e.m.RootAndStates() {
		if s.Timeout == nil {
			continue
		}
		after := duration(s.Timeout.Fixed)
		if expr := s.Timeout.After; expr != nil && !e.draft {
			after, reads = e.translate(expr, inputs{}).whole().code(), reads || readsData(expr)
		}
		cases = append(cases, jen.Case(e.stateValue(s)).Block(jen.Return(after)))
	}
	e.evaluator("After", "owner", jen.Id(e.n.State), jen.Qual(names.Time, "Duration"), jen.Lit(0), cases, reads)
}

// duration writes d in the largest unit that divides it.
func duration(d time.Duration) jen.Code {
	units := []struct {
		name string
		size time.Duration
	}{{"Hour", time.Hour}, {"Minute", time.Minute}, {"Second", time.Second}, {"Millisecond", time.Millisecond}, {"Microsecond", time.Microsecond}}
	for _, unit := range units {
		if d != 0 && d%unit.size == 0 {
			return jen.Id(fmt.Sprint(int64(d/unit.size))).Op("*").Qual(names.Time, unit.name)
		}
	}
	return jen.Id(fmt.Sprint(int64(d)))
}
