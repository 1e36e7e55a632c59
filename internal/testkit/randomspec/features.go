package randomspec

import (
	"slices"
	"testing"

	"github.com/fsmkit/fsmkit/internal/testkit/driver"
)

// A Feature is a rule of the spec language that has had an effect on a walk.
// Counting them shows that the random specs test what they are meant to.
type Feature string

var (
	allFeatures = []Feature{driver.Accepted, driver.Illegal, driver.Guard, driver.Invariant, driver.Panicked}
	// structural has those that a spec with only Structure can show.
	structural []Feature
	ofCharts   = []Feature{driver.Unsettled}
)

func newFeature(description string) Feature {
	allFeatures = append(allFeatures, Feature(description))
	return Feature(description)
}

func chartFeature(description string) Feature {
	ofCharts = append(ofCharts, Feature(description))
	return Feature(description)
}

func structuralFeature(description string) Feature {
	structural = append(structural, Feature(description))
	return Feature(description)
}

var (
	invariantOnCreation  = newFeature("an invariant refuses a new machine")
	stateInvariantBroken = newFeature("a state's invariant refuses a move")
	startedOnCreation    = newFeature("a start gives a new machine's field its value")
	startedOnEntry       = newFeature("a start gives an entered state's field its value")

	laterRowWins     = newFeature("a row wins after one has failed")
	outerRowWins     = newFeature("a parent's row wins after a leaf's has failed")
	laterGuardFails  = newFeature("a guard fails that is not the first of its list")
	reasonIsText     = newFeature("the reason is a guard's text")
	reasonIsElse     = newFeature("the reason is the first row's else")
	reasonIsLaterRow = newFeature("the reason is a later row's else")
	rowFromAny       = newFeature("a row from any")
	rowFromList      = newFeature("a row from a list of states")
	rowForList       = newFeature("a row for a list of events")
	rowIgnores       = newFeature("an ignore row")
	finalIgnores     = newFeature("an ignore row of a final state")

	onlySet          = newFeature("a row that only sets")
	swapped          = newFeature("a swap of two different values")
	appended         = newFeature("an append")
	divided          = newFeature("a division that does not panic")
	filledByArgument = newFeature("an argument fills a field")
	setBeatsArgument = newFeature("set wins over an argument")
	optionalZeroed   = newFeature("an optional field is zero though the state left had it")
	carriedOver      = newFeature("a field is carried over from a state left")
	ownFieldKept     = newFeature("an argument named like one of the machine's fields leaves it alone")
	transientDropped = newFeature("a transient field is not saved")

	selfLoop      = newFeature("a leaf is left and entered again")
	parentLoop    = newFeature("a parent is left and entered again")
	insideParent  = newFeature("a move stays inside a parent")
	deepExit      = newFeature("three states are left")
	deepEntry     = newFeature("three states are entered")
	enteredParent = newFeature("a row leads to a parent")

	clockStoppedByExit = newFeature("a clock stops on exit")
	clockStoppedByEnd  = newFeature("the machine's clock stops at a final state")
	clockReset         = newFeature("reset_on restarts a clock")
	clockKept          = newFeature("a clock runs on through a move")
	zeroDuration       = newFeature("a computed duration is zero")
	negativeDuration   = newFeature("a computed duration is negative")
	tiedDeadlines      = newFeature("two deadlines tie")

	actionDisabled  = newFeature("Available disables an event")
	guardLeftOpen   = newFeature("Available passes over a guard that reads the event")
	viewWithNext    = newFeature("a view's move returns a view")
	viewWithoutNext = newFeature("a view's move returns only an error")

	timeoutFired = newFeature("a timeout fires")

	enumAssigned   = newFeature("set changes an enum")
	structAssigned = newFeature("set changes a struct")
	stateRenamed   = newFeature("an active state has a former name")
	fieldRenamed   = newFeature("an active field has a former name")

	neverFollowed       = newFeature("a walk reaches the from of a never claim")
	onlyThroughFollowed = newFeature("a walk reaches the to of an only_through claim")
)

var (
	regionsMoveTogether = structuralFeature("two regions move in one step")
	regionStays         = structuralFeature("a region moves and another stays")
	regionsLeft         = structuralFeature("a parallel state is left")
	nestedRegions       = structuralFeature("a parallel state inside another is entered")
	regionsRestarted    = structuralFeature("a row between regions restarts their parent")
	deeperRowWins       = structuralFeature("a deeper row wins a conflict with an earlier one")
	earlierRowWins      = structuralFeature("the earlier of two rows in different regions wins a conflict")
	ignoreBesideRow     = structuralFeature("one leaf ignores an event that another takes")
	targetList          = structuralFeature("a row leads to a list of states")
	localRow            = structuralFeature("a local row")
	localInRegion       = structuralFeature("a local row of a region")
	inHolds             = structuralFeature("in holds")
	inFails             = structuralFeature("in fails")
	notInHolds          = structuralFeature("not_in holds")
	notInFails          = structuralFeature("not_in fails")

	automaticRow        = structuralFeature("an auto row")
	automaticOnCreation = structuralFeature("a new machine takes an automatic row")
	parentDone          = structuralFeature("a done row of a parent")
	regionsDone         = structuralFeature("a done row of a parallel state")
	regionNotDone       = structuralFeature("a done row waits for a second region")
	nestedFinalLeft     = structuralFeature("an event leaves a final state inside a parent")

	shallowRecalled   = structuralFeature("a shallow history brings back a state")
	deepRecalled      = structuralFeature("a deep history brings back states of two levels")
	regionsRecalled   = structuralFeature("a history brings back regions")
	ownRecordRecalled = structuralFeature("a step enters the record that it has just made")
	historyInitial    = structuralFeature("a history without a record enters its own initial")
	parentInitial     = structuralFeature("a history without a record enters its parent's initial")
	initialIsHistory  = structuralFeature("a parent's initial is a history with a record")
)

var (
	anyInRegions      = chartFeature("a row from any leaves a parallel state")
	regionRead        = chartFeature("a guard reads a region's field")
	setsTogether      = chartFeature("two rows set fields in one step")
	restoredUnsettled = chartFeature("a machine is restored where an automatic row holds")

	creationRefusedInStep = chartFeature("an automatic row fails in a new machine")
	fifthStepFails        = chartFeature("an invariant refuses a move in its fifth step or later")
	laterStepPanics       = chartFeature("a move panics after its first step")

	fieldRecalled  = chartFeature("a history brings back a field")
	recordOverrode = chartFeature("set or an argument wins over a recorded field")
	recordDropped  = chartFeature("a machine finishes with a record")
	recordReloaded = chartFeature("a walk goes on from JSON with a record")

	eventHeld           = chartFeature("an event is held")
	deferBeatsRow       = chartFeature("defer wins over another leaf's row")
	heldTaken           = chartFeature("a held event is taken")
	heldOvertakes       = chartFeature("a held event is taken before an older one")
	heldIgnored         = chartFeature("a held event is ignored")
	heldAgain           = chartFeature("a held event is deferred again")
	heldThoughRefused   = chartFeature("a held event is refused and stays")
	heldWhenFinished    = chartFeature("a held event stays in a finished machine")
	heldBreaksInvariant = chartFeature("a held event would break an invariant and stays")
	queueRead           = chartFeature("a guard reads the held events")
	queueFull           = chartFeature("the queue is full")
	queueReloaded       = chartFeature("a walk goes on from JSON with held events")

	regionRenamed = chartFeature("an active region has a former name")
	recordRenamed = chartFeature("a recorded state has a former name")
	heldRenamed   = chartFeature("a held event has a former name")

	clockKeptBesideMove  = chartFeature("a clock runs on while another region moves")
	daysDuration         = chartFeature("a duration is in days")
	namedTimeoutFired    = chartFeature("a later timeout of a list fires")
	timeoutWithArguments = chartFeature("a timeout fires an event that has arguments")
	instantFired         = chartFeature("an at fires")
	instantChanged       = chartFeature("an at follows its field")
	instantNotRepeated   = chartFeature("an at that has fired does not start again")
	instantNotResumed    = chartFeature("an at that has fired does not come back with a history")
	zeroInstant          = chartFeature("an at is the zero time")
	pastInstant          = chartFeature("an at is past")

	neverTogetherFollowed = chartFeature("a walk reaches a state of a never_together claim")
)

// These are the cases in which implementations of statecharts differ.
var (
	// OuterRowBesideInner is a row that leaves states although a leaf inside its source picked another.
	OuterRowBesideInner = chartFeature("a parent's row is taken though a leaf inside it picked another")
	// WideRestart is a row between regions whose parent is a region itself, or has a history.
	WideRestart = chartFeature("a row between regions also leaves other regions, or makes a record")
	// HistoryFromInside is a row to a history from a region of its parent, or from two levels inside it.
	HistoryFromInside = chartFeature("a row leads to a history from deep inside its parent")
	// HistoryToHistory is the entry of a history that has no record, and whose parent's initial is another.
	HistoryToHistory = chartFeature("a history without a record leads to another history")
	// AutomaticConflict is a step in which automatic rows of different regions would leave the same state.
	AutomaticConflict = chartFeature("automatic rows of different regions conflict")
)

// A Tally counts features.
type Tally map[Feature]int

func (t Tally) add(f Feature) { t[f]++ }

func (t Tally) addIf(f Feature, happened bool) {
	if happened {
		t.add(f)
	}
}

// merge adds the counts of other.
func (t Tally) merge(other Tally) {
	for f, n := range other {
		t[f] += n
	}
}

// hasAny reports whether one of the features came up.
func (t Tally) hasAny(features ...Feature) bool {
	return slices.ContainsFunc(features, func(f Feature) bool { return t[f] > 0 })
}

// RequireFeatures fails unless every feature of the keys came up in several specs, each
// of which has a tally.
func RequireFeatures(t *testing.T, keys Keys, tallies []Tally) {
	const enough = 2
	required := map[Keys][]Feature{
		Nested: allFeatures, Structure: structural, Statechart: slices.Concat(allFeatures, structural, ofCharts),
	}
	for _, f := range required[keys] {
		specs, times := 0, 0
		for _, counts := range tallies {
			specs += min(counts[f], 1)
			times += counts[f]
		}
		t.Logf("%4d specs %8d times  %s", specs, times, f)
		if specs < enough {
			t.Errorf("only %d of %d specs show %q; want %d", specs, len(tallies), f, enough)
		}
	}
}
