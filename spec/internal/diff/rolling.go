package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// compareSideBySide asks whether the old spec loads what the new one writes, which is the
// same question with the specs swapped, and whether each keeps the other's deadlines.
func (c *comparison) compareSideBySide() {
	backward := newComparison(c.after, c.before, c.ledger)
	backward.written = c.findWritten()
	backward.compareStored()
	c.checkClocksKept(backward)
	backward.checkClocksKept(c)
}

func (c *comparison) isBackward() bool { return c.written != nil }

// A subject is a thing of the spec that wrote a value, as messages name it.
type subject struct {
	text string
	at   source.Pos
}

// A rollingBreak is what a failure to load means if the old spec is the one that loads.
type rollingBreak struct {
	rule   source.Rule
	format string
}

var (
	unknownState = rollingBreak{rollingState, "processes on the old spec cannot load a machine in %s; first deploy it with no row that leads there or, if it is a new name, under was"}
	unknownShape = rollingBreak{rollingState, "processes on the old spec cannot load a machine that has %s as it is here; stop them before this spec starts or, if it is a new name, first deploy that under was"}
	unknownField = rollingBreak{rollingField, "processes on the old spec cannot load a machine that has %s as it is here; first deploy it with omit_zero: true and no row that sets it or, if it is a new name, under was"}
	unknownValue = rollingBreak{rollingValue, "the new spec can save what processes on the old one cannot load, because of %s; allow this if nothing makes use of that until they are gone"}
	unknownEvent = rollingBreak{rollingHeldEvent, "processes on the old spec cannot load a machine with %s; first deploy the event as it is here, or stop them before this spec starts"}
	lostValue    = rollingBreak{rollingLoss, "processes on the old spec do not keep the value of %s when they save a machine; allow this if nothing depends on it until they are gone"}

	// rollingBreaks lacks the rules for what the forward comparison finds as well, and for histories.
	rollingBreaks = map[source.Rule]rollingBreak{
		stateRemoved: unknownState, stateSplit: unknownShape, regionChanged: unknownShape, historyChanged: unknownShape,
		fieldRemoved: unknownField, fieldMoved: unknownField, fieldsMerged: unknownField,
		fieldRetyped: unknownValue, enumValueRemoved: unknownValue, invariantAdded: unknownValue, invariantChanged: unknownValue,
		heldEventChanged: unknownEvent, fieldUnsaved: lostValue, backfillChanged: lostValue,
	}
)

// breakf is reportf for a change after which what does not load, or not whole.
func (c *comparison) breakf(what subject, at source.Pos, rule source.Rule, format string, args ...any) {
	if !c.isBackward() {
		c.reportf(at, rule, format, args...)
	} else if broken, ok := rollingBreaks[rule]; ok {
		c.reportf(what.at, broken.rule, broken.format, what.text)
	}
}

// isFull reports whether further calls of breakf with a rule come to nothing.
func (c *comparison) isFull(rule source.Rule) bool {
	if c.isBackward() {
		rule = rollingBreaks[rule].rule
	}
	return rule == "" || c.report(rule, false).Full()
}

// reportRetired is for something that one spec saves and the other has retired.
func (c *comparison) reportRetired(what subject) {
	if c.isBackward() {
		c.reportf(what.at, lostValue.rule, lostValue.format, what.text)
	} else {
		c.reportf(what.at, rollingLoss, "the new spec drops %s when it saves a machine, while processes on the old one still have it; allow this if they no longer depend on it", what.text)
	}
}

// checkApart looks for things that the new spec stores apart, and that the old one takes for one.
func (ns namespace[T]) checkApart(c *comparison, taken map[T][]T) {
	for _, b := range ns.after {
		stored := slices.DeleteFunc(slices.Clone(taken[b]), func(a T) bool { return Rules[ns.gone(a).rule] != Values })
		for _, a := range stored {
			if len(stored) > 1 && ns.name(a).Text != ns.name(b).Text {
				c.reportf(ns.name(a).Pos, rollingLoss, "processes on the old spec load %s as %q, and save it so; first deploy it apart from that", ns.describe(a), ns.name(b).Text)
			}
		}
	}
}

// checkClocksKept asks whether processes on the spec after leave the deadlines of the spec before
// as they should be. They keep one that they do not know until they leave its state. They cannot
// start one, which Upgrade makes up for, or restart one.
func (c *comparison) checkClocksKept(reverse *comparison) {
	other := map[bool]string{false: "new", true: "old"}[c.isBackward()]
	for owner, timeout := range c.before.Timeouts() {
		a := clock{owner, timeout}
		if !c.writesState(owner) || !slices.ContainsFunc(owner.Leaves(), func(leaf *model.State) bool { return c.leaves[leaf] != nil || c.dropped[leaf] }) {
			continue
		}
		matches := c.states[owner]
		if len(matches) == 0 || !owner.IsRoot() && !all(matches, func(b *model.State) bool { return c.sameExtent(owner, b) }) {
			c.reportf(a.Pos, rollingTimeout, "processes on the %s spec cannot tell when %s is left, so they drop its deadline or leave it to fire in a later visit; deploy the states and the timeout one after the other", other, place(owner))
		}
		for _, b := range matches {
			if c.isBackward() && c.renamedClock(a, b) != nil {
				c.reportf(a.Pos, rollingTimeout, "processes on the old spec do not know the deadlines of %s, which name their event; first deploy the new name under was", a)
			} else if event := c.restarter(a, b, reverse); event != nil && c.heir(a, b) == nil {
				c.reportf(a.Pos, rollingTimeout, "processes on the %s spec do not know %s, so their moves %s do not reset it and it may fire at the wrong time; stop them first, or allow this if the deploy is too short for that to matter", other, a, onEvent(event))
			}
		}
	}
}

// restarter returns an event of the spec after that should reset a clock without leaving owner, or nil.
func (c *comparison) restarter(a clock, owner *model.State, reverse *comparison) *model.Event {
	var inputs []*model.Field
	if a.At {
		for _, sel := range a.Expr.Reads(goexpr.Data) {
			inputs = append(inputs, c.Fields[c.before.Field(sel.Name)])
		}
	}
	for _, event := range c.after.EventsAndAuto() {
		resets := slices.Contains(a.ResetOn, reverse.events[event])
		changes := func(r *model.Route) bool {
			stays := !r.Row.Ignore && (r.Within == nil || !owner.Inside(r.Within))
			return stays && (resets || slices.ContainsFunc(inputs, func(f *model.Field) bool {
				return f != nil && (f.IsMaintained() || slices.ContainsFunc(r.Assigns, func(assign model.Assign) bool { return assign.Field == f }))
			}))
		}
		for _, cell := range event.Cells {
			finishes := func(r *model.Route) bool { return r.To != nil && r.To.Finishes() }
			if model.Together(cell.State, owner) && slices.ContainsFunc(cell.Routes, func(r *model.Route) bool { return !finishes(r) && changes(r) }) {
				return event
			}
		}
	}
	return nil
}
