package codec

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"sync"
)

// A coding is how encoding/json treats a type.
type coding int

const (
	whole   coding = iota // every value comes back
	layered               // a struct that embeds one member among others, which may hide them
	partial               // it depends on what the value holds
	lost                  // no value comes back
)

var codings sync.Map // reflect.Type -> coding

func codingOf(t reflect.Type) coding {
	known, _ := codings.Load(t)
	c, ok := known.(coding)
	if !ok {
		c = classify(t)
		codings.Store(t, c)
	}
	return c
}

func classify(t reflect.Type) coding {
	p := reflect.PointerTo(t)
	writes := encodesItself(t)
	reads := p.Implements(reflect.TypeFor[json.Unmarshaler]()) || p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	switch {
	case writes && !reads, t.Kind() == reflect.Map && codingOf(t.Key()) == lost:
		return lost
	case embeds(t):
		return layered
	case writes:
		return whole
	}
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return lost
	case reflect.Interface:
		if t.NumMethod() > 0 {
			return lost
		}
		return partial
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map, reflect.Struct:
		return partial
	default:
		return whole
	}
}

func encodesItself(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return p.Implements(reflect.TypeFor[json.Marshaler]()) || p.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// checkType refuses a field whose type JSON cannot bring back even while the
// field is nil, so that the mistake shows on the first save.
func checkType(t reflect.Type) error {
	if codingOf(t) == lost {
		return cannotRestore(t.String())
	}
	return nil
}

// checkValue refuses a value of which encoding/json would drop a part.
func checkValue(v reflect.Value) error {
	switch codingOf(v.Type()) {
	case whole:
		return nil
	case lost:
		if v.IsZero() {
			return nil
		}
		return cannotRestore(v.Type().String())
	case layered:
		return checkLayers(v)
	default:
		return checkParts(v)
	}
}

func checkParts(v reflect.Value) error {
	switch v.Kind() {
	case reflect.Struct:
		return checkMembers(v)
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return nil
		}
		return checkValue(v.Elem())
	default:
		if codingOf(v.Type().Elem()) == whole {
			return nil
		}
		for _, element := range v.Seq2() {
			if err := checkValue(element); err != nil {
				return err
			}
		}
		return nil
	}
}

func checkMembers(v reflect.Value) error {
	for field, value := range v.Fields() {
		switch {
		case field.Tag.Get("json") == "-" || value.IsZero():
		case field.IsExported() || field.Anonymous && field.Type.Kind() == reflect.Struct:
			if err := checkValue(value); err != nil {
				return err
			}
		default:
			return cannotRestore(fmt.Sprintf("the unexported field %s of %s", field.Name, v.Type()))
		}
	}
	return nil
}

func cannotRestore(what string) error {
	return fmt.Errorf("JSON cannot bring back %s; change the type, or mark the field transient in the spec", what)
}
