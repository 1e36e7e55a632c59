package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// sameEffect reports whether an old step and a new one leave the same value.
func (c *comparison) sameEffect(a, b choice) bool {
	if !c.sameTarget(a, b) {
		return false
	}
	field, _ := c.differingField(a, b)
	return field == nil
}

// sameTarget tells an ignore row from one that stays, which adds to the version.
func (c *comparison) sameTarget(a, b choice) bool {
	return a.Row.Ignore == b.Row.Ignore && c.leaf(a.target()) == b.target()
}

// differingField returns a field of the new spec in which two steps with one
// target leave different values, and the place in the new spec to blame.
func (c *comparison) differingField(a, b choice) (*model.Field, source.Pos) {
	touched := b.touched()
	for _, field := range a.touched() {
		touched = append(touched, c.fields[field])
	}
	for _, field := range touched {
		if field == nil || !b.target().HasField(field.Text) {
			continue // if it was stored there, that has been reported
		}
		var older phrase
		if elder := c.elderIn(a.target(), field); elder != nil {
			older = a.value(c.before, elder)
		} else if field.Transient {
			continue // never stored, and no old row read it
		}
		if newer := b.value(c.after, field); !c.sameValue(a, older, newer) {
			return field, b.place(field)
		}
	}
	return nil, source.Pos{}
}

func (c *comparison) sameValue(a choice, older, newer phrase) bool {
	switch {
	case c.same(older, newer):
		return true
	case older == nil:
		return c.isZeroInHistories(a, newer)
	default:
		// Merging enum values changes comparisons, but not a plain assignment.
		return len(older) == 1 && len(newer) == 1 && c.respelled[[2]string{older[0].text, newer[0].text}]
	}
}

// touched returns the fields that a step does not simply keep.
func (ch choice) touched() []*model.Field {
	fields := slices.Clone(ch.Cleared)
	for _, assign := range ch.Assigns {
		fields = append(fields, assign.Field)
	}
	return fields
}

func (ch choice) assignment(field *model.Field) *model.Assign {
	if i := slices.IndexFunc(ch.Assigns, func(assign model.Assign) bool { return assign.Field == field }); i >= 0 {
		return &ch.Assigns[i]
	}
	return nil
}

func (ch choice) place(field *model.Field) source.Pos {
	if assign := ch.assignment(field); assign != nil {
		return assign.Pos
	}
	return ch.Row.Pos
}

// zeros are the literals that spell a zero value, other than in an interface.
var zeros = []string{"0", `""`, "false", "nil"}

// value returns what a step leaves in a field of its target, or nil for zero.
func (ch choice) value(m *model.Machine, field *model.Field) phrase {
	switch assign := ch.assignment(field); {
	case assign == nil && (slices.Contains(ch.Cleared, field) || !ch.cell.State.HasField(field.Text)):
		return nil
	case assign == nil:
		return phrase{{text: goexpr.Data, field: field}}
	case assign.Arg != nil:
		return phrase{{text: goexpr.Event, field: assign.Arg}}
	default:
		value := spell(m, ch.cell.Event, assign.Expr, assign.Expr.Node)
		if len(value) == 1 && slices.Contains(zeros, value[0].text) && field.Type.Text != "any" {
			return nil
		}
		return value
	}
}

// elderIn returns the field of an old state whose heir is field, or nil. What
// was transient and is now saved has no elder: in stored values it is zero.
func (c *comparison) elderIn(s *model.State, field *model.Field) *model.Field {
	for _, text := range c.elders[field] {
		if elder := model.FieldNamed(c.before.Fields, text); s.HasField(text) && (!elder.Transient || field.Transient) {
			return elder
		}
	}
	return nil
}

// isZeroInHistories reports whether a new value only copies a field or an
// argument that was not stored when a took the event.
func (c *comparison) isZeroInHistories(a choice, value phrase) bool {
	switch {
	case len(value) != 1 || value[0].field == nil:
		return false
	case value[0].text == goexpr.Data:
		return c.elderIn(a.cell.State, value[0].field) == nil
	default:
		return !slices.ContainsFunc(a.cell.Event.Args, func(arg *model.Field) bool { return !arg.Transient && c.fields[arg] == value[0].field })
	}
}
