package driver

import (
	"fmt"
	"reflect"
	"slices"
)

func call(receiver reflect.Value, method string, args ...reflect.Value) []reflect.Value {
	return receiver.MethodByName(method).Call(args)
}

// pointerTo returns a pointer to a shallow copy of v.
func pointerTo(v reflect.Value) reflect.Value {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p
}

// build makes a struct. Its lists have room to spare, so that an append that
// does not copy leaves a trace.
func build(structType reflect.Type, fields Fields) reflect.Value {
	s := reflect.New(structType).Elem()
	for name, v := range fields {
		switch f := s.FieldByName(name); f.Kind() {
		case reflect.Int:
			f.SetInt(int64(v.Int))
		case reflect.String:
			f.SetString(v.Text)
		case reflect.Bool:
			f.SetBool(v.Bool)
		case reflect.Slice:
			f.Set(reflect.ValueOf(append(make([]int, 0, len(v.List)+2), v.List...)))
		default:
			panic(fmt.Sprintf("%v has no field %s", structType, name))
		}
	}
	return s
}

func valueOf(v reflect.Value) Value {
	switch v := v.Interface().(type) {
	case int:
		return Value{Int: v}
	case string:
		return Value{Text: v}
	case bool:
		return Value{Bool: v}
	default:
		return Value{List: slices.Clone(v.([]int))}
	}
}

// fieldsOf returns a deep copy of the fields of a struct that are not zero.
func fieldsOf(s reflect.Value) Fields {
	fields := Fields{}
	for f, v := range s.Fields() {
		if v := valueOf(v); !v.IsZero() {
			fields[f.Name] = v
		}
	}
	return fields
}

// arrays returns a copy of the arrays behind the lists of some structs, with
// what lies past their lengths.
func arrays(structs ...reflect.Value) (all []int) {
	for _, s := range structs {
		for _, v := range s.Fields() {
			if list, ok := v.Interface().([]int); ok {
				all = append(all, list[:cap(list)]...)
			}
		}
	}
	return all
}

// nameOf returns the name of a state, or "" for zero.
func nameOf(state reflect.Value) string {
	if state.IsZero() {
		return ""
	}
	return state.Interface().(fmt.Stringer).String()
}

func namesOf(states reflect.Value) (names []string) {
	for _, s := range states.Seq2() {
		names = append(names, nameOf(s))
	}
	return names
}
