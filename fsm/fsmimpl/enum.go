package fsmimpl

import (
	"database/sql"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// An Enum lists the values of a generated string enum. The empty string, which
// is what a field holds until it is set, is a value of every enum.
type Enum[T ~string] struct {
	Values []T
	// Was maps former names to values.
	Was map[string]T
}

// Marshal returns the text of v. It refuses what Unmarshal would refuse, so
// that nothing is stored that cannot be loaded.
func (e Enum[T]) Marshal(v T) ([]byte, error) {
	if v != "" && !slices.Contains(e.Values, v) {
		return nil, e.unknown(v)
	}
	return []byte(v), nil
}

// Unmarshal sets v to the value that text names, or leaves it alone.
func (e Enum[T]) Unmarshal(v *T, text []byte) error {
	value, renamed := e.Was[string(text)]
	if !renamed {
		value = T(text)
	}
	if _, err := e.Marshal(value); err != nil {
		return err
	}
	*v = value
	return nil
}

// Scan sets v to the value that a database column names. NULL is empty.
func (e Enum[T]) Scan(v *T, src any) error {
	var column sql.NullString
	if err := column.Scan(src); err != nil {
		return fmt.Errorf("reading a %s: %w", reflect.TypeFor[T]().Name(), err)
	}
	return e.Unmarshal(v, []byte(column.String))
}

func (e Enum[T]) unknown(v T) error {
	names := make([]string, len(e.Values))
	for i, value := range e.Values {
		names[i] = string(value)
	}
	return &unknownValueError{reflect.TypeFor[T](), string(v), names}
}

type unknownValueError struct {
	enum  reflect.Type
	value string
	known []string
}

func (e *unknownValueError) Error() string {
	return fmt.Sprintf("unknown %s %q (known: %s)", e.enum.Name(), sentinel.Shorten(e.value), strings.Join(e.known, ", "))
}

// EnumValues returns the values of t if it is a generated enum, and else nil. No file
// lists its enums, so it reads them from the error for a value that none can have.
func EnumValues(t reflect.Type) []string {
	if enum, ok := reflect.TypeAssert[encoding.TextUnmarshaler](reflect.New(t)); ok && t.Kind() == reflect.String {
		if unknown, ok := errors.AsType[*unknownValueError](enum.UnmarshalText([]byte{0})); ok {
			return unknown.known
		}
	}
	return nil
}
