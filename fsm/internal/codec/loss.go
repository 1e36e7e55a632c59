package codec

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"
)

// errDiffers is a difference that has yet to be given a name.
var errDiffers = errors.New("it comes back as another value")

func cannotRestore(what string) error {
	return fmt.Errorf("JSON cannot bring back %s; change the type, or mark the field transient in the spec", what)
}

// named gives a difference a name, if it has none yet.
func named(err error, format string, args ...any) error {
	if errors.Is(err, errDiffers) {
		return cannotRestore(fmt.Sprintf(format, args...))
	}
	return err
}

// tryLoading loads the JSON of v, and refuses v unless that gives an equal value. If it
// would in another spelling, such as a time in UTC, it returns v in that spelling.
// Otherwise respelled is the invalid Value.
func tryLoading(v reflect.Value, encoded []byte) (respelled reflect.Value, err error) {
	back := reflect.New(v.Type()).Elem()
	if err := DecodeValue(encoded, back); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && traitsOf(wrong.Type).lost {
			return reflect.Value{}, cannotRestore(wrong.Type.String())
		}
		return reflect.Value{}, cannotRestore(fmt.Sprintf("%s (%v)", v.Type(), err))
	}
	var c comparison
	if err := c.values(v, back); err != nil || !c.respelled {
		return reflect.Value{}, named(err, "this %s", v.Type())
	}
	return back, nil
}

// A comparison holds a value that was sent through JSON against the one that came back.
// That one is addressable, and is corrected wherever another spelling would keep it.
type comparison struct{ respelled bool }

func (c *comparison) respell(back, as reflect.Value) {
	back.Set(as)
	c.respelled = true
}

func (c *comparison) values(sent, back reflect.Value) error {
	switch t := sent.Type(); {
	case !sent.CanInterface(): // an embedded struct of an unexported type
		return c.members(sent, back)
	case t == timeType:
		return c.times(sent.Interface().(time.Time), back)
	case t == numberType && sent.String() == "":
		return nil // it is written as 0
	case traitsOf(t).trusted && !back.IsZero():
		return nil
	case traitsOf(t).writes && !isWrittenAsEmbedded(sent):
		return differsUnless(reflect.DeepEqual(sent.Interface(), back.Interface()) || sameJSON(sent, back))
	}
	switch sent.Kind() {
	case reflect.Struct:
		return c.members(sent, back)
	case reflect.Slice, reflect.Array:
		return c.items(sent, back)
	case reflect.Map:
		return c.entries(sent, back)
	case reflect.Interface:
		return c.dynamic(sent, back)
	case reflect.Pointer:
		if sent.IsNil() || back.IsNil() {
			return differsUnless(sent.IsNil() && back.IsNil())
		}
		return c.values(sent.Elem(), back.Elem())
	case reflect.Func:
		return differsUnless(sent.IsNil())
	default:
		return differsUnless(sent.Equal(back))
	}
}

func (c *comparison) times(sent time.Time, back reflect.Value) error {
	loaded := back.Interface().(time.Time)
	if dropped := offsetSeconds(sent); dropped != 0 && loaded.Equal(sent.Add(dropped)) {
		c.respell(back, reflect.ValueOf(sent.UTC()))
		return nil
	}
	return differsUnless(loaded.Equal(sent))
}

func differsUnless(same bool) error {
	if same {
		return nil
	}
	return errDiffers
}

// sameJSON compares by address, so that methods with a pointer receiver are called.
func sameJSON(a, b reflect.Value) bool {
	first, errA := json.Marshal(addressable(a).Addr().Interface())
	second, errB := json.Marshal(addressable(b).Addr().Interface())
	return errA == nil && errB == nil && bytes.Equal(first, second)
}

// isWrittenAsEmbedded reports whether the JSON of v is just that of a member that it
// embeds. Reflection does not show whose a method is.
func isWrittenAsEmbedded(v reflect.Value) bool {
	if v.Kind() != reflect.Struct {
		return false
	}
	for field, member := range v.Fields() {
		if field.Anonymous && member.CanInterface() && sameJSON(v, member) {
			return true
		}
		if field.Anonymous && !member.CanInterface() && writes(field.Type) {
			return true
		}
	}
	return false
}

func (c *comparison) members(sent, back reflect.Value) error {
	for field, member := range sent.Fields() {
		switch {
		case isVisible(field):
			if err := c.values(member, back.Field(field.Index[0])); err != nil {
				return named(err, "the field %s of %s", field.Name, sent.Type())
			}
		case !isSkipped(field) && !member.IsZero() && !traitsOf(sent.Type()).writes:
			return cannotRestore(fmt.Sprintf("the unexported field %s of %s", field.Name, sent.Type()))
		}
	}
	return nil
}

func (c *comparison) items(sent, back reflect.Value) error {
	if sent.Len() != back.Len() {
		return errDiffers
	}
	for i := range sent.Len() {
		if err := c.values(sent.Index(i), back.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) entries(sent, back reflect.Value) error {
	backKeys := make(map[any]reflect.Value, back.Len())
	for key := range back.Seq() {
		backKeys[keyName(key)] = key
	}
	if sent.Len() != len(backKeys) {
		return errDiffers
	}
	for key, value := range sent.Seq2() {
		backKey, ok := backKeys[keyName(key)]
		if !ok {
			return errDiffers
		}
		var entry comparison
		newKey, newValue := addressable(backKey), addressable(back.MapIndex(backKey))
		if err := entry.values(key, newKey); err != nil {
			return err
		}
		if err := entry.values(value, newValue); err != nil {
			return err
		}
		if entry.respelled {
			back.SetMapIndex(backKey, reflect.Value{})
			back.SetMapIndex(newKey, newValue)
			c.respelled = true
		}
	}
	// Two keys may have become one in their new spelling.
	return differsUnless(sent.Len() == back.Len())
}

// keyName is the same for a map's key and for what comes back, which == does not say of a time.
func keyName(key reflect.Value) any {
	if writer, ok := reflect.TypeAssert[encoding.TextMarshaler](key); ok && key.Kind() != reflect.String {
		text, _ := writer.MarshalText() // encoding has succeeded
		return string(text)
	}
	return key.Interface()
}

// dynamic compares interfaces. What an empty one holds comes back as one of JSON's own
// types, so it counts as equal if it could be had again from that.
func (c *comparison) dynamic(sent, back reflect.Value) error {
	if sent.IsNil() || sent.NumMethod() > 0 {
		return differsUnless(sent.IsNil() && back.IsNil())
	}
	held := sent.Elem()
	if !back.IsNil() && back.Elem().Type() == held.Type() {
		copied := addressable(back.Elem())
		err := c.values(held, copied)
		back.Set(copied)
		return err
	}
	if large, ok := held.Interface().(float64); ok && !back.IsNil() {
		// Written out in full, it has been taken for a large integer.
		c.respell(back, reflect.ValueOf(json.Number(strconv.FormatFloat(large, 'e', -1, 64))))
		return nil
	}
	encoded, err := json.Marshal(held.Interface())
	if err != nil || back.IsNil() && !IsNull(encoded) {
		return errDiffers
	}
	if roundsANumber(encoded) {
		return errors.New("an interface holds a fraction with more digits than a float64 keeps; hold it as a string")
	}
	respelled, err := tryLoading(held, encoded)
	if respelled.IsValid() {
		c.respell(back, respelled)
	}
	return err
}

// addressable returns a shallow copy of v that can be changed.
func addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}
