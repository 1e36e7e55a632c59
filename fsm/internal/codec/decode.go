package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

var null = []byte("null")

// IsNull reports whether src is JSON's null.
func IsNull(src []byte) bool { return bytes.Equal(bytes.TrimSpace(src), null) }

// Decode reads the JSON object in src into v, an addressable zero struct.
// After an error v is partly filled.
func (o Object) Decode(src []byte, v reflect.Value) error {
	if !json.Valid(src) {
		return fmt.Errorf("malformed JSON: %w", json.Unmarshal(src, new(struct{})))
	}
	return o.DecodeValid(src, v)
}

// DecodeValid is Decode for a part of what Decode has read, which is known to be JSON.
func (o Object) DecodeValid(src []byte, v reflect.Value) error {
	src = bytes.TrimSpace(src)
	if src[0] != '{' {
		return errors.New("want a JSON object")
	}
	seen := make([]bool, len(o.members))
	i := -1
	for key, value := range pairs(src) {
		// The keys mostly come in the order that they were written in.
		i++
		if i == len(o.members) || o.members[i].Name != string(key) {
			i = o.find(key)
		}
		if i < 0 {
			return o.unknown(key)
		}
		if seen[i] {
			return fmt.Errorf("%s %q is given twice", o.noun, o.members[i].Name)
		}
		seen[i] = true
		target := v.Field(o.members[i].index)
		if decodePlain(value, target) || o.holdsData && IsNull(value) && IsUnset(target) {
			continue
		}
		if err := o.members[i].decode(value, target); err != nil {
			return fmt.Errorf("%s %q: %w", o.noun, key, sentinel.ShortenError(err))
		}
	}
	for i, m := range o.members {
		if o.complete && !seen[i] && m.isRequired() {
			return fmt.Errorf("missing %s %q", o.noun, m.Name)
		}
	}
	return nil
}

// CheckKeys refuses a key that o lacks, in an object that has been decoded already.
func (o Object) CheckKeys(src []byte) error {
	for key := range pairs(bytes.TrimSpace(src)) {
		if o.find(key) < 0 {
			return o.unknown(key)
		}
	}
	return nil
}

func (o Object) find(key []byte) int {
	return slices.IndexFunc(o.members, func(m member) bool { return m.isNamed(key) })
}

func (o Object) unknown(key []byte) error {
	return fmt.Errorf("unknown %s %q", o.noun, sentinel.Shorten(string(key)))
}

func (m member) decode(src []byte, v reflect.Value) error {
	target := v.Addr().Interface()
	// Left to encoding/json, null would pass for any number or string, and a
	// nil json.RawMessage would come back as four bytes.
	if IsNull(src) {
		if zero, _ := json.Marshal(target); !IsNull(zero) && m.isRequired() {
			return fmt.Errorf("null is not a value of type %s", v.Type())
		}
		return nil
	}
	if err := unmarshal(src, v); err != nil {
		return err
	}
	if !utf8.Valid(src) {
		// Raw JSON keeps such bytes, and anything else has replaced them.
		if kept, _ := json.Marshal(target); utf8.Valid(kept) {
			return errNotUTF8
		}
	}
	new(settler).settle(v, false)
	return nil
}

func unmarshal(src []byte, v reflect.Value) error {
	target := v.Addr().Interface()
	if custom, ok := target.(json.Unmarshaler); ok {
		return custom.UnmarshalJSON(src)
	}
	if src[0] != '{' && src[0] != '[' && !traitsOf(v.Type()).needsSettling {
		return json.Unmarshal(src, target)
	}
	var items []json.RawMessage
	if v.Kind() == reflect.Array && json.Unmarshal(src, &items) == nil && len(items) > v.Len() {
		return fmt.Errorf("%d values do not fit in %s", len(items), v.Type())
	}
	decoder := json.NewDecoder(bytes.NewReader(src))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	return decoder.Decode(target)
}
