package read

import (
	"go/types"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// storageKeys reads the keys that say how a field is saved and loaded.
func (r *reader) storageKeys(field *model.Field, rec record) {
	field.Retired, field.OmitZero = r.flag(rec, "retired"), r.flag(rec, "omit_zero")
	backfill := rec.get("backfill")
	switch {
	case field.Transient && field.Retired:
		r.Errorf(rec.get("retired").Pos, source.BadValue, "%q is transient, so nothing stored has it; delete it from the spec, or remove transient if it was once saved", field.Text)
	case field.Transient && field.OmitZero:
		r.Errorf(rec.get("omit_zero").Pos, source.BadValue, "%q is transient, so it is always left out; remove omit_zero", field.Text)
	case field.Transient && backfill != nil:
		r.Errorf(backfill.Pos, source.BadValue, "%q is transient, so it is never loaded; remove backfill, or transient", field.Text)
	case field.OmitZero && backfill != nil:
		r.Errorf(backfill.Pos, source.BadValue, "omit_zero leaves %q out while it is zero, and backfill would then replace that zero; keep backfill, or keep omit_zero if stored values are to get zero", field.Text)
	case backfill != nil:
		field.Backfill = r.goSource(backfill, "value")
	}
}

// A retiredField is a state's or the machine's, and waits until the fields in use are known.
type retiredField struct {
	owner *model.State
	member
}

// retiredFields reads the data fields that are retired. Another state may still use the name.
func (r *reader) retiredFields() {
	var declared []*model.Field
	for _, m := range r.retiring {
		first := r.fields.byName[m.name.Text]
		if first == nil || first.IsMaintained() {
			first = r.retired[m.name.Text]
		}
		var field *model.Field
		if first != nil {
			field = r.sharedRetiredField(m, first)
		} else if len(r.retired) == maxFields {
			r.Errorf(m.name.Pos, source.Limit, "more than %d retired fields", maxFields)
		} else if name, ok := declare(r, r.fields, m.name, m.rec, standalone); ok {
			field = r.field(m.owner, name, m.rec)
			r.retired[name.Text] = field
		}
		if field != nil {
			m.owner.Retired, declared = append(m.owner.Retired, field), append(declared, field)
		}
	}
	for _, field := range declared {
		if first := r.retired[field.Text]; first != nil {
			field.Was = first.Was
		} else {
			field.Was = r.fields.byName[field.Text].Was
		}
	}
}

// sharedRetiredField returns nil for a declaration that can have no effect.
func (r *reader) sharedRetiredField(m retiredField, first *model.Field) *model.Field {
	field := r.field(m.owner, model.Name{Text: first.Text, Go: first.Go, Pos: m.name.Pos}, m.rec)
	addFormerNames(r, r.fields, &first.Name, m.rec)
	isRetired := func(s *model.State) bool { return model.FieldNamed(s.Retired, field.Text) != nil }
	switch {
	case m.owner.HasField(field.Text):
		r.Errorf(field.Pos, source.DuplicateName, "state %q still has the field %q, from the machine, a parent state or a region, so it cannot retire it; remove this, or retire it where it is declared", m.owner.Text, field.Text)
		return nil
	case slices.ContainsFunc(m.owner.Implied(), isRetired):
		r.Errorf(field.Pos, source.DuplicateName, "the field %q is already retired wherever state %q is active; remove this", field.Text, m.owner.Text)
		return nil
	}
	r.checkSameType(field, first)
	return field
}

// checkSameType checks a second declaration of a data field against the first.
func (r *reader) checkSameType(field, first *model.Field) bool {
	same := field.Type.Bad || first.Type.Bad || types.ExprString(field.Type.Node) == types.ExprString(first.Type.Node)
	if !same {
		r.Errorf(field.Type.Pos, source.TypeError, "field %q is %s here but %s at %s; fields of one name have one type", field.Text, field.Type.Text, first.Type.Text, first.Pos)
	}
	return same
}
