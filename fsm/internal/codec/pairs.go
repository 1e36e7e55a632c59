package codec

import (
	"bytes"
	"reflect"
	"slices"
)

// A Pair is a key of a JSON object, and the JSON of its value.
type Pair struct{ Key, Value []byte }

// Pairs is an object taken apart, to be changed before it is decoded.
type Pairs []Pair

// Split takes valid JSON apart. ok is false if it is not an object.
func Split(src []byte) (all Pairs, ok bool) {
	src = bytes.TrimSpace(src)
	if src[0] != '{' {
		return nil, false
	}
	all = make(Pairs, 0, 16)
	for key, value := range pairs(src) {
		all = append(all, Pair{key, value})
	}
	return all, true
}

// Join is the reverse of Split.
func (all Pairs) Join() []byte {
	out := []byte{'{'}
	for i, pair := range all {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(AppendString(out, string(pair.Key)), ':'), pair.Value...)
	}
	return append(out, '}')
}

// Index returns the place of a field, under its name or a former one, or -1.
func (all Pairs) Index(field *Field) int {
	return slices.IndexFunc(all, func(pair Pair) bool { return field.isNamed(pair.Key) })
}

// isNamed reports whether key is the name of f, or a former one.
func (f *Field) isNamed(key []byte) bool {
	return f.Name == string(key) || slices.Contains(f.Was, string(key))
}

// DecodeValue reads the valid JSON of one field into v, an addressable zero value. Null leaves it zero.
func DecodeValue(src []byte, v reflect.Value) error {
	if decodePlain(src, v) {
		return nil
	}
	return member{Field: &Field{Optional: true}}.decode(src, v)
}

// EncodeValue returns the JSON that a field with the value v is saved as.
func EncodeValue(v reflect.Value) ([]byte, error) {
	return appendValue(nil, addressable(v))
}
