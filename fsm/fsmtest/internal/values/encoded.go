package values

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
)

func writesItself(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return p.Implements(reflect.TypeFor[json.Marshaler]()) || p.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

func readsItself(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return p.Implements(reflect.TypeFor[json.Unmarshaler]()) || p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func encodesItself(t reflect.Type) bool { return writesItself(t) && readsItself(t) }

// decode returns the value of type t that a document stands for. A method that
// panics on a made-up value has only refused it.
func decode(t reflect.Type, document []byte) (v reflect.Value, ok bool) {
	defer func() { _ = recover() }()
	p := reflect.New(t)
	return p.Elem(), json.Unmarshal(document, p.Interface()) == nil
}

// Survives reports whether v comes back from its own JSON.
func Survives(v reflect.Value) (ok bool) {
	defer func() { _ = recover() }()
	original := as(v.Type(), v).Addr().Interface()
	document, err := json.Marshal(original)
	back, decoded := decode(v.Type(), document)
	if err != nil || !decoded {
		return false
	}
	return deep.Differs(v, back) == nil
}

// surviving keeps the values of d that its type's own methods save and load.
func (b *Builder) surviving(d *Domain, at place) *Domain {
	refused := func(v reflect.Value) bool { return !Survives(v) }
	if i := slices.IndexFunc(d.Edges, refused); i >= 0 {
		add(&b.Notes, "values of %s that do not come back from its own JSON are not drawn, such as %s", b.Printer.Type(d.Type), b.Printer.Value(d.Edges[i]))
	}
	d.admits, d.Edges = Survives, slices.DeleteFunc(d.Edges, refused)
	if len(d.Edges) == 0 {
		return b.parsed(d.Type, at)
	}
	return d
}

// commonTexts are what types that parse themselves tend to accept.
var commonTexts = []string{
	"a", "1.5", "1s", "2030-01-02", "2030-01-02T03:04:05Z", "192.0.2.1", "192.0.2.0/24", "192.0.2.1:80",
	"a@example.com", "https://example.com", "123e4567-e89b-42d3-a456-426614174000",
}

// parsed makes values of a type whose members cannot be set, such as big.Int,
// by decoding numbers and common texts into it.
func (b *Builder) parsed(t reflect.Type, at place) *Domain {
	if !encodesItself(t) {
		return b.cannotDraw(t, at)
	}
	d := &Domain{Type: t}
	for _, text := range slices.Concat(at.numerals(), at.Strings, commonTexts, machineDocuments(t)) {
		quoted, _ := json.Marshal(text)
		for _, document := range [][]byte{[]byte(text), quoted} {
			if v, ok := decode(t, document); ok && Survives(v) {
				d.Edges = append(d.Edges, v)
				break
			}
		}
	}
	if len(d.Edges) == 0 {
		return b.cannotDraw(t, at)
	}
	return d.distinct()
}

// machineDocuments returns, if t is another spec's machine, one in each state.
func machineDocuments(t reflect.Type) []string {
	method, ok := t.MethodByName("State")
	if !ok || method.Type.NumOut() != 1 || method.Type.Out(0).Kind() != reflect.Uint16 {
		return nil
	}
	var documents []string
	for n := uint16(1); n != 0; n++ {
		name, err := json.Marshal(as(method.Type.Out(0), reflect.ValueOf(n)).Interface())
		if err != nil || name[0] != '"' {
			break
		}
		documents = append(documents, `{"state":`+string(name)+"}")
	}
	return documents
}

// Lossy returns the part of t that may keep a machine from being saved, or nil.
func Lossy(t reflect.Type) reflect.Type { return lossy(t, map[reflect.Type]bool{}) }

func lossy(t reflect.Type, seen map[reflect.Type]bool) reflect.Type {
	if seen[t] {
		return nil
	}
	seen[t] = true
	switch kind := t.Kind(); {
	case writesItself(t) && !readsItself(t):
		return t
	case kind == reflect.Struct:
		return lossyMember(t, seen)
	case encodesItself(t):
		return nil
	case kind == reflect.Map && !isKey(t.Key()), kind == reflect.Interface && t.NumMethod() > 0,
		kind == reflect.Func, kind == reflect.Chan, kind == reflect.UnsafePointer, reflect.Zero(t).CanComplex():
		return t
	case kind == reflect.Map, kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array:
		return lossy(t.Elem(), seen)
	default:
		return nil
	}
}

// lossyMember checks the exported members even of a struct that has its own JSON
// methods, since the structs that a spec declares all have them.
func lossyMember(t reflect.Type, seen map[reflect.Type]bool) reflect.Type {
	for field := range t.Fields() {
		switch {
		case deep.IsTransient(field) || field.Name == "_":
		case field.IsExported():
			if part := lossy(field.Type, seen); part != nil {
				return part
			}
		case !encodesItself(t):
			return t
		}
	}
	return nil
}

func isKey(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return t.Kind() == reflect.String || zero.CanInt() || zero.CanUint() || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// HasTransient reports whether some part of t is never saved.
func HasTransient(t reflect.Type) bool { return hasTransient(t, map[reflect.Type]bool{}) }

func hasTransient(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if deep.IsTransient(field) || field.IsExported() && hasTransient(field.Type, seen) {
				return true
			}
		}
	case reflect.Map, reflect.Pointer, reflect.Slice, reflect.Array:
		return hasTransient(t.Elem(), seen)
	}
	return false
}
