package spec

import (
	"errors"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/spec/internal/diff"
)

// A Change is one difference between two versions of a spec. Its fields are
// File, Line, Column (both from 1), Breaking, Rule and Message, and its String
// method adds the source line and a caret.
//
// A change is Breaking if a value stored under the older spec may no longer
// load or carry on, or a history may no longer replay to the same value. The
// Message then ends with the mend.
type Change = diff.Change

// Diff lists the changes from one spec to another: the harmless ones and then
// those that break, each in the order of their places. It needs no Go module,
// and does not see into Go types and functions that are declared elsewhere.
//
// It fails on a spec in which [Parse] found an error.
func Diff(before, after *Machine) ([]Change, error) {
	older, newer := (*model.Handle)(before).Machine(), (*model.Handle)(after).Machine()
	if older.Broken || newer.Broken {
		return nil, errors.New("a spec with errors cannot be compared")
	}
	return diff.Compare(older, newer), nil
}
