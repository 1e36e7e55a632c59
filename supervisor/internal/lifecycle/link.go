package lifecycle

import (
	"reflect"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A link copies values between one of our types and the one that a copy of the spec has in its
// place. The copy declares its own Intent, Fault and Answer, which may have more members.
type link struct {
	ours, theirs reflect.Type
	// A link has members for structs, an item for slices, and neither if a conversion will do.
	members []memberLink
	item    *link
}

type memberLink struct {
	ours, theirs int
	*link
}

func (l *link) toOurs(ours, theirs reflect.Value) { l.copy(ours, theirs, true) }

// toTheirs leaves alone the members that only they have.
func (l *link) toTheirs(theirs, ours reflect.Value) { l.copy(theirs, ours, false) }

func (l *link) copy(to, from reflect.Value, toOurs bool) {
	switch {
	case l.ours == l.theirs:
		to.Set(from)
	case l.ours.Kind() == reflect.Struct:
		for _, m := range l.members {
			if toOurs {
				m.toOurs(to.Field(m.ours), from.Field(m.theirs))
			} else {
				m.toTheirs(to.Field(m.theirs), from.Field(m.ours))
			}
		}
	case l.item == nil:
		to.Set(from.Convert(to.Type()))
	case from.IsNil():
		to.SetZero()
	default:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			l.item.copy(to.Index(i), from.Index(i), toOurs)
		}
	}
}

// linkStructs matches members by their names in the specs. noun is what messages call one.
func (f *fit) linkStructs(noun string, ours, theirs reflect.Type, ourNames, theirNames []string) *link {
	l := &link{ours: ours, theirs: theirs}
	for i, name := range ourNames {
		what, j := noun+` "`+name+`"`, slices.Index(theirNames, name)
		if j < 0 {
			f.problem("%s is missing", what)
			continue
		}
		l.members = append(l.members, memberLink{i, j, f.linkTypes(what, ours.Field(i).Type, theirs.Field(j).Type)})
	}
	return l
}

func (f *fit) linkTypes(what string, ours, theirs reflect.Type) *link {
	l := &link{ours: ours, theirs: theirs}
	ourValues, theirValues := fsmimpl.EnumValues(ours), fsmimpl.EnumValues(theirs)
	switch {
	case ours == theirs:
	case ours.Kind() == reflect.Struct && theirs.Kind() == reflect.Struct:
		return f.linkStructs(what+": the member", ours, theirs, tagsOf(ours), tagsOf(theirs))
	case ours.Kind() == reflect.Slice && theirs.Kind() == reflect.Slice && ours.Elem().Kind() == reflect.Struct:
		l.item = f.linkTypes(what, ours.Elem(), theirs.Elem())
	case ourValues != nil && theirValues != nil:
		for _, value := range ourValues {
			if !slices.Contains(theirValues, value) {
				f.problem("%s lacks the value %q", what, value)
			}
		}
	default:
		f.problem("%s has the type %s, and must have %s", what, theirs, ours)
	}
	return l
}

// tagsOf returns the names that a generated struct's members have in its spec.
func tagsOf(t reflect.Type) (names []string) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}
