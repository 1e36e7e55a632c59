package emit

import (
	"fmt"
	"slices"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/layout"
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
	e.chartAliases()
	e.rowNumbers()
	e.guardNumbers()
	e.runtimeTable()
	e.refusals()
	e.declare(fmt.Sprintf("%s is the definition of [%s]. It parses events, applies moves to copies and lists those available, and instances and stores take it.", e.n.Definition, e.n.Type),
		jen.Var().Id(e.n.Definition).Op("=").Qual(names.FSM, "Define").Add(typeArguments).Call(e.table(), jen.Id(e.n.Code).Values()))

	e.declare(fmt.Sprintf("%s lets the runtime evaluate the spec's expressions.", e.n.Code), jen.Type().Id(e.n.Code).Struct())
	e.codeConstructor()
	e.codeFire()
	e.codeApply()
	e.codeHolds()
	e.codeTimeout()
	e.codeMatches()
	e.codeChart()
	e.codeChanges()
}

func (e *emitter) chartAliases() {
	if !e.chart || e.draft {
		return
	}
	e.declare(e.n.Trace+" is told the rows that a step takes, each with the innermost state that it neither leaves nor enters. The machine's own methods pass nil.",
		jen.Type().Id(e.n.Trace).Op("=").Qual(names.Impl, "Trace"))
	if slices.ContainsFunc(e.methods, func(method *layout.Method) bool { return method.Together }) {
		e.declare(e.n.Pick+" is the row that a region has picked, or for Row 0 none.", jen.Type().Id(e.n.Pick).Op("=").Qual(names.Impl, "Pick"))
	}
}

func (e *emitter) codeMethod(name string) *jen.Statement {
	return jen.Func().Params(jen.Id(e.n.Code)).Id(name)
}

func (e *emitter) codeConstructor() {
	e.function("", e.codeMethod("Constructor").Params().Any(), returns(jen.Id(e.n.New)))
}

func (e *emitter) codeFire() {
	v := e.n.Locals().Take("e", "event")
	e.function("", e.codeMethod("Fire").Params(jen.Id(e.n.Receiver).Op("*").Id(e.n.Type), jen.Id(v).Id(e.n.Event)).Error(),
		returns(jen.Id(e.n.Receiver).Dot("Fire").Call(jen.Id(v))))
}

func (e *emitter) codeApply() {
	locals, t := e.n.Locals(), e.n.Receiver
	v, choice, err := locals.Take("e", "event"), locals.Take("row"), locals.Take("err")
	signature := e.codeMethod("Apply").Params(jen.Id(t).Id(e.n.Type), jen.Id(v).Id(e.n.Event)).Params(jen.Id(e.n.Type), jen.Int(), jen.Error())
	plain := []jen.Code{
		jen.Id(err).Op(":=").Id(t).Dot("Fire").Call(jen.Id(v)),
		jen.Return(jen.Id(t), jen.Lit(0), jen.Id(err)),
	}
	doc := "Apply fires the event on a copy. If the state has several rows for it, it also returns the one that was taken."
	if e.chart {
		doc = "Apply fires the event on a copy. To learn the rows that are taken, the runtime calls Step."
	}
	e.function(doc, signature, func(g *jen.Group) {
		var choices []*model.Event
		for _, method := range e.methods {
			if method.Chooses {
				choices = append(choices, method.Event)
			}
		}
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

func (e *emitter) codeHolds() {
	machine, parameter := "_", "_"
	var cases []jen.Code
	for row, guard := range e.dataGuards() {
		if guard.If == nil || readsData(guard.If) {
			machine = e.n.Receiver
		}
		cases = append(cases, jen.Case(jen.Id(e.n.Guards[guard.Text()])).Block(rowComment(row), jen.Return(e.guardHolds(guard, inputs{}).code())))
	}
	if len(cases) > 0 {
		parameter = e.n.Locals().Take("guard")
	}
	signature := e.codeMethod("Holds").Params(jen.Id(machine).Id(e.n.Type), jen.Id(parameter).Int()).Bool()
	e.function("Holds evaluates a guard that does not read the event, for Available.", signature, func(g *jen.Group) {
		if len(cases) == 0 {
			g.Return(jen.True())
			return
		}
		g.Switch(jen.Id(parameter)).Block(append(cases, jen.Default().Block(jen.Return(jen.True())))...)
	})
}

func (e *emitter) timeoutValue(t *model.Timeout) jen.Code {
	if t.Expr == nil || e.draft {
		return duration(t.Fixed)
	}
	return e.translate(t.Expr, inputs{}).whole().code()
}

func (e *emitter) codeTimeout() {
	locals, machine := e.n.Locals(), "_"
	owner, event := locals.Take("owner"), locals.Take("event")
	never := jen.Qual(names.Time, "Time").Values()
	var cases []jen.Code
	for s, t := range e.m.Timeouts() {
		if t.Expr != nil && readsData(t.Expr) {
			machine = e.n.Receiver
		}
		result := jen.Return(e.timeoutValue(t), never)
		if t.At {
			result = jen.Return(jen.Lit(0), e.timeoutValue(t))
		}
		cases = append(cases, jen.Case(jen.Id(owner).Op("==").Add(e.stateValue(s)).Op("&&").Id(event).Op("==").Lit(t.Event.Text)).Block(result))
	}
	if len(cases) == 0 {
		return
	}
	signature := e.codeMethod("Timeout").Params(jen.Id(machine).Id(e.n.Type), jen.Id(owner).Id(e.n.State), jen.Id(event).String()).
		Params(jen.Qual(names.Time, "Duration"), jen.Qual(names.Time, "Time"))
	e.function("Timeout returns the duration or the instant of a timeout. Owner 0 is the machine itself.", signature, func(g *jen.Group) {
		g.Switch().Block(append(cases, jen.Default().Block(jen.Return(jen.Lit(0), never)))...)
	})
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
