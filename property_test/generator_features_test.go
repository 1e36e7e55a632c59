package property_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/property_test/testdata/driver"
)

// A feature is a rule of the spec language that has had an effect on a run.
// Counting them shows that the random specs test what they are meant to.
type feature string

var allFeatures = []feature{driver.Accepted, driver.Illegal, driver.Guard, driver.Invariant, driver.Panicked}

func newFeature(description string) feature {
	allFeatures = append(allFeatures, feature(description))
	return feature(description)
}

var (
	invariantOnCreation = newFeature("an invariant refuses a new machine")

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
)

// A tally counts features.
type tally map[feature]int

func (t tally) add(f feature) { t[f]++ }

func (t tally) addIf(f feature, happened bool) {
	if happened {
		t.add(f)
	}
}

func (t tally) addChoice(leaf *state, rows []candidate, winner candidate, failed []guard) {
	for i, g := range failed {
		t.addIf(laterGuardFails, g.text != rows[i].guards[0].text)
	}
	if winner.row == nil {
		t.addIf(reasonIsText, reasonFor(failed) == failed[0].text)
		t.addIf(reasonIsElse, failed[0].reason != "")
		t.addIf(reasonIsLaterRow, failed[0].reason == "" && reasonFor(failed) != failed[0].text)
		return
	}
	t.addIf(laterRowWins, len(failed) > 0)
	t.addIf(outerRowWins, rows[0].source == leaf && winner.source != leaf)
	t.addIf(rowFromAny, winner.from == nil)
	t.addIf(rowFromList, len(winner.from) > 1)
	t.addIf(rowForList, len(winner.events) > 1)
	t.addIf(rowIgnores, winner.ignore)
	t.addIf(finalIgnores, leaf.final)
}

func (t tally) addMove(m *machine, c candidate, e *event, old *env, exited, entered []*state) {
	was := func(f field) string { return f.kind.format(old.data[f.goName]) }
	for i, a := range c.set {
		t.addIf(appended, strings.HasPrefix(a.value.text, "append("))
		t.addIf(divided, strings.Contains(a.value.text, "/"))
		if i == 1 {
			b := c.set[0]
			t.addIf(swapped, was(a.field) != was(b.field) &&
				a.value.text == "data."+b.field.text && b.value.text == "data."+a.field.text)
		}
	}
	for _, f := range m.root.fields {
		t.addIf(ownFieldKept, hasField(e.args, f) && !c.sets(f))
	}
	if c.to == nil {
		t.add(onlySet)
		return
	}
	for _, f := range fieldsOf(entered) {
		hasArgument, had := hasField(e.args, f), !old.data[f.goName].IsZero()
		t.addIf(setBeatsArgument, c.sets(f) && hasArgument)
		t.addIf(filledByArgument, !c.sets(f) && hasArgument)
		t.addIf(optionalZeroed, !c.sets(f) && !hasArgument && had && f.optional)
		t.addIf(carriedOver, !c.sets(f) && !hasArgument && had && !f.optional && !slices.Contains(exited, entered[0]))
	}
	t.addIf(selfLoop, exited[0] == entered[0])
	t.addIf(parentLoop, slices.Contains(exited[1:], entered[0]))
	t.addIf(insideParent, entered[0].parent != m.root)
	t.addIf(deepExit, len(exited) >= 3)
	t.addIf(deepEntry, len(entered) >= 3)
	t.addIf(enteredParent, c.to.initial != nil)
}

// requireFeatures fails unless every feature came up in several specs.
func requireFeatures(t *testing.T, tallies []tally) {
	const enough = 2
	for _, f := range allFeatures {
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
