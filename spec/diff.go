package spec

import (
	"errors"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/spec/internal/diff"
)

// A Change is one difference between two versions of a spec. Its fields are
// File, Line, Column (both from 1), Breaking, Rule, Message, Breaks and Upgrade,
// and its String method adds the source line and a caret.
//
// Breaks is "values" if a value stored under the older spec may no longer load
// whole or carry on, "histories" if a history may no longer replay to the same
// value, and "rolling" if the two specs cannot share their values. The Message
// then ends with the mend, and the change is Breaking unless [DiffOptions]
// accept it. Upgrade means that a SQL store needs its Upgrade method called.
type Change = diff.Change

// DiffOptions configures [DiffWith]. The zero value is valid.
type DiffOptions struct {
	// Values accepts the changes that break only histories.
	Values bool
	// Rolling also judges processes on the two specs that share their values.
	Rolling bool
	// Allow lists the rules whose changes are accepted.
	Allow []string
}

// Diff lists the changes from one spec to another: the harmless ones and then
// those that break, each in the order of their places. It needs no Go module,
// and does not see into Go types and functions that are declared elsewhere.
//
// It fails on a spec in which [Parse] found an error.
func Diff(before, after *Machine) ([]Change, error) { return DiffWith(before, after, DiffOptions{}) }

// DiffWith is [Diff] with options. The changes that they accept come between the
// harmless and the breaking ones. It also fails if they name an unknown rule.
func DiffWith(before, after *Machine, options DiffOptions) ([]Change, error) {
	older, newer := (*model.Handle)(before).Machine(), (*model.Handle)(after).Machine()
	if older.Broken || newer.Broken {
		return nil, errors.New("a spec with errors cannot be compared")
	}
	return diff.Compare(older, newer, diff.Options(options))
}
