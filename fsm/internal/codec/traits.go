package codec

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
	"sync"
	"time"
)

var (
	timeType   = reflect.TypeFor[time.Time]()
	numberType = reflect.TypeFor[json.Number]()
	jsonWriter = reflect.TypeFor[json.Marshaler]()
	jsonReader = reflect.TypeFor[json.Unmarshaler]()
	textWriter = reflect.TypeFor[encoding.TextMarshaler]()
	textReader = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// traits says how encoding/json treats a type.
type traits struct {
	// writes and reads are whether the type has methods of its own for that.
	writes, reads bool
	// A plain type is treated by its kind alone.
	plain bool
	// No value of a lost type comes back.
	lost bool
	// The methods of a trusted type decide what it saves.
	trusted bool
	// Some values of a doubtful type do not come back, so each is tried.
	doubtful bool
	// A type that needs settling may hold a time or an interface.
	needsSettling bool
}

var knownTraits sync.Map // reflect.Type -> traits

func traitsOf(t reflect.Type) traits {
	if known, ok := knownTraits.Load(t); ok {
		return known.(traits)
	}
	found := traits{
		writes:        writes(t),
		reads:         reads(t),
		plain:         !writes(t) && !reads(t) && t != numberType,
		lost:          isLost(t),
		trusted:       isTrusted(t),
		doubtful:      isDoubtful(t, map[reflect.Type]bool{}),
		needsSettling: needsSettling(t, map[reflect.Type]bool{}),
	}
	knownTraits.Store(t, found)
	return found
}

// has reports whether t or a pointer to it has the method of an interface.
func has(t, method reflect.Type) bool { return reflect.PointerTo(t).Implements(method) }

func writes(t reflect.Type) bool { return has(t, jsonWriter) || has(t, textWriter) }

func reads(t reflect.Type) bool { return has(t, jsonReader) || has(t, textReader) }

func isLost(t reflect.Type) bool {
	if writes(t) {
		return !reads(t)
	}
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return true
	case reflect.Interface:
		return t.NumMethod() > 0
	case reflect.Map:
		return isLost(t.Key())
	default:
		return false
	}
}

// isTrusted reports whether t has a matching pair of methods that encoding/json always
// calls. It passes over a writer with a pointer receiver in a map or an interface. And
// the methods of a struct may be those of an embedded member, which know only that one.
func isTrusted(t reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.Anonymous {
				return false
			}
		}
	}
	if has(t, jsonWriter) {
		return t != timeType && t.Implements(jsonWriter) && has(t, jsonReader)
	}
	return t.Implements(textWriter) && has(t, textReader)
}

func isDoubtful(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	if writes(t) || reads(t) {
		return !isTrusted(t)
	}
	switch t.Kind() {
	case reflect.Struct:
		return hasDoubtfulMember(t, seen)
	case reflect.Map:
		return writes(t.Key()) || reads(t.Key()) || isDoubtful(t.Elem(), seen)
	case reflect.Pointer:
		// A pointer to nil is written as a nil pointer is.
		target := t.Elem().Kind()
		return target == reflect.Pointer || target == reflect.Slice || target == reflect.Map || isDoubtful(t.Elem(), seen)
	case reflect.Slice, reflect.Array:
		return isDoubtful(t.Elem(), seen)
	default:
		return t.Kind() == reflect.Interface
	}
}

// hasDoubtfulMember also looks for what can make encoding/json lose a member: no exported
// name, a name that another has too, or an option that clashes with its type's methods.
func hasDoubtfulMember(t reflect.Type, seen map[reflect.Type]bool) bool {
	taken := map[string]bool{}
	for field := range t.Fields() {
		if isSkipped(field) {
			continue
		}
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		clashes := taken[field.Name] || name != "" && taken[name]
		oddOption := options != "" && options != "omitempty"
		if clashes || oddOption || !field.IsExported() || field.Anonymous || isDoubtful(field.Type, seen) {
			return true
		}
		taken[field.Name], taken[name] = true, true
	}
	return false
}

func needsSettling(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if isVisible(field) && needsSettling(field.Type, seen) {
				return true
			}
		}
		return t.ConvertibleTo(timeType)
	case reflect.Map:
		return needsSettling(t.Key(), seen) || needsSettling(t.Elem(), seen)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return needsSettling(t.Elem(), seen)
	default:
		return t.Kind() == reflect.Interface
	}
}

// isSkipped reports whether a member's author has said that it is not to be saved.
func isSkipped(field reflect.StructField) bool {
	return field.Tag.Get("json") == "-" || field.Name == "_"
}

// isVisible reports whether encoding/json looks at a member.
func isVisible(field reflect.StructField) bool {
	return !isSkipped(field) && (field.IsExported() || field.Anonymous && field.Type.Kind() == reflect.Struct)
}
