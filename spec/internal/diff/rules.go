package diff

import "github.com/fsmkit/fsmkit/internal/compiler/source"

// What a change can break.
const (
	Values    = "values"
	Histories = "histories"
	Rolling   = "rolling"
)

// Rules says what the changes of each rule break, which for a harmless one is nothing.
var Rules = map[source.Rule]string{}

func newRule(name source.Rule, breaks string) source.Rule {
	Rules[name] = breaks
	return name
}

// Scripts depend on these names, and docs/diff.md explains each one.
var (
	machineRenamed   = newRule("machine-renamed", Values)
	stateRemoved     = newRule("state-removed", Values)
	stateSplit       = newRule("state-split", Values)
	finalChanged     = newRule("final-changed", Values)
	regionChanged    = newRule("region-changed", Values)
	historyChanged   = newRule("history-changed", Values)
	heldEventChanged = newRule("held-event-changed", Values)
	fieldRemoved     = newRule("field-removed", Values)
	fieldMoved       = newRule("field-moved", Values)
	fieldRetyped     = newRule("field-retyped", Values)
	fieldUnsaved     = newRule("field-unsaved", Values)
	fieldsMerged     = newRule("fields-merged", Values)
	enumValueRemoved = newRule("enum-value-removed", Values)
	wasDropped       = newRule("was-dropped", Values)
	retiredDropped   = newRule("retired-dropped", Values)
	backfillChanged  = newRule("backfill-changed", Values)
	invariantAdded   = newRule("invariant-added", Values)
	invariantChanged = newRule("invariant-changed", Values)
	timeoutMoved     = newRule("timeout-moved", Values)

	initialChanged   = newRule("initial-changed", Histories)
	stateDivided     = newRule("state-divided", Histories)
	recordChanged    = newRule("record-changed", Histories)
	eventRemoved     = newRule("event-removed", Histories)
	argumentRemoved  = newRule("argument-removed", Histories)
	argumentRetyped  = newRule("argument-retyped", Histories)
	argumentRequired = newRule("argument-required", Histories)
	rowRemoved       = newRule("row-removed", Histories)
	rowShadowed      = newRule("row-shadowed", Histories)
	rowInterferes    = newRule("row-interferes", Histories)
	targetChanged    = newRule("target-changed", Histories)
	guardChanged     = newRule("guard-changed", Histories)
	setChanged       = newRule("set-changed", Histories)

	rollingState     = newRule("rolling-state", Rolling)
	rollingField     = newRule("rolling-field", Rolling)
	rollingValue     = newRule("rolling-value", Rolling)
	rollingHeldEvent = newRule("rolling-held-event", Rolling)
	rollingLoss      = newRule("rolling-loss", Rolling)
	rollingTimeout   = newRule("rolling-timeout", Rolling)

	added            = newRule("added", "")
	removed          = newRule("removed", "")
	renamed          = newRule("renamed", "")
	retired          = newRule("retired", "")
	goNameChanged    = newRule("go-name-changed", "")
	stateMoved       = newRule("state-moved", "")
	stateChanged     = newRule("state-changed", "")
	eventChanged     = newRule("event-changed", "")
	fieldChanged     = newRule("field-changed", "")
	indexChanged     = newRule("index-changed", "")
	typeWidened      = newRule("type-widened", "")
	invariantRelaxed = newRule("invariant-relaxed", "")
	timeoutChanged   = newRule("timeout-changed", "")
	rowChanged       = newRule("row-changed", "")
	rowDue           = newRule("row-due", "")
)
