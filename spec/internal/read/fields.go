package read

import (
	"go/token"
	"strconv"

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
			t.Fields, t.Retired = r.fieldList(entry.Value, "field")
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
	r.storageKeys(field, rec)
	r.start(owner, field, rec.get("start"))
	if owner != nil {
		r.now(field, rec, "field")
	}
	switch {
	case !r.flag(rec, "index"):
	case owner == nil || !owner.IsRoot():
		r.Errorf(rec.get("index").Pos, source.BadValue, "only the machine's own fields can have an index; declare %q in the top-level data", name.Text)
	case field.Retired:
		r.Errorf(rec.get("index").Pos, source.BadValue, "field %q is retired, so no store has it to index; remove index", name.Text)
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

const argumentNoun = "argument"

// now reads the key of that name. Package gen checks the type.
func (r *reader) now(field *model.Field, rec record, noun string) {
	switch {
	case !r.flag(rec, "now"):
	case noun != argumentNoun:
		r.Errorf(rec.get("now").Pos, source.BadValue, "only an event's argument can have now; give the event one, and set this field from it")
	case field.Transient:
		r.Errorf(rec.get("now").Pos, source.BadValue, "argument %q is transient, so a store could not record the time that it fills in; remove one of the two keys", field.Text)
	default:
		field.Now = !field.Retired
	}
}

// fieldList reads an event's arguments or a struct's members.
func (r *reader) fieldList(n *node, noun string) (fields, retired []*model.Field) {
	ns := newNamespace[*model.Field](r.Report, noun)
	for _, m := range r.fieldEntries(n, noun) {
		name, ok := declare(r, ns, m.name, m.rec, standalone)
		if !ok {
			continue
		}
		field := r.field(nil, name, m.rec)
		r.now(field, m.rec, noun)
		if field.Retired {
			retired = append(retired, field)
		} else {
			fields = append(fields, field)
		}
	}
	return fields, retired
}

// dataFields reads the fields of a state or of the machine. States that are
// never active together may share a field.
func (r *reader) dataFields(s *model.State, n *node) {
	for _, m := range r.fieldEntries(n, "field") {
		if r.flag(m.rec, "retired") {
			r.retiring = append(r.retiring, retiredField{s, m})
		} else if first, shared := r.fields.byName[m.name.Text]; shared {
			r.sharedField(s, first, m)
		} else if len(r.m.Fields) == maxFields {
			r.Errorf(m.name.Pos, source.Limit, "more than %d fields", maxFields)
		} else if name, ok := declare(r, r.fields, m.name, m.rec, standalone); ok {
			field := r.field(s, name, m.rec)
			r.fields.add(name.Text, field)
			r.m.AddField(field)
			s.AddField(field)
			r.lastOwner[field] = s
		}
	}
}

func (r *reader) sharedField(s *model.State, first *model.Field, m member) {
	name := model.Name{Text: first.Text, Go: first.Go, Doc: r.text(m.rec.get("doc"), "doc"), Pos: m.name.Pos}
	field := r.field(s, name, m.rec)
	addFormerNames(r, r.fields, &first.Name, m.rec)
	// If any two states with the field are apart, two that follow each other are.
	other := r.lastOwner[first]
	r.lastOwner[first] = s
	switch override := m.rec.get("go"); {
	case model.Apart(s, other):
		r.Errorf(field.Pos, source.DuplicateName, "states %q and %q can be active together, so they cannot share the field %q; rename one, or declare it once in a state that contains both",
			other.Text, s.Text, field.Text)
		return
	case s.HasField(field.Text):
		r.Errorf(field.Pos, source.DuplicateName, "state %q already has the field %q, from the machine or a parent state; see %s", s.Text, field.Text, first.Pos)
		return
	case !r.checkSameType(field, first):
	case field.OmitZero != first.OmitZero:
		r.Errorf(field.Pos, source.BadValue, "field %q must have omit_zero both here and at %s, or in neither place", field.Text, first.Pos)
	case field.Transient != first.Transient:
		r.Errorf(field.Pos, source.BadValue, "field %q must be transient both here and at %s, or in neither place", field.Text, first.Pos)
	case override != nil && override.Text != first.Go:
		r.Errorf(override.Pos, source.NameClash, "field %q has the Go name %s at %s; put go: there", field.Text, first.Go, first.Pos)
	}
	s.AddField(field)
}

// stateFields adds the fields of the regions and the histories.
func (r *reader) stateFields() {
	for _, s := range r.m.States {
		if s.IsRegion() && !s.Parallel && !s.IsLeaf() {
			r.maintainedField(s, &model.Field{Name: s.Name, Of: s}, "region "+strconv.Quote(s.Text))
		}
	}
	for _, s := range r.m.Histories {
		r.maintainedField(r.m.Root, &model.Field{Name: s.Name, Of: s}, "history state "+strconv.Quote(s.Text))
	}
}

// maintainedField adds a field that exists with owner, and that moves maintain.
func (r *reader) maintainedField(owner *model.State, field *model.Field, what string) {
	if r.states.ambiguous[field.Text] && field.Of != nil {
		return
	}
	for _, name := range append([]string{field.Text}, field.Was...) {
		if at, taken := r.fields.taken[name]; taken {
			r.Errorf(at, source.DuplicateName, "the field name %q is needed for %s, at %s; rename this one", name, what, field.Pos)
			return
		}
		r.fields.taken[name] = field.Pos
	}
	if !token.IsExported(field.Go) {
		r.Errorf(field.Pos, source.NameClash, "%s is also a field, and has no exported Go name; give it one with go:", what)
		field.Go = "X" + field.Go
	}
	r.fields.add(field.Text, field)
	r.m.AddField(field)
	owner.AddField(field)
}
