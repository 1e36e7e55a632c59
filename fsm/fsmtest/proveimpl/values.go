package proveimpl

import (
	"encoding/json"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/proveimpl/script"
)

var (
	timeType = reflect.TypeFor[time.Time]()
	rawType  = reflect.TypeFor[json.RawMessage]()
)

// build returns a new variable with the value that the prover has chosen. What that does not follow is zero.
func build(t reflect.Type, chosen script.Value) reflect.Value {
	v, n := reflect.New(t).Elem(), chosen.Int()
	switch {
	case t == timeType:
		v.Set(reflect.ValueOf(script.Time(n)))
	case v.CanInt():
		v.SetInt(n.Int64())
	case v.CanUint():
		v.SetUint(n.Uint64())
	case t.Kind() == reflect.Bool:
		v.SetBool(n.Sign() != 0)
	case t.Kind() == reflect.String:
		v.SetString(string(chosen.Text))
	case t.Kind() == reflect.Struct:
		for field, member := range v.Fields() {
			if inner, ok := chosen.Members[field.Name]; ok {
				member.Set(build(field.Type, inner))
			}
		}
	case chosen.IsSet:
		v.Set(buildSet(t, chosen))
	}
	return v
}

// buildSet is build for a value that is not nil.
func buildSet(t reflect.Type, chosen script.Value) reflect.Value {
	length := int(chosen.Int().Int64())
	switch t.Kind() {
	case reflect.Pointer:
		return build(t.Elem(), chosen.Members[""]).Addr().Convert(t)
	case reflect.Slice:
		if t == rawType {
			return reflect.ValueOf(json.RawMessage(strings.Repeat("1", length)))
		}
		return reflect.MakeSlice(t, length, length)
	case reflect.Map:
		m := reflect.MakeMap(t)
		for i := range length {
			m.SetMapIndex(build(t.Key(), script.Value{Number: big.NewInt(int64(i)), Text: []byte(strconv.Itoa(i))}), reflect.Zero(t.Elem()))
		}
		return m
	}
	if t.Kind() == reflect.Interface && t.NumMethod() == 0 {
		return reflect.ValueOf("a")
	}
	if standIn, _ := deep.StandIn(t); standIn.IsValid() {
		return standIn
	}
	return reflect.Zero(t)
}

// deepest is how many pointers are followed, since they may lead in a circle.
const deepest = 8

// read returns the part of a value that the prover follows.
func read(v reflect.Value, pointers int) (seen script.Value) {
	switch kind := v.Kind(); {
	case v.Type() == timeType:
		seen.Number = script.Nanoseconds(v.Interface().(time.Time))
	case v.CanInt():
		seen.Number = big.NewInt(v.Int())
	case v.CanUint():
		seen.Number = new(big.Int).SetUint64(v.Uint())
	case kind == reflect.Bool && v.Bool():
		seen.Number = big.NewInt(1)
	case kind == reflect.String:
		seen.Text = []byte(v.String())
	case kind == reflect.Slice || kind == reflect.Map:
		seen.Number, seen.IsSet = big.NewInt(int64(v.Len())), !v.IsNil()
	case kind == reflect.Struct:
		seen.Members = map[string]script.Value{}
		for field, member := range v.Fields() {
			if field.IsExported() {
				seen.Members[field.Name] = read(member, pointers)
			}
		}
	case kind == reflect.Pointer && !v.IsNil() && pointers < deepest:
		seen.IsSet, seen.Members = true, map[string]script.Value{"": read(v.Elem(), pointers+1)}
	case kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Func || kind == reflect.Chan:
		seen.IsSet = !v.IsNil()
	}
	return seen
}

// small draws a value from so few that two of them are often equal, in every part.
func (g *game) small(t reflect.Type, depth int) reflect.Value {
	n := g.random.IntN(3)
	v := build(t, script.Value{Number: big.NewInt(int64(n)), Text: []byte([]string{"", "0", "1"}[n]), IsSet: n > 0 && depth < deepest/2})
	switch {
	case v.CanFloat():
		v.SetFloat(float64(n))
	case t.Kind() == reflect.Pointer && !v.IsNil():
		v.Elem().Set(g.small(t.Elem(), depth+1))
	case t.Kind() == reflect.Slice && t != rawType:
		for i := range v.Len() {
			v.Index(i).Set(g.small(t.Elem(), depth+1))
		}
	case t.Kind() == reflect.Map:
		for _, key := range v.MapKeys() {
			v.SetMapIndex(key, g.small(t.Elem(), depth+1))
		}
	case t.Kind() == reflect.Struct:
		for field, member := range v.Fields() {
			if field.IsExported() {
				member.Set(g.small(field.Type, depth))
			}
		}
	}
	return v
}
