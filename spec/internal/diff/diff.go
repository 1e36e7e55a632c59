// Package diff compares two versions of a machine, and says which changes break
// what was stored under the older one. It imports only internal packages and
// the standard library.
//
// It first matches each thing of the old spec with one of the new as the decoder
// would, by name and former name, and then compares their resolved tables. Where
// it cannot tell whether two expressions agree, it takes them to differ.
//
// Throughout, a is of the old spec and b of the new.
package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A Change is one difference, at a place in the new spec or, for what is gone,
// in the old.
type Change struct {
	File         string
	Line, Column int
	Breaking     bool
	Rule         string
	Message      string

	// finding has the source line.
	finding source.Finding
}

// String returns "file:line:col: breaking: message [rule]", or the same with
// "harmless", and then the source line and a caret.
func (c Change) String() string {
	f, verdict := c.finding, "harmless: "
	if c.Breaking {
		verdict = "breaking: "
	}
	f.File, f.Line, f.Column, f.Rule, f.Message = c.File, c.Line, c.Column, c.Rule, verdict+c.Message
	return f.String()
}

// A comparison is one run of Compare.
type comparison struct {
	before, after      *model.Machine
	breaking, harmless source.Report

	// states and events lead from a thing of the old spec to its match in the
	// new, and Renames do that for what expressions name.
	states map[*model.State]*model.State
	events map[*model.Event]*model.Event
	condition.Renames
	// oldNames leads back from a data field to its names in the old spec.
	oldNames map[*model.Field][]string
	// addedStates are those of the new spec that match no old one.
	addedStates map[*model.State]bool
	typePairs   map[[2]*model.Type]bool

	rowCode    map[rowOnEvent]*rowCode
	standings  map[*model.Route]standing
	rowChanges []*rowChange
	rowIndex   map[rowChangeKey]*rowChange
}

// Compare returns the harmless changes and then the breaking ones, so that
// those end up nearest the prompt.
func Compare(before, after *model.Machine) []Change {
	c := &comparison{
		before: before, after: after,
		states: map[*model.State]*model.State{before.Root: after.Root},
		events: map[*model.Event]*model.Event{},
		Renames: condition.Renames{
			Fields: map[*model.Field]*model.Field{}, GoNames: map[[2]string]bool{}, Merged: map[string]bool{},
		},
		oldNames:    map[*model.Field][]string{},
		addedStates: map[*model.State]bool{},
		typePairs:   map[[2]*model.Type]bool{},
		rowCode:     map[rowOnEvent]*rowCode{},
		standings:   map[*model.Route]standing{},
		rowIndex:    map[rowChangeKey]*rowChange{},
	}
	c.compareMachine()
	c.compareStates()
	c.compareEvents()
	c.compareData()
	c.compareTypes()
	// Expressions can be compared only once every name has its match.
	c.compareInvariants()
	c.compareTimeouts()
	c.compareTables()
	return slices.Concat(changes(&c.harmless, false), changes(&c.breaking, true))
}

func changes(report *source.Report, breaking bool) []Change {
	var all []Change
	for _, f := range report.Findings() {
		all = append(all, Change{f.File, f.Line, f.Column, breaking, f.Rule, f.Message, f})
	}
	return all
}

// reportf records a change. Its rule decides whether it breaks.
func (c *comparison) reportf(at source.Pos, rule source.Rule, format string, args ...any) {
	report := &c.harmless
	if slices.Contains(BreakingRules, rule) {
		report = &c.breaking
	}
	report.Errorf(at, rule, format, args...)
}

func (c *comparison) compareMachine() {
	if a, b := c.before, c.after; a.Text != b.Text {
		c.reportf(b.Pos, machineRenamed, "machine %q is now %q, so a SQL store no longer finds its tables; keep the name, and set go: %s to rename only the Go type", a.Text, b.Text, b.Go)
	} else if a.Go != b.Go {
		c.reportf(b.Pos, goNameChanged, "the Go name of machine %q changes from %s to %s", b.Text, a.Go, b.Go)
	}
}
