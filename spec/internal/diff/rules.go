package diff

import "github.com/fsmkit/fsmkit/internal/compiler/source"

// Scripts depend on these names, and docs/changing-a-spec.md explains each one.
const (
	// Changes that break stored values.
	machineRenamed   source.Rule = "machine-renamed"
	stateRemoved     source.Rule = "state-removed"
	stateSplit       source.Rule = "state-split"
	finalChanged     source.Rule = "final-changed"
	fieldRemoved     source.Rule = "field-removed"
	fieldMoved       source.Rule = "field-moved"
	fieldRetyped     source.Rule = "field-retyped"
	fieldUnsaved     source.Rule = "field-unsaved"
	fieldsMerged     source.Rule = "fields-merged"
	enumValueRemoved source.Rule = "enum-value-removed"
	wasDropped       source.Rule = "was-dropped"
	invariantAdded   source.Rule = "invariant-added"
	invariantChanged source.Rule = "invariant-changed"
	timeoutMoved     source.Rule = "timeout-moved"

	// Changes that break histories.
	initialChanged   source.Rule = "initial-changed"
	eventRemoved     source.Rule = "event-removed"
	argumentRemoved  source.Rule = "argument-removed"
	argumentRetyped  source.Rule = "argument-retyped"
	argumentRequired source.Rule = "argument-required"
	rowRemoved       source.Rule = "row-removed"
	rowShadowed      source.Rule = "row-shadowed"
	targetChanged    source.Rule = "target-changed"
	guardChanged     source.Rule = "guard-changed"
	setChanged       source.Rule = "set-changed"

	// Harmless changes.
	added            source.Rule = "added"
	removed          source.Rule = "removed"
	renamed          source.Rule = "renamed"
	goNameChanged    source.Rule = "go-name-changed"
	stateMoved       source.Rule = "state-moved"
	fieldChanged     source.Rule = "field-changed"
	typeWidened      source.Rule = "type-widened"
	invariantRelaxed source.Rule = "invariant-relaxed"
	timeoutChanged   source.Rule = "timeout-changed"
	rowChanged       source.Rule = "row-changed"
)

// Every rule, by its verdict.
var (
	BreakingRules = []source.Rule{
		machineRenamed, stateRemoved, stateSplit, finalChanged, fieldRemoved, fieldMoved, fieldRetyped, fieldUnsaved,
		fieldsMerged, enumValueRemoved, wasDropped, invariantAdded, invariantChanged, timeoutMoved,
		initialChanged, eventRemoved, argumentRemoved, argumentRetyped, argumentRequired,
		rowRemoved, rowShadowed, targetChanged, guardChanged, setChanged,
	}
	HarmlessRules = []source.Rule{
		added, removed, renamed, goNameChanged, stateMoved, fieldChanged, typeWidened,
		invariantRelaxed, timeoutChanged, rowChanged,
	}
)
