package emit

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/layout"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// clearInside calls the method that zeroes the fields of the states inside outer.
func (e *emitter) clearInside(machine string, outer *model.State) jen.Code {
	e.clearers.add(outer)
	return jen.Id(machine).Dot(e.n.Clearers[outer]).Call()
}

func (e *emitter) clearMethods() {
	for _, outer := range e.clearers.items {
		doc := e.n.Clearers[outer] + " zeroes the fields of the active states"
		if !outer.IsRoot() {
			doc += " inside " + outer.Text
		}
		e.function(doc+", which a move is about to leave.", e.pointerMethod(e.n.Clearers[outer]).Params(), func(g *jen.Group) {
			for _, level := range e.fieldLevels(outer) {
				e.fieldSwitch(g, level, e.clearField)
			}
		})
	}
}

func (e *emitter) clearField(field *model.Field) jen.Code {
	return e.data().Dot(field.Go).Op("=").Add(e.zero(field))
}

func (e *emitter) zero(field *model.Field) jen.Code {
	switch {
	case field.Of != nil && field.Of.IsHistory():
		return e.goType(field).Values()
	case field.Of != nil:
		return jen.Lit(0)
	case field.IsMaintained():
		return jen.Nil()
	}
	t := e.typed.Types[field]
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return e.translate(field.Type, inputs{}).node(ast.Unparen(field.Type.Node)).code().Values()
	}
	switch info := typecheck.BasicInfo(t); {
	case info&types.IsBoolean != 0:
		return jen.False()
	case info&types.IsString != 0:
		return jen.Lit("")
	case info&types.IsNumeric != 0:
		return jen.Lit(0)
	default:
		return jen.Nil()
	}
}

// A fieldGroup is the leaves in or inside states that declare the same fields.
type fieldGroup struct {
	leaves []*model.State
	fields []*model.Field
}

// fieldLevels groups the states inside outer by their fields. The first level has
// the leaves, and each later one has parents that do not contain each other. So a
// switch for each level meets every active field, and names it once.
func (e *emitter) fieldLevels(outer *model.State) [][]*fieldGroup {
	heights := layout.Heights(e.m)
	levels := make([][]*fieldGroup, heights[outer.Index])
	type key struct {
		height int
		fields string
	}
	groups := map[key]*fieldGroup{}
	for _, s := range e.m.States[outer.Index:] {
		if !s.In(outer) {
			break
		}
		var fields []byte
		for _, field := range s.Fields {
			fields = append(append(fields, field.Go...), ' ')
		}
		k := key{heights[s.Index], string(fields)}
		if groups[k] == nil {
			groups[k] = &fieldGroup{fields: s.Fields}
			levels[k.height] = append(levels[k.height], groups[k])
		}
		groups[k].leaves = append(groups[k].leaves, s.Leaves()...)
	}
	return levels
}

// fieldSwitch writes a statement for each field of a level that the machine has.
func (e *emitter) fieldSwitch(g *jen.Group, level []*fieldGroup, statement func(*model.Field) jen.Code) {
	switch some := slices.DeleteFunc(level, func(group *fieldGroup) bool { return len(group.fields) == 0 }); {
	case len(some) == 1 && len(some[0].leaves) == 1:
		g.If(e.state().Op("==").Add(e.stateValue(some[0].leaves[0]))).Block(each(some[0].fields, statement)...)
	case len(some) > 0:
		g.Switch(e.state()).Block(e.fieldCases(some, statement)...)
	}
}

func (e *emitter) fieldCases(groups []*fieldGroup, statement func(*model.Field) jen.Code) []jen.Code {
	return each(groups, func(group *fieldGroup) jen.Code {
		return jen.Case(e.stateList(group.leaves)...).Block(each(group.fields, statement)...)
	})
}
