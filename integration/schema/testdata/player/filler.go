package main

import (
	"encoding/json"
	"math/big"
	"math/rand/v2"
	"net"
	"net/netip"
	"reflect"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A filler makes random values of any type.
type filler struct {
	*rand.Rand
	// machine is the value for a field that holds one.
	machine reflect.Value
}

// examples has the values of types whose members cannot be filled one by one.
var examples = []any{
	time.Date(2030, 1, 2, 3, 4, 5, 6, time.FixedZone("", 3600)), json.RawMessage(`{"a":[1]}`), json.Number("1.5"),
	*new(big.Int).Lsh(big.NewInt(1), 70), *big.NewRat(1, 3), netip.IPv6Loopback(), net.IPv4(127, 0, 0, 1),
}

func (f *filler) call(function any) []reflect.Value {
	var args []reflect.Value
	for t := range reflect.TypeOf(function).Ins() {
		args = append(args, f.make(t))
	}
	return reflect.ValueOf(function).Call(args)
}

func (f *filler) make(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	f.fill(v, 0)
	return v
}

func (f *filler) fill(v reflect.Value, depth int) {
	t := v.Type()
	if depth > 0 && f.IntN(5) == 0 || depth > 5 {
		return
	}
	for _, example := range examples {
		if reflect.TypeOf(example) == t {
			v.Set(reflect.ValueOf(example))
			return
		}
	}
	if f.machine.IsValid() && f.machine.Type() == t {
		v.Set(f.machine)
		return
	}
	if values := fsmimpl.EnumValues(t); values != nil {
		v.SetString(values[f.IntN(len(values))])
		return
	}
	switch t.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString([]string{"a", "b", "é\"<"}[f.IntN(3)])
	case reflect.Float32, reflect.Float64:
		v.SetFloat(float64(f.IntN(9)) / 4)
	case reflect.Int8, reflect.Int16, reflect.Int32:
		v.SetInt(-1<<(t.Bits()-1) - f.Int64N(2)) // the least, or the greatest
	case reflect.Int, reflect.Int64:
		v.SetInt(f.Int64N(7) - 1)
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		v.SetUint(1<<t.Bits() - 1)
		if _, isState := v.Interface().(interface{ IsFinal() bool }); isState {
			v.SetUint(1 + f.Uint64N(2))
		}
	case reflect.Interface:
		if t.NumMethod() == 0 {
			v.Set(reflect.ValueOf([]any{1.5, "a", []any{true}}[f.IntN(3)]))
		}
	case reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		f.fill(v.Elem(), depth+1)
	case reflect.Slice:
		n := f.IntN(3)
		v.Set(reflect.MakeSlice(t, n, n))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			f.fill(v.Index(i), depth+1)
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range f.IntN(3) {
			item := reflect.New(t.Elem()).Elem()
			f.fill(item, depth+1)
			v.SetMapIndex(f.make(t.Key()), item)
		}
	case reflect.Struct:
		for field, member := range v.Fields() {
			if member.CanSet() || field.Anonymous && member.Kind() == reflect.Struct {
				f.fill(member, depth+1)
			}
		}
	}
}
