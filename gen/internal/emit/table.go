package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

func (e *emitter) runtimeTable() {
	list := func(element, typeArgument string, entries []jen.Code) jen.Code {
		return jen.Index().Qual(names.Impl, element).Types(jen.Id(typeArgument)).Custom(lines, entries...)
	}
	entries := []jen.Code{keyed("Name", jen.Lit(e.m.Text))}
	if e.hasData() {
		entries = append(entries, keyed("Fields", fieldTable(e.m.Fields)))
	}
	if !e.draft {
		entries = append(entries,
			keyed("States", list("State", e.n.State, each(e.m.RootAndStates(), e.stateEntry))),
			keyed("Events", list("Event", e.n.Event, each(e.m.Events, e.eventEntry))),
			keyed("Rows", list("Row", e.n.State, e.rowEntries())),
		)
	}
	e.declare(fmt.Sprintf("%s describes the spec to the runtime.", e.n.Table),
		jen.Var().Id(e.n.Table).Op("=").Op("&").Qual(names.Impl, "Table").Types(jen.Id(e.n.State), jen.Id(e.n.Event)).Custom(lines, entries...))
}

func (e *emitter) stateEntry(s *model.State) jen.Code {
	var entry []jen.Code
	if !s.IsRoot() {
		entry = named(s.Name)
		if !s.Parent.IsRoot() {
			entry = append(entry, keyed("Parent", e.stateValue(s.Parent)))
		}
	}
	if len(s.Fields) > 0 {
		entry = append(entry, keyed("Fields", jen.Index().String().Values(
			each(s.Fields, func(field *model.Field) jen.Code { return jen.Lit(field.Text) })...)))
	}
	if t := s.Timeout; t != nil {
		entry = append(entry, keyed("Timeout", jen.Lit(t.Event.Text)))
		if len(t.ResetOn) > 0 {
			entry = append(entry, keyed("ResetOn", jen.Index().String().Values(
				each(t.ResetOn, func(event *model.Event) jen.Code { return jen.Lit(event.Text) })...)))
		}
	}
	return e.stateValue(s).Op(":").Values(entry...)
}

func (e *emitter) eventEntry(event *model.Event) jen.Code {
	entry := append(named(event.Name), keyed("Zero", jen.Id(e.n.EventType(event)).Values()))
	if len(event.Args) > 0 {
		entry = append(entry, keyed("Args", fieldTable(event.Args)))
	}
	return jen.Values(entry...)
}

func (e *emitter) rowEntries() []jen.Code {
	var entries []jen.Code
	for _, event := range e.m.Events {
		for _, b := range e.plan.branches[event] {
			for i := range b.steps() {
				entries = append(entries, e.rowEntry(b, i))
			}
		}
	}
	return entries
}

func (e *emitter) rowEntry(b *branch, i int) jen.Code {
	step := b.steps()[i]
	entry := []jen.Code{
		keyed("Number", jen.Lit(step.Row.Number)),
		keyed("Event", jen.Lit(b.cells[0].Event.Text)),
		keyed("From", jen.Index().Id(e.n.State).Values(e.stateList(b.leaves())...)),
	}
	if step.To != nil {
		entry = append(entry, keyed("To", e.stateValue(step.To)))
		if !step.Within.IsRoot() {
			entry = append(entry, keyed("Within", e.stateValue(step.Within)))
		}
	}
	if step.Row.Ignore {
		entry = append(entry, keyed("Ignore", jen.True()))
	}
	var guards, invariants []jen.Code
	for j, guard := range step.Row.Guards {
		guards = append(guards, e.guardEntry(guard, b.guardSlots[i][j]))
	}
	for j, invariant := range step.Invariants {
		invariants = append(invariants, jen.Values(keyed("Name", jen.Lit(invariant.Name)), keyed("Slot", jen.Lit(b.invariantSlots[i][j]))))
	}
	if len(guards) > 0 {
		entry = append(entry, keyed("Guards", jen.Index().Qual(names.Impl, "Guard").Custom(lines, guards...)))
	}
	if len(invariants) > 0 {
		entry = append(entry, keyed("Invariants", jen.Index().Qual(names.Impl, "Invariant").Custom(lines, invariants...)))
	}
	return jen.Values(entry...)
}

func (e *emitter) guardEntry(guard model.Guard, slot int) jen.Code {
	entry := []jen.Code{keyed("If", jen.Lit(guard.If.Text))}
	if guard.Else != "" {
		entry = append(entry, keyed("Else", jen.Lit(guard.Else)))
	}
	entry = append(entry, keyed("Slot", jen.Lit(slot)))
	if test := e.plan.testNumbers[guard.If.Text]; test != 0 {
		entry = append(entry, keyed("Test", jen.Lit(test)))
	}
	return jen.Values(entry...)
}
