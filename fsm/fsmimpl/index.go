package fsmimpl

import (
	"encoding"
	"reflect"
	"slices"
	"strconv"
	"time"
)

// An Index describes a field that stores can find machines by.
type Index struct {
	Name string
	Was  []string
	// Former maps the former names of an enum's values to today's.
	Former map[string]string
}

// A Match is the condition that an indexed field has one value.
type Match struct{ machine, field, value string }

// NewMatch returns the match for a field of the named machine. Its value is a
// string, an integer, a bool or a time.Time.
func NewMatch[T comparable](machine, field string, value T) Match {
	return Match{machine, field, matchText(reflect.ValueOf(value))}
}

// matchText gives equal values the same text, also after a type has been widened.
func matchText(v reflect.Value) string {
	if instant, ok := reflect.TypeAssert[time.Time](v); ok {
		return instant.UTC().Format(time.RFC3339Nano)
	}
	if v.Kind() == reflect.String {
		return v.String()
	}
	// A number that is saved by name may be another in the next build.
	if named, ok := reflect.TypeAssert[encoding.TextMarshaler](v); ok {
		if text, err := named.MarshalText(); err == nil {
			return string(text)
		}
	}
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	default:
		return strconv.FormatBool(v.Bool())
	}
}

// MatchParts returns the names of m's machine and field, and the text of its value.
func MatchParts(m Match) (machine, field, value string) { return m.machine, m.field, m.value }

// Index returns the index on the field of that name, or nil.
func (t *Table) Index(field string) *Index {
	if i := slices.IndexFunc(t.Indexes, func(index Index) bool { return index.Name == field }); i >= 0 {
		return &t.Indexes[i]
	}
	return nil
}
