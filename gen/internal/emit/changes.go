package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// hasChanges reports whether the spec says how to load what an earlier one stored, beyond plain renames.
func (e *emitter) hasChanges() bool {
	for field := range e.m.Declarations() {
		if field.Retired || field.Backfill != nil {
			return true
		}
	}
	return len(e.m.Splits) > 0 || slices.ContainsFunc(e.m.States, func(s *model.State) bool { return len(s.Backfill) > 0 })
}

func typeHasChanges(t *model.Type) bool { return len(t.Retired)+len(t.Backfills()) > 0 }

func (e *emitter) codeChanges() {
	if e.draft || !e.hasChanges() {
		return
	}
	var states, regions, events, structs []jen.Code
	for _, s := range e.m.RootAndStates() {
		if changes := e.fieldChanges(s.Retired, s.Backfills()); changes != nil {
			states = append(states, jen.Add(e.stateNumber(s)).Op(":").Add(changes))
		}
		if len(s.Backfill) > 0 {
			regions = append(regions, jen.Add(e.stateNumber(s)).Op(":").Add(e.choices(s.Backfill, s)))
		}
	}
	splits := each(e.m.Splits, func(split *model.Split) jen.Code {
		return jen.Lit(split.Name).Op(":").Add(e.choices(split.Choices, nil))
	})
	for _, event := range e.m.Events {
		if changes := e.fieldChanges(event.Retired, event.Backfills()); changes != nil {
			events = append(events, jen.Lit(event.Text).Op(":").Add(changes))
		}
	}
	if slices.ContainsFunc(e.m.Types, typeHasChanges) {
		structs = each(slices.DeleteFunc(slices.Clone(e.m.Types), func(t *model.Type) bool { return t.Values != nil }), e.structEntry)
	}

	state, fieldChanges := jen.Uint16(), jen.Qual(names.Impl, "FieldChanges")
	choices, changes := jen.Index().Qual(names.Impl, "Choice"), jen.Qual(names.Impl, "Changes")
	entries := slices.Concat(
		literalEntry("States", jen.Map(state).Add(fieldChanges), states),
		literalEntry("Splits", jen.Map(jen.String()).Add(choices), splits),
		literalEntry("Regions", jen.Map(state).Add(choices), regions),
		literalEntry("Events", jen.Map(jen.String()).Add(fieldChanges), events),
		literalEntry("Structs", jen.Index().Qual(names.Impl, "Struct"), structs),
	)
	e.function("Changes tells the runtime how to load what earlier specs stored.",
		e.codeMethod("Changes").Params().Add(changes), returns(jen.Add(changes).Custom(lines, entries...)))
}

// literalEntry returns nothing for a list or a map without elements.
func literalEntry(key string, goType *jen.Statement, elements []jen.Code) []jen.Code {
	if len(elements) == 0 {
		return nil
	}
	return []jen.Code{keyed(key, goType.Custom(lines, elements...))}
}

func (e *emitter) structEntry(t *model.Type) jen.Code {
	entry := []jen.Code{keyed("Zero", jen.Id(t.Go).Values()), keyed("Fields", jen.Id(e.n.Codecs[t]))}
	if changes := e.fieldChanges(t.Retired, t.Backfills()); changes != nil {
		entry = append(entry, keyed("Changes", jen.Qual(names.Impl, "FieldChanges").Add(changes)))
	}
	return jen.Values(entry...)
}

// fieldChanges returns nil if there are none.
func (e *emitter) fieldChanges(retired []*model.Field, backfills []model.LoadExpr) jen.Code {
	entries := literalEntry("Backfills", jen.Index().Qual(names.Impl, "Backfill"), each(backfills, func(x model.LoadExpr) jen.Code {
		return jen.Values(append([]jen.Code{keyed("Field", jen.Lit(x.Target.Text))}, e.loadFunction("Value", x)...)...)
	}))
	if len(retired) > 0 {
		table := jen.Index().Qual(names.Impl, "Field").Values(each(retired, func(field *model.Field) jen.Code { return jen.Values(named(field.Name)...) })...)
		entries = slices.Insert(entries, 0, keyed("Retired", table))
	}
	if len(entries) == 0 {
		return nil
	}
	return jen.Custom(lines, entries...)
}

func (e *emitter) choices(choices []model.Choice, region *model.State) jen.Code {
	return jen.Custom(lines, each(choices, func(choice model.Choice) jen.Code {
		entry := []jen.Code{keyed("State", e.stateNumber(choice.State))}
		for _, x := range model.Conditions([]model.Choice{choice}, region) {
			entry = append(entry, e.loadFunction("If", x)...)
		}
		return jen.Values(entry...)
	})...)
}

// loadFunction writes an expression as a func of the fields that it reads, after their names.
func (e *emitter) loadFunction(key string, x model.LoadExpr) []jen.Code {
	locals, in, reads := e.n.Locals(), inputs{load: &x, params: map[*model.Field]string{}}, x.Reads()
	params := each(reads, func(field *model.Field) jen.Code {
		in.params[field] = locals.Parameter(field)
		return jen.Id(in.params[field]).Add(e.goType(field))
	})
	function := jen.Func().Params(params...)
	if x.Target != nil {
		function.Add(e.goType(x.Target)).Block(jen.Return(e.translate(x.Expr, in).whole().code()))
	} else {
		function.Bool().Block(jen.Return(e.condition(x.Expr, in).code()))
	}
	return append(listEntry("Reads", fieldNames(reads)), keyed(key, function))
}
