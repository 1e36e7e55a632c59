package emit

import (
	"fmt"
	"iter"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/gen/internal/fingerprint"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/outline"
)

// runtimeTable is a plain literal, which Go lays out as data. As the argument of a
// call it would be code, and slow to compile.
func (e *emitter) runtimeTable() {
	list := func(element string, entries []jen.Code) jen.Code {
		return jen.Index().Qual(names.Impl, element).Custom(lines, entries...)
	}
	entries := []jen.Code{keyed("Name", jen.Lit(e.m.Text)), keyed("StateType", jen.Lit(e.n.State))}
	if fields := e.m.DataFields(); len(fields) > 0 {
		entries = append(entries, keyed("Fields", fieldTable(fields)))
	}
	if !e.draft {
		entries = append(entries,
			keyed("States", list("State", each(e.m.RootAndStates(), e.stateEntry))),
			keyed("Events", list("Event", each(e.m.Events, e.eventEntry))),
			keyed("Transitions", list("Transition", e.transitionEntries())),
		)
		if len(e.m.Histories) > 0 {
			entries = append(entries, keyed("Histories", list("History", each(e.m.Histories, e.historyEntry))))
		}
		if indexed := e.indexedFields(); len(indexed) > 0 {
			entries = append(entries, keyed("Indexes", jen.Index().Qual(names.Impl, "Index").Values(each(indexed, e.indexEntry)...)))
		}
		var enums []jen.Code
		for _, t := range e.m.Types {
			if t.Values != nil {
				enums = append(enums, jen.Op("&").Id(e.n.Codecs[t]))
			}
		}
		if len(enums) > 0 {
			entries = append(entries, keyed("Enums", jen.Index().Qual(names.Impl, "AnyEnum").Values(enums...)))
		}
		if e.hasChanges() {
			entries = append(entries, keyed("Changed", jen.Id(e.n.Code).Values()))
		}
		entries = append(entries, keyed("Fingerprint", jen.Lit(fingerprint.Of(e.m))))
	}
	e.declare(fmt.Sprintf("%s describes the spec to the runtime.", e.n.Table),
		jen.Var().Id(e.n.Table).Op("=").Op("&").Qual(names.Impl, "Table").Custom(lines, entries...))
}

// stateNumber writes a state as the runtime takes it.
func (e *emitter) stateNumber(s *model.State) jen.Code {
	if s.IsRoot() {
		return jen.Lit(0)
	}
	return number(e.stateValue(s))
}

// number converts a value of the state type for the runtime.
func number(state jen.Code) jen.Code { return jen.Uint16().Call(state) }

// numberPointer converts a pointer to one.
func numberPointer(state jen.Code) jen.Code { return jen.Parens(jen.Op("*").Uint16()).Call(state) }

func (e *emitter) stateEntry(s *model.State) jen.Code {
	var entry []jen.Code
	if !s.IsRoot() {
		entry = named(s.Name)
		if !s.Parent.IsRoot() {
			entry = append(entry, keyed("Parent", e.stateNumber(s.Parent)))
		}
	}
	if s.Initial != nil && s.Initial.IsHistory() {
		entry = append(entry, keyed("InitialHistory", jen.Lit(s.Initial.Text)))
	} else if s.Initial != nil {
		entry = append(entry, keyed("Initial", e.stateNumber(s.Initial)))
	}
	entry = slices.Concat(entry, flagEntry("Final", s.Finishes()), flagEntry("EndsParent", s.Final && !s.Finishes()), flagEntry("Parallel", s.Parallel))
	fields := e.ownFields(s)
	if s.IsRoot() {
		fields = append(fields, e.machineMaintained()...)
	}
	entry = append(entry, listEntry("Fields", fieldNames(fields))...)
	if len(s.Timeouts) > 0 {
		entry = append(entry, keyed("Timeouts", jen.Index().Qual(names.Impl, "Timeout").Values(each(s.Timeouts, timeoutEntry)...)))
	}
	if !s.IsRoot() {
		entry = append(entry, e.stateExprs(s)...)
	}
	return e.stateValue(s).Op(":").Values(entry...)
}

// stateExprs returns the entries for a state's starts and invariants.
func (e *emitter) stateExprs(s *model.State) (entries []jen.Code) {
	add := func(key string, exprs []fsmimpl.NamedExpr) {
		if len(exprs) > 0 {
			entries = append(entries, keyed(key, jen.Index().Qual(names.Impl, "NamedExpr").Values(each(exprs, func(expr fsmimpl.NamedExpr) jen.Code {
				return jen.Values(keyed("Name", jen.Lit(expr.Name)), keyed("Text", jen.Lit(expr.Text)))
			})...)))
		}
	}
	starts, invariants := outline.StateExprs(s)
	add("Starts", starts)
	add("Invariants", invariants)
	return entries
}

func timeoutEntry(t *model.Timeout) jen.Code {
	entry := []jen.Code{keyed("Event", jen.Lit(t.Event.Text)), keyed("When", jen.Lit(t.Text))}
	return jen.Values(slices.Concat(entry, listEntry("ResetOn", eventNames(t.ResetOn)), flagEntry("At", t.At))...)
}

func eventNames(events []*model.Event) []string {
	var texts []string
	for _, event := range events {
		texts = append(texts, event.Text)
	}
	return texts
}

// flagEntry returns nothing for a flag that is not set.
func flagEntry(key string, set bool) []jen.Code {
	if !set {
		return nil
	}
	return []jen.Code{keyed(key, jen.True())}
}

func (e *emitter) eventEntry(event *model.Event) jen.Code {
	entry := append(named(event.Name), keyed("Zero", jen.Id(e.n.EventType(event)).Values()))
	if len(event.Args) > 0 {
		entry = append(entry, keyed("Args", fieldTable(event.Args)))
	}
	return jen.Values(append(entry, flagEntry("Internal", event.Internal)...)...)
}

func (e *emitter) transitionEntries() []jen.Code {
	checked := map[*model.Row][]*model.Invariant{}
	for _, method := range e.methods {
		for attempt := range method.Attempts() {
			checked[attempt.Row] = attempt.Invariants
		}
	}
	exclusive := outline.ExclusiveRows(e.m)
	return each(e.m.Rows, func(row *model.Row) jen.Code { return e.transitionEntry(row, checked[row], exclusive[row]) })
}

func (e *emitter) transitionEntry(row *model.Row, invariants []*model.Invariant, exclusive bool) jen.Code {
	from := keyed("Any", jen.True())
	if !row.Any {
		from = keyed("From", jen.Index().Uint16().Values(each(row.From, e.stateNumber)...))
	}
	entry := append([]jen.Code{keyed("Number", jen.Id(e.n.Rows[row])), from}, listEntry("Events", eventNames(row.Events))...)
	var targets []*model.State
	var histories []string
	for _, to := range row.Targets() {
		if to.IsHistory() {
			to, histories = to.Parent, append(histories, to.Text)
		}
		targets = append(targets, to)
	}
	if len(targets) > 0 {
		entry = append(entry, keyed("To", e.stateNumber(targets[0])))
	}
	if len(targets) > 1 {
		entry = append(entry, keyed("AlsoTo", jen.Index().Uint16().Values(each(targets[1:], e.stateNumber)...)))
	}
	entry = slices.Concat(entry, listEntry("Histories", histories),
		flagEntry("Local", row.Local), flagEntry("Done", row.Done), flagEntry("Ignore", row.Ignore), flagEntry("Defer", row.Defer), flagEntry("Exclusive", exclusive))
	if len(invariants) > 0 {
		entry = append(entry, keyed("Invariants", jen.Index().String().Values(
			each(invariants, func(invariant *model.Invariant) jen.Code { return jen.Lit(invariant.Name) })...)))
	}
	if row.To == nil {
		var sets []string
		for _, set := range row.Set {
			sets = append(sets, set.Field.Text)
		}
		entry = append(entry, listEntry("Sets", sets)...)
	}
	if len(row.Guards) > 0 {
		entry = append(entry, keyed("Guards", jen.Index().Qual(names.Impl, "Guard").Custom(lines, each(row.Guards, e.guardEntry)...)))
	}
	return jen.Values(entry...)
}

func (e *emitter) guardEntry(guard model.Guard) jen.Code {
	entry := []jen.Code{keyed("If", jen.Lit(guard.Text()))}
	if guard.Else != "" {
		entry = append(entry, keyed("Else", jen.Lit(guard.Else)))
	}
	if test, ok := e.n.Guards[guard.Text()]; ok {
		entry = append(entry, keyed("Test", jen.Id(test)))
	}
	return jen.Values(entry...)
}

// rowNumbers writes the only place where a row's position shows.
func (e *emitter) rowNumbers() {
	var constants []string
	for _, row := range e.m.Rows {
		constants = append(constants, e.n.Rows[row])
	}
	e.countFromOne("The rows of "+specName(e.m)+", numbered in the order of that file.", constants)
}

func (e *emitter) guardNumbers() {
	var constants []string
	for _, guard := range e.dataGuards() {
		constants = append(constants, e.n.Guards[guard.Text()])
	}
	e.countFromOne("The guards that do not read the event, which Available can evaluate.", constants)
}

// dataGuards yields the guards that do not read the event, each with its first row.
func (e *emitter) dataGuards() iter.Seq2[*model.Row, model.Guard] {
	return func(yield func(*model.Row, model.Guard) bool) {
		done := map[string]bool{}
		for _, row := range e.m.Rows {
			for _, guard := range row.Guards {
				text := guard.Text()
				if !e.draft && e.n.Guards[text] != "" && !done[text] && !yield(row, guard) {
					return
				}
				done[text] = true
			}
		}
	}
}

func (e *emitter) countFromOne(doc string, constants []string) {
	if e.draft || len(constants) == 0 {
		return
	}
	e.declare(doc, jen.Const().DefsFunc(func(g *jen.Group) {
		g.Id("_").Op("=").Iota() // on a line of its own, which a new first name leaves alone
		for _, name := range constants {
			g.Id(name)
		}
	}))
}

// refusals gives each variable a declaration of its own. In a block, gofmt would
// align them, and one new name would move all the rest.
func (e *emitter) refusals() {
	if len(e.causes.items) == 0 {
		return
	}
	e.declare(fmt.Sprintf("%s returns the errors that have one cause, indexed by state. They are built when the program starts, so that a refusal allocates nothing.", e.n.Refusals),
		jen.Var().Id(e.n.Refusals).Op("=").Qual(names.FSM, "Refusals").Call(e.table()))
	for _, cause := range e.causes.items {
		kind, reason := "ErrIllegal", jen.Lit(cause.Guard+cause.Invariant)
		switch {
		case cause.Full:
			kind, reason = "ErrGuard", jen.Qual(names.Impl, "QueueFull")
		case cause.Guard != "":
			kind = "ErrGuard"
		case cause.Invariant != "":
			kind = "ErrInvariant"
		default:
			e.file.Line() // each event's causes start with this one
		}
		e.file.Var().Id(e.n.Causes[cause]).Op("=").Id(e.n.Refusals).Call(jen.Qual(names.FSM, kind), jen.Lit(cause.Event.Text), reason)
	}
}
