package driver

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"
)

var methods = map[reflect.Type]map[string]reflect.Method{}

// methodsOf keeps what it finds, because looking a method up costs more than calling it.
func methodsOf(v reflect.Value) map[string]reflect.Method {
	t := v.Type()
	if methods[t] == nil {
		methods[t] = map[string]reflect.Method{}
		for method := range t.Methods() {
			methods[t][method.Name] = method
		}
	}
	return methods[t]
}

// call calls a method or, with no name, the receiver itself.
func call(receiver reflect.Value, method string, args ...reflect.Value) []reflect.Value {
	if method == "" {
		return receiver.Call(args)
	}
	return methodsOf(receiver)[method].Func.Call(append([]reflect.Value{receiver}, args...))
}

// pointerTo returns a pointer to a shallow copy of v.
func pointerTo(v reflect.Value) reflect.Value {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p
}

// build makes a struct. Its lists have room to spare, so that an append that
// does not copy leaves a trace.
func (m Machine) build(structType reflect.Type, fields Fields) reflect.Value {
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
		case stateKind:
			f.Set(reflect.ValueOf(m.States[v.Text]))
		case reflect.Struct:
			if f.Type() == reflect.TypeFor[time.Time]() {
				f.Set(reflect.ValueOf(Instant(v.Int)))
			} else {
				f.Set(m.build(f.Type(), Fields{"Count": {Int: v.Int}, "Size": {Text: v.Text}}))
			}
		default:
			panic(fmt.Sprintf("%v has no field %s", structType, name))
		}
	}
	return s
}

const stateKind = reflect.Uint16

func valueOf(v reflect.Value) Value {
	switch v.Kind() {
	case reflect.Int:
		return Value{Int: int(v.Int())}
	case reflect.String:
		return Value{Text: v.String()}
	case reflect.Bool:
		return Value{Bool: v.Bool()}
	case reflect.Slice:
		return Value{List: slices.Clone(v.Interface().([]int))}
	case stateKind:
		return Value{Text: nameOf(v)}
	}
	switch t, isTime := v.Interface().(time.Time); {
	case !isTime:
		return Value{Int: valueOf(v.FieldByName("Count")).Int, Text: v.FieldByName("Size").String()}
	case t.IsZero():
		return Value{}
	default:
		return Value{Int: int(t.Unix() - epoch.Unix())}
	}
}

// isOpaque reports whether a field of the data is a history or the held events. Those are
// seen only in JSON, and by what they do.
func (m Machine) isOpaque(goName string) bool {
	return goName == "Deferred" || slices.Contains(m.Histories, goName)
}

// fieldsOf returns a deep copy of the fields of a struct that are not zero.
func (m Machine) fieldsOf(s reflect.Value) Fields {
	fields := Fields{}
	for f, v := range s.Fields() {
		if !m.isOpaque(f.Name) && !valueOf(v).IsZero() {
			fields[f.Name] = valueOf(v)
		}
	}
	return fields
}

// memory appends all that can be reached from v, with what lies past the lengths of slices.
func memory(all []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			all = memory(all, v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			all = memory(all, v.Field(i))
		}
	case reflect.Slice:
		v = v.Slice(0, v.Cap())
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			all = memory(all, v.Index(i))
		}
	case reflect.String:
		all = append(all, v.String()...)
	case reflect.Int:
		all = strconv.AppendInt(all, v.Int(), 10)
	default:
		all = fmt.Append(all, v)
	}
	return append(all, ';')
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
