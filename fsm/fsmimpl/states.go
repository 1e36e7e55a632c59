package fsmimpl

import (
	"database/sql"
	"fmt"
	"unsafe"

	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

func (t *Table) has(s uint16) bool { return s != 0 && int(s) < len(t.States) }

// StateName returns the name of s, or its type and number if it has none.
func (t *Table) StateName(s uint16) string {
	if !t.has(s) {
		return fmt.Sprintf("%s(%d)", t.StateType, s)
	}
	return t.States[s].Name
}

// Names returns each state's name.
func (t *Table) Names(states []uint16) []string {
	if len(states) == 0 {
		return nil
	}
	names := make([]string, len(states))
	for i, s := range states {
		names[i] = t.States[s].Name
	}
	return names
}

// AllStates returns a new slice of every state.
func (t *Table) AllStates() []uint16 {
	states := make([]uint16, len(t.States)-1)
	for i := range states {
		states[i] = uint16(i + 1)
	}
	return states
}

// CastStates returns the same array as a slice of another type of state.
func CastStates[To, From ~uint16](states []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(states))), len(states))
}

// In reports whether s is leaf or one of its ancestors.
func (t *Table) In(leaf, s uint16) bool {
	for ; leaf != 0; leaf = t.States[leaf].Parent {
		if leaf == s {
			return true
		}
	}
	return false
}

// ParseState returns the state with that name or former name.
func (t *Table) ParseState(name string) (uint16, error) {
	t.once.Do(t.index)
	s, ok := t.states[name]
	if !ok {
		return 0, sentinel.Explain(sentinel.ErrInvalid, fmt.Sprintf("%s: unknown state %q", t.Name, sentinel.Shorten(name)))
	}
	return s, nil
}

// MarshalState returns the name of s, which must be a state of the machine.
func (t *Table) MarshalState(s uint16) ([]byte, error) {
	if !t.has(s) {
		return nil, t.BadState(s)
	}
	return []byte(t.States[s].Name), nil
}

// UnmarshalState sets s to the state that text names, or leaves it alone.
func (t *Table) UnmarshalState(s *uint16, text []byte) error {
	parsed, err := t.ParseState(string(text))
	if err != nil {
		return err
	}
	*s = parsed
	return nil
}

// ScanState sets s to the state that a database column names. For a machine with
// regions NULL is zero, which is what the field of an inactive region has.
func (t *Table) ScanState(s *uint16, src any) error {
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
func (t *Table) BadState(s uint16) error {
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
func (t *Table) Broken(invariant string) error {
	return &sentinel.BrokenInvariantError{Machine: t.Name, Invariant: invariant}
}

// Describe returns a machine's String.
func (t *Table) Describe(s uint16, version uint64) string {
	return fmt.Sprintf("%s in state %s at version %d", t.Name, t.StateName(s), version)
}
