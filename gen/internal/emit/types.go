package emit

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

func (e *emitter) dataType() {
	owners := map[string][]*model.State{}
	for _, s := range e.m.States {
		for _, field := range s.Fields {
			owners[field.Text] = append(owners[field.Text], s)
		}
	}
	doc := func(field *model.Field) string {
		switch of := field.Of; {
		case of != nil && of.IsHistory():
			return fmt.Sprintf("%s is the bookmark of the history state %s.\n%s", field.Go, of.Text, field.Doc)
		case of != nil:
			return fmt.Sprintf("%s is the state of the region %s, which exists only in %s.", field.Go, of.Text, of.Anchor().Text)
		case field.IsMaintained():
			return field.Go + " has the events that are held."
		}
		if states := owners[field.Text]; len(states) > 0 {
			return fmt.Sprintf("%s exists only in %s.\n%s", field.Go, stateNames(states), field.Doc)
		}
		return field.Doc
	}
	e.declare(fmt.Sprintf("%s holds the fields of [%s]. Those of inactive states are zero.", e.n.Data, e.n.Type),
		jen.Type().Id(e.n.Data).Struct(e.members(e.m.DataFields(), doc)...))
}

func ownDoc(field *model.Field) string { return field.Doc }

// taggable matches the names that a struct tag can hold.
var taggable = regexp.MustCompile(`^[\pL\d_][\pL\d_.-]*$`)

// members are the fields of a struct. The tags serve users who hand the struct
// to encoding/json themselves; the runtime goes by fieldTable.
func (e *emitter) members(fields []*model.Field, doc func(*model.Field) string) []jen.Code {
	return each(fields, func(field *model.Field) jen.Code {
		member := jen.Add(comment(doc(field))).Id(field.Go).Add(e.goType(field))
		if field.Transient {
			return member.Tag(map[string]string{"json": "-"})
		}
		var tag string
		if taggable.MatchString(field.Text) {
			tag = field.Text
		}
		if field.IsMaintained() || field.OmitZero {
			tag += ",omitzero"
		}
		if tag == "" {
			return member
		}
		return member.Tag(map[string]string{"json": tag})
	})
}

// fieldTable describes the members of a struct to the runtime.
func fieldTable(fields []*model.Field) jen.Code {
	return jen.Index().Qual(names.Impl, "Field").Values(each(fields, func(field *model.Field) jen.Code {
		entry := named(field.Name)
		if field.Optional {
			entry = append(entry, keyed("Optional", jen.True()))
		}
		if field.IsMaintained() {
			entry = append(entry, keyed("Optional", jen.True()), keyed("OmitZero", jen.True()))
		}
		if field.OmitZero {
			entry = append(entry, keyed("OmitZero", jen.True()))
		}
		if field.Transient {
			entry = append(entry, keyed("Transient", jen.True()))
		}
		return jen.Values(append(entry, flagEntry("Now", field.Now)...)...)
	})...)
}

func fieldNames(fields []*model.Field) []string {
	var texts []string
	for _, field := range fields {
		texts = append(texts, field.Text)
	}
	return texts
}

// named starts an entry of the runtime's table.
func named(name model.Name) []jen.Code {
	entry := []jen.Code{keyed("Name", jen.Lit(name.Text))}
	if len(name.Was) > 0 {
		entry = append(entry, keyed("Was", stringList(name.Was)))
	}
	return entry
}

func (e *emitter) specTypes() {
	for _, t := range e.m.Types {
		if t.Values != nil {
			e.enumType(t)
		} else {
			e.structType(t)
		}
	}
}

func (e *emitter) structType(t *model.Type) {
	v, src, codec := e.n.ViewReceiver, e.n.Locals().Take("src"), jen.Id(e.n.Codecs[t])
	e.declare(fmt.Sprintf("%s is a struct type from the spec of [%s].", t.Go, e.n.Type), jen.Type().Id(t.Go).Struct(e.members(t.Fields, ownDoc)...))
	e.declare("", jen.Var().Add(codec).Op("=").Add(fieldTable(t.Fields)))
	e.function("MarshalJSON encodes the fields that are not transient, under their names in the spec.",
		method(v, t.Go, "MarshalJSON").Params().Params(jen.Index().Byte(), jen.Error()),
		returns(jen.Qual(names.Impl, "MarshalStruct").Call(codec, jen.Id(v))))
	doc, decode := "UnmarshalJSON accepts the fields' names and former names, and no others.", jen.Qual(names.Impl, "UnmarshalStruct").Call(codec, jen.Id(src), jen.Id(v))
	if typeHasChanges(t) {
		doc, decode = "UnmarshalJSON loads what this spec or an earlier one stored.", jen.Qual(names.Impl, "LoadStruct").Call(e.table(), jen.Id(src), jen.Id(v))
	}
	e.function(doc, method(v, "*"+t.Go, "UnmarshalJSON").Params(jen.Id(src).Index().Byte()).Error(), returns(decode))
}

func (e *emitter) enumType(t *model.Type) {
	var constants, values, renames []jen.Code
	var texts []string
	for _, value := range t.Values {
		name := names.EnumValue(t, value)
		constants = append(constants, jen.Id(name).Id(t.Go).Op("=").Lit(value.Text))
		values, texts = append(values, jen.Id(name)), append(texts, value.Text)
		for _, former := range value.Was {
			renames = append(renames, jen.Lit(former).Op(":").Id(name))
		}
	}
	table := []jen.Code{keyed("Values", jen.Index().Id(t.Go).Values(values...))}
	if len(renames) > 0 {
		table = append(table, keyed("Was", jen.Map(jen.String()).Id(t.Go).Values(renames...)))
	}
	codec := e.n.Codecs[t]
	e.declare(fmt.Sprintf("%s is one of %s, or empty if it has not been set.", t.Go, strings.Join(texts, ", ")), jen.Type().Id(t.Go).String())
	e.declare(fmt.Sprintf("The values of [%s].", t.Go), jen.Const().Defs(constants...))
	e.declare("", jen.Var().Id(codec).Op("=").Qual(names.Impl, "Enum").Types(jen.Id(t.Go)).Custom(lines, table...))
	e.function("MarshalText refuses a value that the spec does not have.",
		method("v", t.Go, "MarshalText").Params().Params(jen.Index().Byte(), jen.Error()),
		returns(jen.Id(codec).Dot("Marshal").Call(jen.Id("v"))))
	e.function("UnmarshalText accepts a value's name or former name.",
		method("v", "*"+t.Go, "UnmarshalText").Params(jen.Id("text").Index().Byte()).Error(),
		returns(jen.Id(codec).Dot("Unmarshal").Call(jen.Id("v"), jen.Id("text"))))
	e.function("Scan reads a value's name or former name from a database column.",
		method("v", "*"+t.Go, "Scan").Params(jen.Id("src").Any()).Error(),
		returns(jen.Id(codec).Dot("Scan").Call(jen.Id("v"), jen.Id("src"))))
}
