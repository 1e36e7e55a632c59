// Package diff compares two versions of a machine, and says which changes break
// what was stored under the older one. It imports only internal packages and
// the standard library.
//
// It first matches each thing of the old spec with one of the new as the decoder
// would, by name and former name, and then compares their resolved tables. Where
// it cannot tell whether two expressions agree, it takes them to differ.
//
// Throughout, a is of the old spec and b of the new. For a rolling deploy, the first
// part runs again with the two swapped; see rolling.go.
package diff

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A comparison asks whether one spec loads and replays what another has stored.
type comparison struct {
	before, after *model.Machine
	*ledger
	// written is set only if the specs are swapped.
	written *written

	// states and events lead from a thing of the old spec to its matches in the
	// new, and Renames do that for what expressions name. Only a state that is
	// split has several.
	states map[*model.State][]*model.State
	events map[*model.Event]*model.Event
	condition.Renames
	placements
	// oldNames leads back from a data field to its names in the old spec.
	oldNames map[*model.Field][]string
	// addedStates are those of the new spec that match no old one.
	addedStates map[*model.State]bool
	typePairs   map[[2]*model.Type]bool
	// held has the old events that a machine may hold.
	held map[*model.Event]bool
	// declarers has the old states that declare a field, by its name.
	declarers map[string][]*model.State
	// backfills has the code of the new spec's, by the declaration that has it.
	backfills map[*model.Field]condition.Code
	// backfilled has the declarations of data fields among those, in file order.
	backfilled []*model.Field

	// These remember what sameStateCondition and sameResume have found.
	sameStates  map[[2]condition.Token]bool
	sameResumes map[*model.State]bool

	rowCode    map[rowOnEvent]*rowCode
	standings  map[*model.Route]standing
	rowChanges []*rowChange
	rowIndex   map[rowChangeKey]*rowChange
}

func newComparison(before, after *model.Machine, l *ledger) *comparison {
	c := &comparison{
		before: before, after: after, ledger: l,
		states: map[*model.State][]*model.State{before.Root: {after.Root}},
		Renames: condition.Renames{
			Fields: map[*model.Field]*model.Field{}, GoNames: map[[2]string]bool{}, Merged: map[string]bool{},
		},
		oldNames:    map[*model.Field][]string{},
		addedStates: map[*model.State]bool{},
		typePairs:   map[[2]*model.Type]bool{},
		held:        map[*model.Event]bool{},
		declarers:   map[string][]*model.State{},
		backfills:   map[*model.Field]condition.Code{},
		sameStates:  map[[2]condition.Token]bool{},
		sameResumes: map[*model.State]bool{},
		rowCode:     map[rowOnEvent]*rowCode{},
		standings:   map[*model.Route]standing{},
		rowIndex:    map[rowChangeKey]*rowChange{},
	}
	c.SameState = c.sameStateCondition
	for _, x := range after.LoadExprs() {
		if x.Target != nil {
			c.backfills[x.Target] = condition.LoadCodeOf(after, x)
		}
		if x.Target != nil && x.State != nil && !x.Target.Retired {
			c.backfilled = append(c.backfilled, x.Target)
		}
	}
	return c
}

// Compare returns the changes, or an error if options name an unknown rule.
func Compare(before, after *model.Machine, options Options) ([]Change, error) {
	for _, name := range options.Allow {
		if _, known := Rules[source.Rule(name)]; !known {
			var names []string
			for _, rule := range slices.Sorted(maps.Keys(Rules)) {
				names = append(names, string(rule))
			}
			return nil, fmt.Errorf("there is no rule %q to allow%s", name, source.DidYouMean(name, names))
		}
	}
	c := newComparison(before, after, &ledger{options, map[verdict]*source.Report{}})
	c.compareMachine()
	c.compareStored()
	c.compareBackfills()
	c.compareIndexes()
	c.compareTimeouts()
	c.compareInitial()
	c.compareFirstStarts()
	c.compareTables()
	if options.Rolling {
		c.compareSideBySide()
	}
	return c.changes(), nil
}

// compareStored matches all the names, and asks whether stored values load.
func (c *comparison) compareStored() {
	c.compareStates()
	c.comparePlaces()
	c.compareEvents()
	c.compareData()
	c.compareRecords()
	c.compareTypes()
	// Expressions can be compared only once every name has its match.
	c.compareInvariants()
}

func (c *comparison) compareMachine() {
	if a, b := c.before, c.after; a.Text != b.Text {
		c.reportf(b.Pos, machineRenamed, "machine %q is now %q, so a SQL store no longer finds its tables; keep the name, and set go: %s to rename only the Go type", a.Text, b.Text, b.Go)
	} else if a.Go != b.Go {
		c.reportf(b.Pos, goNameChanged, "the Go name of machine %q changes from %s to %s", b.Text, a.Go, b.Go)
	}
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
