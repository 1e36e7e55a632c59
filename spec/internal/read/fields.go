package read

import (
	"go/token"
	"go/types"

	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

func (r *reader) types(n *node) {
	for _, entry := range r.entries(n, "types is a map from names to structs and enums") {
		if !r.isName(entry.Key, "type") {
			continue
		}
		t := &model.Type{Name: model.Name{Text: entry.Key.Text, Go: entry.Key.Text, Pos: entry.Key.Pos}}
		if !token.IsIdentifier(t.Go) || !token.IsExported(t.Go) {
			t.Go = goname.Exported(t.Text)
		}
		switch {
		case !token.IsExported(t.Go):
			r.Errorf(t.Pos, source.BadValue, "type %q has no exported Go name; start it with a letter that has an upper case", t.Text)
			continue
		case entry.Value.Kind == yamltree.List:
			t.Values = r.enumValues(entry.Value)
		case r.is(entry.Value, yamltree.Map, "a type is a map of fields (a struct) or a list of values (an enum); declare other types in Go"):
			t.Fields = r.fieldList(entry.Value, "field")
		}
		r.m.Types = append(r.m.Types, t)
	}
}

func (r *reader) enumValues(list *node) []*model.Name {
	if len(list.Items) == 0 {
		r.Errorf(list.Pos, source.BadValue, "an enum needs at least one value")
	}
	ns := newNamespace[*model.Name](r.Report, "enum value")
	var values []*model.Name
	for _, item := range list.Items {
		var rec record
		if item.Kind == yamltree.Map {
			rec = r.record(item, valueShape)
			item = r.require(rec, "name")
		}
		if name, ok := declare(r, ns, item, rec, prefixed); ok {
			ns.add(name.Text, &name)
			values = append(values, &name)
		}
	}
	return values
}

// fieldEntries reads "name: GoType" and "name: {type: GoType, ...}" alike.
func (r *reader) fieldEntries(n *node, noun string) []member {
	var members []member
	for i, entry := range r.entries(n, "want a map from each "+noun+"'s name to its Go type") {
		if i == maxFields {
			r.Errorf(entry.Key.Pos, source.Limit, "more than %d %ss", maxFields, noun)
			break
		}
		rec := record{values: map[string]*node{"type": entry.Value}}
		if entry.Value.Kind == yamltree.Map {
			rec = r.record(entry.Value, fieldShape)
		} else if isRunTogether(entry) {
			r.Errorf(entry.Key.Pos, source.BadValue, "%s %q has no type; %s", noun, entry.Key.Text, spaceAfterColon)
			continue
		}
		members = append(members, member{entry.Key, rec})
	}
	return members
}

// field reads a field of owner, which is nil for an argument or a struct's member.
func (r *reader) field(owner *model.State, name model.Name, rec record) *model.Field {
	field := &model.Field{Name: name, Optional: r.flag(rec, "optional"), Transient: r.flag(rec, "transient")}
	switch {
	case !r.flag(rec, "index"):
	case owner == nil || !owner.IsRoot():
		r.Errorf(rec.get("index").Pos, source.BadValue, "only the machine's own fields can have an index; declare %q in the top-level data", name.Text)
	case field.Transient:
		r.Errorf(rec.get("index").Pos, source.BadValue, "field %q is transient, so no store has it to index; remove one of the two keys", name.Text)
	default:
		field.Indexed = true
	}
	if n := r.require(rec, "type"); n != nil {
		field.Type = r.goSource(n, "type")
	} else {
		field.Type = badExpr(name.Pos)
	}
	return field
}

// fieldList reads an event's arguments or a struct's members.
func (r *reader) fieldList(n *node, noun string) []*model.Field {
	ns := newNamespace[*model.Field](r.Report, noun)
	var fields []*model.Field
	for _, m := range r.fieldEntries(n, noun) {
		if name, ok := declare(r, ns, m.name, m.rec, standalone); ok {
			fields = append(fields, r.field(nil, name, m.rec))
		}
	}
	return fields
}

// dataFields reads the fields of a state or of the machine. States that are
// never active together may share a field.
func (r *reader) dataFields(s *model.State, n *node) {
	for _, m := range r.fieldEntries(n, "field") {
		if first, shared := r.fields.byName[m.name.Text]; shared {
			r.sharedField(s, first, m)
		} else if len(r.m.Fields) == maxFields {
			r.Errorf(m.name.Pos, source.Limit, "more than %d fields", maxFields)
		} else if name, ok := declare(r, r.fields, m.name, m.rec, standalone); ok {
			field := r.field(s, name, m.rec)
			r.fields.add(name.Text, field)
			r.m.AddField(field)
			s.AddField(field)
		}
	}
}

func (r *reader) sharedField(s *model.State, first *model.Field, m member) {
	name := model.Name{Text: first.Text, Go: first.Go, Doc: r.text(m.rec.get("doc"), "doc"), Pos: m.name.Pos}
	field := r.field(s, name, m.rec)
	addFormerNames(r, r.fields, &first.Name, m.rec)
	switch override := m.rec.get("go"); {
	case s.HasField(field.Text):
		r.Errorf(field.Pos, source.DuplicateName, "state %q already has the field %q, from the machine or a parent state; see %s", s.Text, field.Text, first.Pos)
		return
	case !field.Type.Bad && !first.Type.Bad && types.ExprString(field.Type.Node) != types.ExprString(first.Type.Node):
		r.Errorf(field.Type.Pos, source.TypeError, "field %q is %s here but %s at %s; fields of one name have one type", field.Text, field.Type.Text, first.Type.Text, first.Pos)
	case field.Transient != first.Transient:
		r.Errorf(field.Pos, source.BadValue, "field %q must be transient both here and at %s, or in neither place", field.Text, first.Pos)
	case override != nil && override.Text != first.Go:
		r.Errorf(override.Pos, source.NameClash, "field %q has the Go name %s at %s; put go: there", field.Text, first.Go, first.Pos)
	}
	s.AddField(field)
}
