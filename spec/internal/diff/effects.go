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

// sameTarget tells an ignore row from one that stays, which adds to the version.
func (c *comparison) sameTarget(a, b placedRoute) bool {
	return a.Row.Ignore == b.Row.Ignore && c.leaf(a.target()) == b.target()
}

// differingField returns a field of the new spec in which two routes with one
// target leave different values, and the place in the new spec to blame.
func (c *comparison) differingField(a, b placedRoute) (*model.Field, source.Pos) {
	touched := b.touched()
	for _, field := range a.touched() {
		touched = append(touched, c.Fields[field])
	}
	for _, field := range touched {
		if field == nil || !b.target().HasField(field.Text) {
			continue // if it was stored there, that has been reported
		}
		var older condition.Code
		if old := c.oldFieldIn(a.target(), field); old != nil {
			older = a.value(old)
		} else if field.Transient {
			continue // never stored, and no old row read it
		}
		if newer := b.value(field); !c.sameValue(a, older, newer) {
			return field, b.place(field)
		}
	}
	return nil, source.Pos{}
}

func (c *comparison) sameValue(a placedRoute, older, newer condition.Code) bool {
	switch {
	case c.Same(older, newer):
		return true
	case older == nil:
		return c.isZeroInHistories(a, newer)
	default:
		// Merging enum values changes comparisons, but not a plain assignment.
		return len(older) == 1 && len(newer) == 1 && c.GoNames[[2]string{older[0].Text, newer[0].Text}]
	}
}

// touched returns the fields that a route does not simply keep.
func (s placedRoute) touched() []*model.Field {
	fields := slices.Clone(s.Cleared)
	for _, assign := range s.Assigns {
		fields = append(fields, assign.Field)
	}
	return fields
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

// zeros are the literals that spell a zero value, other than in an interface.
var zeros = []string{"0", `""`, "false", "nil"}

// value returns what a route leaves in a field of its target, or nil for zero.
func (s placedRoute) value(field *model.Field) condition.Code {
	switch assign := s.assignment(field); {
	case assign == nil && (slices.Contains(s.Cleared, field) || !s.cell.State.HasField(field.Text)):
		return nil
	case assign == nil:
		return condition.Code{{Text: goexpr.Data, Field: field}}
	case assign.Arg != nil:
		return condition.Code{{Text: goexpr.Event, Field: assign.Arg}}
	default:
		value := s.values[assign.Expr]
		if len(value) == 1 && slices.Contains(zeros, value[0].Text) && field.Type.Text != "any" {
			return nil
		}
		return value
	}
}

// oldFieldIn returns the field of an old state whose match is field, or nil. What
// was transient and is now saved has none: in stored values it is zero.
func (c *comparison) oldFieldIn(s *model.State, field *model.Field) *model.Field {
	for _, text := range c.oldNames[field] {
		if old := c.before.Field(text); s.HasField(text) && (!old.Transient || field.Transient) {
			return old
		}
	}
	return nil
}

// isZeroInHistories reports whether a new value only copies a field or an
// argument that was not stored when a took the event.
func (c *comparison) isZeroInHistories(a placedRoute, value condition.Code) bool {
	switch {
	case len(value) != 1 || value[0].Field == nil:
		return false
	case value[0].Text == goexpr.Data:
		return c.oldFieldIn(a.cell.State, value[0].Field) == nil
	default:
		return !slices.ContainsFunc(a.cell.Event.Args, func(arg *model.Field) bool { return !arg.Transient && c.Fields[arg] == value[0].Field })
	}
}
