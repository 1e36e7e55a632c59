// Package codec converts between generated structs and JSON objects. Unlike
// encoding/json on its own, it takes any text as a name, knows former names,
// matches names exactly, and never drops anything silently. It imports only
// the standard library.
package codec

import "slices"

// A Field describes a member of a struct.
type Field struct {
	Name string
	Was  []string
	// An Optional field may be missing or null where others may not.
	Optional bool
	// A Transient field is never written.
	Transient bool
}

// An Object maps members of a struct to the keys of a JSON object.
type Object struct {
	members []member
	// noun is what errors call a member.
	noun string
	// complete is whether decoding requires the fields that are not optional.
	complete bool
}

type member struct {
	*Field
	index int
}

// Struct returns the Object for stored data whose members are fields, in
// order. Any may be missing, so that a spec can gain a field.
func Struct(fields []Field) Object { return newObject(fields, "field", false) }

// Arguments returns the Object for an event whose members are fields.
func Arguments(fields []Field) Object { return newObject(fields, "argument", true) }

// Keys returns the Object for a fixed format whose members are fields.
func Keys(fields []Field) Object { return newObject(fields, "key", true) }

func newObject(fields []Field, noun string, complete bool) Object {
	members := make([]member, len(fields))
	for i := range fields {
		members[i] = member{&fields[i], i}
	}
	return Object{members: members, noun: noun, complete: complete}
}

// With returns o with one more field, held by the struct member at index.
func (o Object) With(index int, field Field) Object {
	o.members = append(slices.Clip(o.members), member{&field, index})
	return o
}
