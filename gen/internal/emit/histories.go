package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// recordFields returns the members of the Data of a bookmark. A shallow one has
// none for a region, since that is entered by default.
func (e *emitter) recordFields(history *model.State) []*model.Field {
	return e.recordedOf(history, history.Recorded()...)
}

func (e *emitter) recordedOf(history *model.State, states ...*model.State) []*model.Field {
	return slices.DeleteFunc(e.fieldsOf(states), func(field *model.Field) bool {
		return field.IsMaintained() && history.History == model.Shallow
	})
}

// maintainedTypes writes the types of the bookmarks and of the held events.
func (e *emitter) maintainedTypes() {
	v := e.n.ViewReceiver
	for _, field := range e.machineMaintained() {
		goType, history := e.n.FieldType(field), field.Of
		if history == nil {
			e.declare(fmt.Sprintf("%s is the held events of one [%s], oldest first.", goType, e.n.Type), jen.Type().Id(goType).Index().Id(e.n.Event))
			e.storable(goType, "the events with their arguments", jen.Qual(names.Impl, "MarshalDeferred").Call(e.table(), jen.Id(v)), func(src jen.Code) jen.Code {
				return jen.Qual(names.Impl, "UnmarshalDeferred").Call(e.table(), src, jen.Id(v))
			})
			continue
		}
		state := "the innermost state that had all the active leaves of " + history.Parent.Text
		if history.History == model.Shallow && !history.Parent.Parallel {
			state = "the substate of " + history.Parent.Text + " that was active"
		}
		e.declare(fmt.Sprintf("%s is the bookmark of the history state %s: where %s was when it was last left.", goType, history.Text, history.Parent.Text), jen.Type().Id(goType).Struct(
			jen.Add(comment("State is "+state+", or zero if there is no bookmark.")).Id("State").Id(e.n.State),
			jen.Add(comment("Data has the fields of the remembered states.")).Id("Data").Struct(e.members(e.recordFields(history), func(*model.Field) string { return "" })...),
		))
		e.storable(goType, "the state and its fields, or null",
			e.table().Dot("MarshalRecord").Call(jen.Lit(history.Text), number(jen.Id(v).Dot("State")), jen.Op("&").Id(v).Dot("Data")), func(src jen.Code) jen.Code {
				return e.table().Dot("UnmarshalRecord").Call(jen.Lit(history.Text), src, numberPointer(jen.Op("&").Id(v).Dot("State")), jen.Op("&").Id(v).Dot("Data"))
			})
	}
}

// storable writes the methods by which a type goes into JSON and into one column.
func (e *emitter) storable(goType, form string, marshal jen.Code, unmarshal func(src jen.Code) jen.Code) {
	v, src := e.n.ViewReceiver, e.n.Locals().Take("src")
	e.function("MarshalJSON encodes "+form+".", method(v, goType, "MarshalJSON").Params().Params(jen.Index().Byte(), jen.Error()), returns(marshal))
	e.function("UnmarshalJSON decodes what MarshalJSON wrote, also under former names.",
		method(v, "*"+goType, "UnmarshalJSON").Params(jen.Id(src).Index().Byte()).Error(), returns(unmarshal(jen.Id(src))))
	e.function("Value returns the JSON as text for a database column, or NULL if it is empty.",
		method(v, goType, "Value").Params().Params(jen.Qual(names.Driver, "Value"), jen.Error()), returns(jen.Qual(names.Impl, "ColumnValue").Call(jen.Id(v))))
	e.function("Scan reads what Value returned from a database column.",
		method(v, "*"+goType, "Scan").Params(jen.Id(src).Any()).Error(), returns(jen.Qual(names.Impl, "ScanColumn").Call(jen.Id(v), jen.Id(src))))
}

func (e *emitter) historyMethods() {
	for _, history := range e.recorded.items {
		e.recordMethod(history)
	}
	// Entering one history may lead to another, which then joins the list.
	for done := 0; done != len(e.resumed.items); done++ {
		e.resumeMethod(e.resumed.items[done])
	}
}

func (e *emitter) recordMethod(history *model.State) {
	parent, t := history.Parent, e.n.Receiver
	record := func() *jen.Statement { return fieldOf(t, history.Field) }
	write := func(g *jen.Group, state jen.Code, fields []*model.Field) {
		g.Add(record()).Dot("State").Op("=").Add(state)
		for _, field := range fields {
			g.Add(record()).Dot("Data").Dot(field.Go).Op("=").Add(fieldOf(t, field))
		}
	}
	doc := fmt.Sprintf("%s makes the bookmark of %s, if %s is active. It is called before that state is left.", e.n.Records[history], history.Text, parent.Text)
	e.function(doc, e.pointerMethod(e.n.Records[history]).Params(), func(g *jen.Group) {
		g.If(e.isActive(parent, false).code()).Block(jen.Return())
		switch {
		case parent.Parallel:
			write(g, e.stateValue(parent), e.recordFields(history))
		case history.History == model.Deep:
			write(g, jen.Id(e.holderOf(t, parent.Children[0].Region())), e.recordFields(history))
		default:
			write(g, jen.Id(e.n.State).Call(e.table().Dot("ChildWith").Call(e.stateNumber(parent), number(jen.Id(e.holderOf(t, parent.Children[0].Region()))))), nil)
			e.recordChildFields(g, history)
		}
	})
}

// recordChildFields copies the fields of a shallow history's child. A state further in
// may share a field with another child, and that value is not to be recorded.
func (e *emitter) recordChildFields(g *jen.Group, history *model.State) {
	record := func() *jen.Statement { return fieldOf(e.n.Receiver, history.Field) }
	var cases []switchCase
	for _, child := range history.Parent.Children {
		if fields := e.recordedOf(history, child); len(fields) > 0 {
			cases = append(cases, switchCase{e.stateValue(child), func(g *jen.Group) {
				for _, field := range fields {
					g.Add(record()).Dot("Data").Dot(field.Go).Op("=").Add(fieldOf(e.n.Receiver, field))
				}
			}})
		}
	}
	if len(cases) > 0 {
		g.Add(record()).Dot("Data").Op("=").Add(e.goType(history.Field)).Values().Dot("Data")
		switchOn(g, record().Dot("State"), cases)
	}
}

func (e *emitter) resumeMethod(history *model.State) {
	parent, t := history.Parent, e.n.Receiver
	record := func() *jen.Statement { return fieldOf(t, history.Field) }
	read := func(g *jen.Group, fields []*model.Field) {
		for _, field := range fields {
			g.Add(fieldOf(t, field)).Op("=").Add(record()).Dot("Data").Dot(field.Go)
		}
	}
	belowChildren := func(s *model.State, _ *model.Field) bool { return s.Parent != parent }
	doc := fmt.Sprintf("%s enters what the history state %s remembers inside %s, or else its default.", e.n.Resumes[history], history.Text, parent.Text)
	e.function(doc, e.pointerMethod(e.n.Resumes[history]).Params(), func(g *jen.Group) {
		g.If(record().Dot("State").Op("==").Lit(0)).BlockFunc(func(g *jen.Group) {
			e.enter(g, t, history.Default(), func(*model.State, *model.Field) bool { return true })
			g.Return()
		})
		switch {
		case history.History == model.Deep:
			if !parent.Parallel {
				g.Id(e.holderOf(t, parent.Children[0].Region())).Op("=").Add(record()).Dot("State")
			}
			read(g, e.recordFields(history))
		case parent.Parallel:
			e.enter(g, t, model.Enter(parent), belowChildren)
			read(g, e.recordFields(history))
		default:
			var cases []switchCase
			for _, child := range parent.Children {
				cases = append(cases, switchCase{e.stateValue(child), func(g *jen.Group) {
					e.enter(g, t, model.Enter(parent, child), belowChildren)
					read(g, e.recordedOf(history, child))
				}})
			}
			switchOn(g, record().Dot("State"), cases)
		}
	})
}

func (e *emitter) historyEntry(history *model.State) jen.Code {
	entry := []jen.Code{keyed("Name", jen.Lit(history.Text)), keyed("Parent", e.stateNumber(history.Parent))}
	if history.History == model.Deep {
		entry = append(entry, keyed("Deep", jen.True()))
	}
	if history.Initial != nil {
		entry = append(entry, keyed("Initial", jen.Lit(history.Initial.Text)))
	}
	return jen.Values(append(entry, listEntry("Fields", fieldNames(e.recordFields(history)))...)...)
}
