// Package codec converts between generated structs and JSON objects. Unlike
// encoding/json on its own, it takes any text as a name, knows former names,
// and matches names exactly. What it writes comes back equal on every host, or
// it refuses to write it. It imports only the standard library and sentinel.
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
	// An OmitZero field is not written while it is zero.
	OmitZero bool
	// Now marks a time.Time argument that an instance or a store fills in if it
	// is zero. It may be missing from JSON, like an optional one.
	Now bool
}

// isRequired reports whether f needs a value where its object must be complete.
func (f *Field) isRequired() bool { return !f.Optional && !f.Transient && !f.Now }

// An Object maps members of a struct to the keys of a JSON object.
type Object struct {
	members []member
	// noun is what errors call a member.
	noun string
	// complete is whether decoding requires the fields that are not optional.
	complete bool
	// holdsData is whether the members are a spec's, which may be unset.
	holdsData bool
}

type member struct {
	*Field
	index int
}

// Struct returns the Object for stored data whose members are fields, in
// order. Any may be missing, so that a spec can gain a field.
func Struct(fields []Field) Object {
	return Object{members: membersOf(fields), noun: "field", holdsData: true}
}

// Arguments returns the Object for an event whose members are fields.
func Arguments(fields []Field) Object {
	return Object{members: membersOf(fields), noun: "argument", complete: true, holdsData: true}
}

// Keys returns the Object for a fixed format whose members are fields.
func Keys(fields []Field) Object {
	return Object{members: membersOf(fields), noun: "key", complete: true}
}

func membersOf(fields []Field) []member {
	members := make([]member, len(fields))
	for i := range fields {
		members[i] = member{&fields[i], i}
	}
	return members
}

// With returns o with one more field, held by the struct member at index.
func (o Object) With(index int, field Field) Object {
	o.members = append(slices.Clip(o.members), member{&field, index})
	return o
}

// Only returns o with just the fields whose struct members are marked.
func (o Object) Only(marked []bool) Object {
	o.members = slices.DeleteFunc(slices.Clone(o.members), func(m member) bool { return !marked[m.index] })
	return o
}
