package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// sameEffect reports whether an old route and a new one leave the same value.
func (c *comparison) sameEffect(a, b placedRoute) bool {
	if !c.sameTarget(a, b) {
		return false
	}
	field, _ := c.differingField(a, b)
	return field == nil
}

// differingField returns a field of the new spec in which two routes with one
// target leave different values, and the place in the new spec to blame.
func (c *comparison) differingField(a, b placedRoute) (*model.Field, source.Pos) {
	if history := c.differingRecord(a, b); history != nil {
		return history.Field, b.Row.Pos
	}
	touched := b.touched()
	for _, field := range a.touched() {
		touched = append(touched, c.Fields[field])
	}
	for _, field := range append(touched, c.backfilled...) {
		if field == nil || !b.hasAfter(field.Text) {
			continue // if it was stored there, that has been reported
		}
		field = c.after.Field(field.Text)
		if !c.sameValue(a, b, field) {
			return field, b.place(field)
		}
	}
	return nil, source.Pos{}
}

// sameValue reports whether b leaves in a field what the value that a left is loaded with.
func (c *comparison) sameValue(a, b placedRoute, field *model.Field) bool {
	newer := b.value(field)
	old := c.oldField(field, a.hasAfter)
	if old == nil {
		// A transient one was never stored, and no old row read it.
		return field.Transient || c.isAsLoaded(a, b, field, newer)
	}
	older := a.value(old)
	switch {
	case c.Same(older, newer):
		return true
	case older == nil:
		value, isNew := c.loadedValue(a, b, newer)
		return isNew && value == nil
	default:
		// Merging enum values changes comparisons, but not a plain assignment.
		return len(older) == 1 && len(newer) == 1 && c.GoNames[[2]string{older[0].Text, newer[0].Text}]
	}
}

// isAsLoaded reports whether b leaves, in a field that was not stored, what loading gives it.
func (c *comparison) isAsLoaded(a, b placedRoute, field *model.Field, value condition.Code) bool {
	backfill := c.backfillAmong(b.statesAfter(), field)
	if loaded, isNew := c.loadedValue(a, b, value); isNew {
		// A backfill that reads fields gives the same only if those are as they were.
		changes := func(t condition.Token) bool { return t.Field != nil && c.mayChange(a, b, t.Field) }
		if readsFields(loaded) && (value[0].Field != field || slices.ContainsFunc(loaded, changes)) {
			return false
		}
		value = loaded
	} else if readsFields(value) {
		return false
	}
	return slices.Equal(value, backfill)
}

func (c *comparison) mayChange(a, b placedRoute, field *model.Field) bool {
	return field.IsMaintained() || slices.ContainsFunc(b.touched(), func(f *model.Field) bool { return f.Text == field.Text }) ||
		slices.ContainsFunc(a.touched(), func(f *model.Field) bool { return c.Fields[f] != nil && c.Fields[f].Text == field.Text })
}

// loadedValue reports whether a new value only copies a field or an argument that was not
// stored when a took the event. If so it returns the backfill of that, or nil for zero.
func (c *comparison) loadedValue(a, b placedRoute, value condition.Code) (_ condition.Code, isNew bool) {
	if len(value) != 1 || value[0].Field == nil || value[0].Field.IsMaintained() {
		return nil, false
	}
	field := value[0].Field
	if value[0].Text == goexpr.Event {
		return nonZero(c.backfills[field], field), !slices.ContainsFunc(a.cell.Event.Args, func(arg *model.Field) bool { return !arg.Transient && c.Fields[arg] == field })
	}
	mayHave := func(name string) bool {
		return slices.ContainsFunc(c.declarers[name], func(s *model.State) bool { return model.Together(s, a.cell.State) })
	}
	return c.backfillAmong(append(b.cell.State.Implied(), b.exited()...), field), c.oldField(field, mayHave) == nil
}

// backfillAmong returns that of a data field as one of the states declares it, or nil for zero.
func (c *comparison) backfillAmong(states []*model.State, field *model.Field) condition.Code {
	return nonZero(c.backfills[declared(states, field.Text)], field)
}

// oldField returns the old field whose match is field and that has says there is, or nil. What
// was transient and is now saved has none: stored values lack it.
func (c *comparison) oldField(field *model.Field, has func(name string) bool) *model.Field {
	for _, text := range c.oldNames[field] {
		if old := c.before.Field(text); has(text) && (!old.Transient || field.Transient) {
			return old
		}
	}
	return nil
}

// touched returns the declarations of the fields that a route does not simply keep.
func (s placedRoute) touched() (fields []*model.Field) {
	for _, state := range s.exited() {
		fields = append(fields, state.Fields...)
	}
	for _, assign := range s.Assigns {
		fields = append(fields, assign.Field)
	}
	for state := range s.Possible() {
		fields = append(fields, state.Fields...)
	}
	return fields
}

// statesAfter returns those that a route enters or may, and those that are sure to stay active.
func (s placedRoute) statesAfter() []*model.State {
	if s.To == nil {
		return s.cell.State.Implied()
	}
	states := s.Within.Implied()
	for state := range s.Possible() {
		states = append(states, state)
	}
	return states
}

// hasAfter reports whether one of statesAfter has a field.
func (s placedRoute) hasAfter(name string) bool {
	if s.To == nil {
		return s.cell.State.HasField(name)
	}
	return s.Within.HasField(name) || s.enters(name)
}

// enters reports whether a route may enter a state that declares a field.
func (s placedRoute) enters(name string) bool {
	for state := range s.Possible() {
		if model.FieldNamed(state.Fields, name) != nil {
			return true
		}
	}
	return false
}

func (s placedRoute) assignment(field *model.Field) *model.Assign {
	if i := slices.IndexFunc(s.Assigns, func(assign model.Assign) bool { return assign.Field == field }); i >= 0 {
		return &s.Assigns[i]
	}
	return nil
}

func (s placedRoute) place(field *model.Field) source.Pos {
	if assign := s.assignment(field); assign != nil {
		return assign.Pos
	}
	return s.Row.Pos
}

// value returns what a route leaves in a field that it has afterwards, or nil for zero. What
// a history state brings back goes before that.
func (s placedRoute) value(field *model.Field) condition.Code {
	isCarried := func(carry model.Carry) bool { return carry.Field.Text == field.Text }
	if code, isStarted := startCode(s.machine, slices.Collect(s.Starts()), field); isStarted {
		return code
	}
	switch assign := s.assignment(field); {
	case assign == nil && s.enters(field.Text) && !slices.ContainsFunc(s.Carried, isCarried):
		return nil
	case assign == nil:
		return dataCode(field)
	case assign.Arg != nil:
		return condition.Code{{Text: goexpr.Event, Field: assign.Arg}}
	default:
		return nonZero(s.values[assign.Expr], field)
	}
}

func dataCode(field *model.Field) condition.Code {
	return condition.Code{{Text: goexpr.Data, Field: field}}
}

// zeros are the literals that spell a zero value, other than in an interface.
var zeros = []string{"0", `""`, "false", "nil"}

// nonZero returns a field's value, or nil if that is zero written out.
func nonZero(value condition.Code, field *model.Field) condition.Code {
	if len(value) == 1 && slices.Contains(zeros, value[0].Text) && field.Type.Text != "any" {
		return nil
	}
	return value
}
