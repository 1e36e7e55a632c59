package fsmimpl

import (
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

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
	goType, names := e.describe()
	return fmt.Errorf("unknown %s %q (known: %s)", goType.Name(), sentinel.Shorten(string(v)), strings.Join(names, ", "))
}

func (e Enum[T]) describe() (goType reflect.Type, names []string) {
	for _, value := range e.Values {
		names = append(names, string(value))
	}
	return reflect.TypeFor[T](), names
}

// AnyEnum is an [Enum] of any type.
type AnyEnum interface {
	describe() (goType reflect.Type, names []string)
}

// enums has those of every table by their Go types, since one spec may use another's.
var enums sync.Map

// EnumValues returns the values of t if it is a generated enum, and else nil.
func EnumValues(t reflect.Type) []string {
	known, _ := enums.Load(t)
	values, _ := known.([]string)
	return values
}
