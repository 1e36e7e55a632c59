package fsmtest

import (
	"math/big"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/claims"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
)

// Facts is for generated code, which uses it to pass on what only the compiler
// knows of a spec. Fields are named as for [Field].
type Facts struct {
	// Given lists the data fields that a caller chooses for a new machine, as
	// opposed to those that moves build up from zero.
	Given []string
	// Nil lists the fields that expressions compare with nil.
	Nil []string
	// Invariants has their names, in the order that they are checked.
	Invariants []string
	// DeadEnds names the states in which a machine may be stuck.
	DeadEnds []string
	// ReadsHeld means that an expression reads the held events.
	ReadsHeld bool
	// Claims has those with with_data.
	Claims []Claim
	// Groups has the fields that expressions compute with.
	Groups []Group
	// Enums has the values of enum types, by package name and type name.
	Enums map[string][]string
}

// A Claim is for generated code.
type Claim = claims.Claim

// A Group is for generated code. It has fields that appear together in conditions
// and assignments, and the constants that appear with them.
type Group struct {
	Fields []string
	// Numbers are decimal text, since no one type holds every constant.
	Numbers []string
	Strings []string
}

func (f Facts) hints() map[string]values.Hint {
	hints := map[string]values.Hint{}
	for _, group := range f.Groups {
		hint := values.Hint{Read: true, Strings: group.Strings}
		for _, text := range group.Numbers {
			if number, ok := new(big.Rat).SetString(text); ok {
				hint.Numbers = append(hint.Numbers, number)
			}
		}
		for _, field := range group.Fields {
			hints[field] = hint
		}
	}
	for _, field := range f.Nil {
		hints[field] = hints[field].Merge(values.Hint{Nil: true})
	}
	return hints
}
