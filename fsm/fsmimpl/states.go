package fsmimpl

import (
	"database/sql"
	"fmt"
	"reflect"

	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

func (t *Table[S, E]) has(s S) bool { return s != 0 && int(s) < len(t.States) }

// StateName returns the name of s, or its type and number if it has none.
func (t *Table[S, E]) StateName(s S) string {
	if !t.has(s) {
		return fmt.Sprintf("%s(%d)", reflect.TypeFor[S]().Name(), uint16(s))
	}
	return t.States[s].Name
}

// AllStates returns a new slice of every state.
func (t *Table[S, E]) AllStates() []S {
	states := make([]S, len(t.States)-1)
	for i := range states {
		states[i] = S(i + 1)
	}
	return states
}

// In reports whether s is leaf or one of its ancestors.
func (t *Table[S, E]) In(leaf, s S) bool {
	for ; leaf != 0; leaf = t.States[leaf].Parent {
		if leaf == s {
			return true
		}
	}
	return false
}

// ParseState returns the state with that name or former name.
func (t *Table[S, E]) ParseState(name string) (S, error) {
	t.once.Do(t.index)
	s, ok := t.states[name]
	if !ok {
		return 0, sentinel.Explain(sentinel.ErrInvalid, fmt.Sprintf("%s: unknown state %q", t.Name, sentinel.Shorten(name)))
	}
	return s, nil
}

// MarshalState returns the name of s, which must be a state of the machine.
func (t *Table[S, E]) MarshalState(s S) ([]byte, error) {
	if !t.has(s) {
		return nil, t.BadState(s)
	}
	return []byte(t.States[s].Name), nil
}

// UnmarshalState sets s to the state that text names, or leaves it alone.
func (t *Table[S, E]) UnmarshalState(s *S, text []byte) error {
	parsed, err := t.ParseState(string(text))
	if err != nil {
		return err
	}
	*s = parsed
	return nil
}

// ScanState sets s to the state that a database column names. For a machine with
// regions NULL is zero, which is what the field of an inactive region has.
func (t *Table[S, E]) ScanState(s *S, src any) error {
	var column sql.NullString
	if err := column.Scan(src); err != nil {
		return fmt.Errorf("%s: reading a state: %w", t.Name, err)
	}
	if !column.Valid && t.HasRegions() {
		*s = 0
		return nil
	}
	if !column.Valid {
		return sentinel.Explain(sentinel.ErrInvalid, t.Name+": the state is NULL")
	}
	return t.UnmarshalState(s, []byte(column.String))
}

// BadState returns the error for a value that no machine can rest in.
func (t *Table[S, E]) BadState(s S) error {
	kind, why := sentinel.ErrInvalid, " is not one of its states"
	switch {
	case s == 0:
		kind = sentinel.ErrUnset
	case t.has(s) && t.Outermost(s) != s:
		why = " is inside a parallel state, so the machine's state is " + t.StateName(t.Outermost(s)) + " and its data has the regions"
	case t.has(s):
		why = " is a parent state, and a machine is always in one of the states inside it"
	}
	return sentinel.Explain(kind, t.Name+": "+t.StateName(s)+why)
}

// Broken returns the error for data that breaks the named invariant.
func (t *Table[S, E]) Broken(invariant string) error {
	return &sentinel.BrokenInvariantError{Machine: t.Name, Invariant: invariant}
}

// Describe returns a machine's String.
func (t *Table[S, E]) Describe(s S, version uint64) string {
	return fmt.Sprintf("%s in state %s at version %d", t.Name, t.StateName(s), version)
}
