package diff

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

func (c *comparison) compareEvents() {
	c.compareQueue()
	ns := namespace[*model.Event]{
		before: c.before.Events, after: c.after.Events,
		name:  func(e *model.Event) *model.Name { return &e.Name },
		noun:  always[*model.Event]("event"),
		gone:  func(a *model.Event) loss { return c.eventLoss(a, eventRemoved, keepIt) },
		alike: func(a, b *model.Event) bool { return len(a.Args) == len(b.Args) },
	}
	matches, unmatched := ns.pair(c)
	c.events = matches
	for _, a := range c.before.Events {
		b := matches[a]
		if b == nil || c.isBackward() && !c.held[a] {
			continue
		}
		c.compareArguments(a, b)
		if a.Internal != b.Internal {
			c.reportf(b.Pos, eventChanged, "event %q is %s internal", b.Text, now(b.Internal))
		}
	}
	for _, b := range unmatched {
		c.reportf(b.Pos, added, "event %q is new", b.Text)
	}
}

// compareQueue finds the events that a stored value may hold, and asks whether it still can.
func (c *comparison) compareQueue() {
	var first *model.Row
	for _, event := range c.before.Events {
		for _, cell := range event.Cells {
			if i := slices.IndexFunc(cell.Routes, func(r *model.Route) bool { return r.Row.Defer }); i >= 0 && c.writesState(cell.State) {
				c.held[event] = true
				if first == nil {
					first = cell.Routes[i].Row
				}
			}
		}
	}
	if c.before.Deferred != nil && c.after.Deferred != nil {
		c.Fields[c.before.Deferred] = c.after.Deferred
	}
	if first == nil || c.after.Deferred != nil {
		return
	}
	if what := (subject{"a held event", first.Pos}); retires(c.after.Root, c.before.Deferred) {
		c.reportRetired(what)
		clear(c.held)
	} else {
		c.breakf(what, first.Pos, heldEventChanged, "no row holds events any more, so values that hold one no longer load; keep such a row, or drop them by declaring %s in data", retiredForm(c.before.Deferred))
	}
}

// eventLoss is for a change after which an old event no longer loads. That is
// worse if a machine can hold it.
func (c *comparison) eventLoss(a *model.Event, rule source.Rule, keep string) loss {
	if c.held[a] {
		return loss{heldEventChanged, "histories with it, and values that hold the event, no longer load", keep}
	}
	return loss{rule, historiesFail, keep}
}

func (c *comparison) compareArguments(older, newer *model.Event) {
	ns := c.fieldNamespace(slices.Concat(older.Args, older.Retired), slices.Concat(newer.Args, newer.Retired), "argument", fmt.Sprintf(" of event %q", newer.Text))
	ns.gone = c.fieldLoss(c.eventLoss(older, argumentRemoved, retireIt))
	matches, unmatched := c.pairFields(ns, c.eventLoss(older, argumentRetyped, "").rule)
	c.checkMerges(ns.before, matches)
	reportRequired := func(b *model.Field, how string) {
		harm := "histories without it"
		if c.held[older] {
			harm += ", and values that hold the event,"
		}
		c.breakf(subject{fmt.Sprintf("a held %q without %q", older.Text, b.Text), older.Pos}, b.Pos, c.eventLoss(older, argumentRequired, "").rule,
			"%s is %s required, so %s no longer load; give it a backfill, or make it optional", ns.describe(b), how, harm)
	}
	isStored := func(f *model.Field) bool { return !f.Optional && !f.Now && !f.Transient && !f.Retired }
	isNeeded := func(f *model.Field) bool { return isStored(f) && f.Backfill == nil }
	for _, a := range ns.before {
		switch b := matches[a]; {
		case b == nil:
		case b.Transient && !a.Transient && c.writesField(a):
			c.breakf(ns.subject(a), b.Pos, fieldUnsaved, "%s is now transient, so a store with history drops it before the move; keep it saved, and add a transient argument beside it", ns.describe(b))
		case isNeeded(b) && !isStored(a):
			reportRequired(b, "now")
		default:
			c.compareFlags(ns, a, b)
			if c.held[older] && b.Retired && !a.Retired && c.writesField(a) {
				c.reportRetired(ns.subject(a))
			}
		}
	}
	for _, b := range unmatched {
		if isNeeded(b) {
			reportRequired(b, "new and")
		} else {
			c.reportAdded(ns, b, "in older histories")
		}
	}
}
