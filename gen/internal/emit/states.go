package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

func (e *emitter) stateType() {
	e.declare(fmt.Sprintf("%s is a state of [%s]. The zero value is invalid. Store its name, never its number, which changes with the spec.", e.n.State, e.n.Type),
		jen.Type().Id(e.n.State).Uint16())
	e.declare(fmt.Sprintf("The states of [%s].", e.n.Type), jen.Const().DefsFunc(func(g *jen.Group) {
		for i, s := range e.m.States {
			constant := g.Add(comment(e.stateDoc(s))).Id(e.n.StateValue(s))
			if i == 0 {
				constant.Id(e.n.State).Op("=").Iota().Op("+").Lit(1)
			}
		}
	}))
	e.function(fmt.Sprintf("%s returns every state, in the order of the spec.", e.n.States),
		jen.Func().Id(e.n.States).Params().Index().Id(e.n.State), returns(jen.Qual(names.Impl, "CastStates").Types(jen.Id(e.n.State)).Call(e.table().Dot("AllStates").Call())))
	e.function(fmt.Sprintf("%s returns the state with that name or former name.", e.n.ParseState),
		jen.Func().Id(e.n.ParseState).Params(jen.Id("name").String()).Params(jen.Id(e.n.State), jen.Error()),
		func(g *jen.Group) {
			g.List(jen.Id("s"), jen.Err()).Op(":=").Add(e.table()).Dot("ParseState").Call(jen.Id("name"))
			g.Return(jen.Id(e.n.State).Call(jen.Id("s")), jen.Err())
		})
	e.stateMethods()
}

func (e *emitter) stateDoc(s *model.State) string {
	doc := []string{e.n.StateValue(s), "is the"}
	switch {
	case s.Final:
		doc = append(doc, "final")
	case s.Parallel:
		doc = append(doc, "parallel")
	case !s.IsLeaf():
		doc = append(doc, "parent")
	}
	doc = append(doc, "state", s.Text)
	if !s.Parent.IsRoot() {
		doc = append(doc, "inside", s.Parent.Text)
	}
	return strings.Join(doc, " ") + ".\n" + s.Doc
}

func (e *emitter) stateMethods() {
	s := jen.Id("s")
	value := func(name string) *jen.Statement { return method("s", e.n.State, name).Params() }
	pointer := func(name string, param jen.Code) *jen.Statement {
		return method("s", "*"+e.n.State, name).Params(param).Error()
	}
	e.function("String returns the state's name in the spec.", value("String").String(), returns(e.table().Dot("StateName").Call(number(s))))
	e.function("IsFinal reports whether a machine in this state has finished.", value("IsFinal").Bool(), func(g *jen.Group) {
		switch finals := slices.DeleteFunc(slices.Clone(e.m.States), func(s *model.State) bool { return !s.Finishes() }); len(finals) {
		case 0:
			g.Return(jen.False())
		case 1:
			g.Return(jen.Id("s").Op("==").Add(e.stateValue(finals[0])))
		default:
			g.Switch(s).Block(
				jen.Case(e.stateList(finals)...).Block(jen.Return(jen.True())),
				jen.Default().Block(jen.Return(jen.False())),
			)
		}
	})
	e.function("MarshalText returns the state's name.", value("MarshalText").Params(jen.Index().Byte(), jen.Error()),
		returns(e.table().Dot("MarshalState").Call(number(s))))
	e.function("UnmarshalText accepts a state's name or former name.", pointer("UnmarshalText", jen.Id("text").Index().Byte()),
		returns(e.table().Dot("UnmarshalState").Call(numberPointer(s), jen.Id("text"))))
	e.function("Value returns the state's name, for a database column.", value("Value").Params(jen.Qual(names.Driver, "Value"), jen.Error()), func(g *jen.Group) {
		if e.regions {
			g.If(jen.Id("s").Op("==").Lit(0)).Block(jen.Comment("// The field of a region that is not active is NULL."), jen.Return(jen.Nil(), jen.Nil()))
		}
		g.List(jen.Id("name"), jen.Err()).Op(":=").Id("s").Dot("MarshalText").Call()
		g.Return(jen.String().Call(jen.Id("name")), jen.Err())
	})
	e.function("Scan reads a state's name or former name from a database column.", pointer("Scan", jen.Id("src").Any()),
		returns(e.table().Dot("ScanState").Call(numberPointer(s), jen.Id("src"))))
}
