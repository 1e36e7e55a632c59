// Package deep copies, compares, hashes and prints values of any type. It
// imports only fsmimpl and the standard library.
//
// It looks inside unexported fields, but not inside a handle: a func, a
// channel, or a pointer that is held by an interface with methods or that leads
// to a lock. Those stand for things outside a machine, which may well change.
package deep

import (
	"reflect"
	"sync"
	"time"
)

// Clone returns a copy of v that shares only handles and map keys with it.
func Clone(v reflect.Value) reflect.Value { return cloner{}.copyOf(v) }

// A reference identifies what a pointer or a map refers to.
type reference struct {
	address uintptr
	goType  reflect.Type
}

func referenceOf(v reflect.Value) reference { return reference{v.Pointer(), v.Type()} }

// A cloner remembers its copies, so that cycles end.
type cloner map[reference]reflect.Value

// detach replaces all that the addressable v refers to with copies.
func (c cloner) detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		if v.Type().PkgPath() == "unique" {
			return // its pointer's address is its value
		}
		for i := range v.NumField() {
			field := v.Field(i)
			c.detach(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem())
		}
	case reflect.Array:
		c.detachElements(v)
	case reflect.Slice:
		if !v.IsNil() {
			whole := reflect.MakeSlice(v.Type(), v.Cap(), v.Cap())
			reflect.Copy(whole, v.Slice(0, v.Cap()))
			c.detachElements(whole)
			v.Set(whole.Slice(0, v.Len()))
		}
	case reflect.Interface:
		if !v.IsNil() && !isHandle(v) {
			v.Set(c.copyOf(v.Elem()))
		}
	case reflect.Pointer, reflect.Map:
		if !v.IsNil() && !isHandle(v) {
			v.Set(c.target(v))
		}
	}
}

func (c cloner) detachElements(v reflect.Value) {
	if !isScalar(v.Type().Elem()) {
		for i := range v.Len() {
			c.detach(v.Index(i))
		}
	}
}

func (c cloner) copyOf(v reflect.Value) reflect.Value {
	out := reflect.New(v.Type()).Elem()
	out.Set(v)
	c.detach(out)
	return out
}

// target returns the copy of a pointer or a map.
func (c cloner) target(v reflect.Value) reflect.Value {
	if known, ok := c[referenceOf(v)]; ok {
		return known
	}
	if v.Kind() == reflect.Pointer {
		out := reflect.New(v.Type().Elem())
		c[referenceOf(v)] = out
		out.Elem().Set(v.Elem())
		c.detach(out.Elem())
		return out
	}
	out := reflect.MakeMapWithSize(v.Type(), v.Len())
	c[referenceOf(v)] = out
	for key, value := range v.Seq2() {
		out.SetMapIndex(key, c.copyOf(value))
	}
	return out
}

func isScalar(t reflect.Type) bool {
	return t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String
}

func isHandle(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return true
	case reflect.Interface:
		return v.Elem().Kind() == reflect.Pointer && v.Type().NumMethod() > 0
	case reflect.Pointer:
		known, ok := shared.Load(v.Type())
		if !ok {
			known = isShared(v.Type().Elem())
			shared.Store(v.Type(), known)
		}
		return known == true
	default:
		return false
	}
}

var shared sync.Map // a pointer's reflect.Type -> bool

// isShared reports whether values of t are made to be used from many places.
func isShared(t reflect.Type) bool {
	if t == reflect.TypeFor[time.Location]() || t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" {
		return true
	}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if isShared(field.Type) {
				return true
			}
		}
	}
	return false
}
