package redraw

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A builder makes a model from a table.
type builder struct {
	*model.Machine
	table *fsmimpl.Table
	// states has the root and the states by number, and named also the histories.
	states []*model.State
	named  map[string]*model.State
	events map[string]*model.Event
	// seen has the types that have been searched for enums.
	seen map[reflect.Type]bool
}

func rebuild(def *fsmimpl.Definition) *model.Machine {
	b := &builder{
		Machine: &model.Machine{Name: model.Name{Text: def.Name}}, table: def.Table,
		named: map[string]*model.State{}, events: map[string]*model.Event{}, seen: map[reflect.Type]bool{},
	}
	if data, ok := reflect.TypeOf(def.New()).Elem().FieldByName("data"); ok {
		for _, field := range b.fields(b.table.Fields, data.Type) {
			b.AddField(field)
		}
	}
	for i, event := range b.table.Events {
		b.events[event.Name] = &model.Event{Name: model.Name{Text: event.Name}, Index: i, Internal: event.Internal, Args: b.fields(event.Args, reflect.TypeOf(event.Zero))}
		b.Events = append(b.Events, b.events[event.Name])
	}
	b.addStates()
	b.linkStates()
	for _, row := range b.table.Transitions {
		b.addRow(row)
	}
	return b.Machine
}

// fields returns those of a generated struct. A picture needs them, and the enums in their
// types, to tell which guards exclude each other.
func (b *builder) fields(described []fsmimpl.Field, holder reflect.Type) []*model.Field {
	b.addEnums(holder)
	fields := make([]*model.Field, len(described))
	for i, field := range described {
		fields[i] = &model.Field{Name: model.Name{Text: field.Name, Go: holder.Field(i).Name}}
	}
	return fields
}

// addEnums cannot know a value's Go name if the spec chose it. A row may then be marked
// "else" that fsmgen diagram leaves unmarked, which is as true.
func (b *builder) addEnums(t reflect.Type) {
	if b.seen[t] {
		return
	}
	b.seen[t] = true
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			b.addEnums(field.Type)
		}
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		b.addEnums(t.Elem())
	case reflect.String:
		enum := &model.Type{Name: model.Name{Go: t.Name()}}
		for _, value := range fsmimpl.EnumValues(t) {
			enum.Values = append(enum.Values, &model.Name{Text: value, Go: goname.Exported(value)})
		}
		b.Types = append(b.Types, enum)
	}
}

func (b *builder) addStates() {
	for i, state := range b.table.States {
		s := &model.State{Name: model.Name{Text: state.Name}, Index: i, Parallel: state.Parallel, Final: state.Final || state.EndsParent}
		if b.states = append(b.states, s); i > 0 {
			s.Parent, b.named[s.Text] = b.states[state.Parent], s
			s.Parent.Children = append(s.Parent.Children, s)
		}
	}
	b.Root, b.States = b.states[0], b.states[1:]
	for _, history := range b.table.Histories {
		s := &model.State{Name: model.Name{Text: history.Name}, Index: int(history.Parent), Parent: b.states[history.Parent], History: model.Shallow}
		if history.Deep {
			s.History = model.Deep
		}
		s.Parent.Histories, b.Histories, b.named[s.Text] = append(s.Parent.Histories, s), append(b.Histories, s), s
	}
}

// linkStates adds what refers to other states and to events.
func (b *builder) linkStates() {
	for i, state := range b.table.States {
		s := b.states[i]
		s.Initial = b.named[cmp.Or(state.InitialHistory, b.table.States[state.Initial].Name)]
		for _, t := range state.Timeouts {
			s.Timeouts = append(s.Timeouts, &model.Timeout{
				Text: t.When, Expr: parse(t.When), At: t.At, Event: b.events[t.Event], ResetOn: lookUp(b.events, t.ResetOn),
			})
		}
	}
	for i, history := range b.table.Histories {
		b.Histories[i].Initial = b.named[history.Initial]
	}
}

func (b *builder) addRow(t fsmimpl.Transition) {
	row := &model.Row{
		Number: t.Number, Any: t.Any, Events: lookUp(b.events, t.Events),
		Auto: len(t.Events) == 0, Done: t.Done, Local: t.Local, Ignore: t.Ignore, Defer: t.Defer,
	}
	for _, s := range t.From {
		row.From = append(row.From, b.states[s])
	}
	if t.To != 0 {
		targets := b.targets(append([]uint16{t.To}, t.AlsoTo...), lookUp(b.named, t.Histories))
		row.To, row.AlsoTo = targets[0], targets[1:]
	}
	for _, guard := range t.Guards {
		row.Guards = append(row.Guards, b.guard(guard))
	}
	for _, name := range t.Sets {
		row.Set = append(row.Set, model.Assign{Field: &model.Field{Name: model.Name{Text: name}}})
	}
	if row.Auto && b.Auto == nil {
		b.Auto = &model.Event{Index: len(b.Events)}
	}
	if row.Defer {
		b.Deferred = b.Field("deferred")
	}
	b.Rows = append(b.Rows, row)
}

// targets puts each history back in the place of its parent.
func (b *builder) targets(states []uint16, histories []*model.State) []*model.State {
	targets := make([]*model.State, len(states))
	for i, s := range states {
		targets[i] = b.states[s]
		if h := slices.IndexFunc(histories, func(history *model.State) bool { return history.Parent == targets[i] }); h >= 0 {
			targets[i] = histories[h]
		}
	}
	return targets
}

// guard reverses [model.Guard.Text].
func (b *builder) guard(g fsmimpl.Guard) model.Guard {
	text, not := strings.CutPrefix(g.If, "not ")
	if name, in := strings.CutPrefix(text, "in "); in && b.named[name] != nil {
		return model.Guard{State: b.named[name], Not: not, Else: g.Else}
	}
	return model.Guard{If: parse(g.If), Else: g.Else}
}

// parse returns nil for text that is not Go, such as a fixed duration.
func parse(text string) *model.Expr {
	if expr, err := goexpr.Parse(text); err == nil {
		return &model.Expr{Expr: expr}
	}
	return nil
}

func lookUp[T any](byName map[string]T, names []string) []T {
	var found []T
	for _, name := range names {
		found = append(found, byName[name])
	}
	return found
}
