package vet

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// warnUnsavable warns of fields that MarshalJSON will refuse.
func warnUnsavable(m *model.Machine, fieldTypes map[*model.Field]types.Type, report *source.Report) {
	check := func(fields []*model.Field, allowed bool) {
		for _, field := range fields {
			t := fieldTypes[field]
			if allowed || field.Transient || t == nil {
				continue
			}
			if lost := unsavable(t, map[types.Type]bool{}); lost != "" {
				report.Warnf(field.Pos, source.UnsavableField, "JSON cannot bring back %s, so saving %q will fail; change its type, or mark it transient", lost, field.Text)
			}
		}
	}
	for _, t := range m.Types {
		check(t.Fields, false)
	}
	for _, s := range m.RootAndStates() {
		check(s.Fields, s.Allows(source.UnsavableField))
	}
	for _, event := range m.Events {
		check(event.Args, slices.Contains(event.Allow, source.UnsavableField))
	}
}

// Savable reports whether JSON can bring back a value of type t.
func Savable(t types.Type) bool { return unsavable(t, map[types.Type]bool{}) == "" }

// unsavable describes the part of t that JSON loses, if there is one.
func unsavable(t types.Type, seen map[types.Type]bool) string {
	if seen[t] {
		return ""
	}
	seen[t] = true
	if writer := cmp.Or(methodOf(t, "MarshalJSON"), methodOf(t, "MarshalText")); writer != nil {
		members, isStruct := t.Underlying().(*types.Struct)
		switch {
		case methodOf(t, "UnmarshalJSON") == nil && methodOf(t, "UnmarshalText") == nil:
			return typecheck.TypeName(t)
		case isStruct && len(writer.Index()) > 1 && members.NumFields() > 1:
			return "the rest of " + typecheck.TypeName(t) + ", which is encoded as its embedded " + members.Field(writer.Index()[0]).Name()
		default:
			return ""
		}
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		return unsavableMember(t, u, seen)
	case *types.Interface:
		if u.Empty() {
			return ""
		}
	case *types.Basic:
		if u.Info()&types.IsComplex == 0 && u.Kind() != types.UnsafePointer {
			return ""
		}
	case *types.Map:
		if key := u.Key(); typecheck.BasicInfo(key)&(types.IsString|types.IsInteger) != 0 || methodOf(key, "MarshalText") != nil {
			return cmp.Or(unsavable(key, seen), unsavable(u.Elem(), seen))
		}
	case *types.Chan:
	case interface{ Elem() types.Type }:
		return unsavable(u.Elem(), seen)
	}
	return typecheck.TypeName(t)
}

func unsavableMember(t types.Type, members *types.Struct, seen map[types.Type]bool) string {
	for i := range members.NumFields() {
		member := members.Field(i)
		// An optional part, such as a URL's user, is refused only when it is there.
		_, optional := member.Type().(*types.Pointer)
		switch {
		case member.Name() == "_" || reflect.StructTag(members.Tag(i)).Get("json") == "-":
		case !member.Exported() && !member.Embedded():
			return "the unexported field " + member.Name() + " of " + typecheck.TypeName(t)
		case !optional:
			if lost := unsavable(member.Type(), seen); lost != "" {
				return lost
			}
		}
	}
	return ""
}

// methodOf looks for an exported method of t or of a pointer to it.
func methodOf(t types.Type, name string) *types.Selection {
	return types.NewMethodSet(types.NewPointer(t)).Lookup(nil, name)
}
