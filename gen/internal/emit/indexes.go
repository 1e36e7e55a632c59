package emit

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

func (e *emitter) indexedFields() []*model.Field {
	return slices.DeleteFunc(slices.Clone(e.m.Fields), func(field *model.Field) bool { return !field.Indexed })
}

func (e *emitter) matches() {
	value := e.n.Locals().Take("value")
	for _, field := range e.indexedFields() {
		e.function(fmt.Sprintf("%s matches the stored machines whose field %s has that value.", e.n.Match(field), field.Text),
			jen.Func().Id(e.n.Match(field)).Params(jen.Id(value).Add(e.goType(field))).Qual(names.FSM, "Match"),
			returns(jen.Qual(names.Impl, "NewMatch").Call(jen.Lit(e.m.Text), jen.Lit(field.Text), jen.Id(value))))
	}
}

func (e *emitter) codeMatches() {
	matches := each(e.indexedFields(), func(field *model.Field) jen.Code { return jen.Id(e.n.Match(field)).Call(e.data().Dot(field.Go)) })
	if len(matches) > 0 {
		e.function("Matches returns the match that a machine meets for each index.",
			e.codeMethod("Matches").Params(jen.Id(e.n.Receiver).Id(e.n.Type)).Index().Qual(names.FSM, "Match"),
			returns(jen.Index().Qual(names.FSM, "Match").Custom(lines, matches...)))
	}
}

func (e *emitter) indexEntry(field *model.Field) jen.Code {
	var former []jen.Code
	for _, t := range e.m.Types {
		if !types.Identical(e.typed.Types[field], e.typed.Package.Scope().Lookup(t.Go).Type()) {
			continue
		}
		for _, value := range t.Values {
			for _, name := range value.Was {
				former = append(former, jen.Lit(name).Op(":").Lit(value.Text))
			}
		}
	}
	entry := named(field.Name)
	if len(former) > 0 {
		entry = append(entry, keyed("Former", jen.Map(jen.String()).String().Values(former...)))
	}
	return jen.Values(entry...)
}
