package diff

import (
	"fmt"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

func (c *comparison) compareEvents() {
	matches, unmatched := namespace[*model.Event]{
		before: c.before.Events, after: c.after.Events,
		name: func(e *model.Event) *model.Name { return &e.Name },
		noun: "event", gone: eventRemoved, loss: historiesFail,
		stored: always[*model.Event],
		alike:  func(a, b *model.Event) bool { return len(a.Args) == len(b.Args) },
	}.pair(c)
	c.events = matches
	for _, a := range c.before.Events {
		if b := matches[a]; b != nil {
			c.compareArguments(a, b)
		}
	}
	for _, b := range unmatched {
		c.reportf(b.Pos, added, "event %q is new", b.Text)
	}
}

func (c *comparison) compareArguments(older, newer *model.Event) {
	ns := fieldNamespace(older.Args, newer.Args, "argument", fmt.Sprintf(" of event %q", newer.Text))
	ns.gone, ns.loss = argumentRemoved, historiesFail
	matches, unmatched := c.pairFields(ns, argumentRetyped)
	c.checkMerges(older.Args, matches)
	required := func(f *model.Field) bool { return !f.Optional && !f.Transient }
	for _, a := range older.Args {
		switch b := matches[a]; {
		case b == nil:
		case b.Transient && !a.Transient:
			c.reportf(b.Pos, fieldUnsaved, "%s is now transient, so a store with history drops it before the move; keep it saved, and add a transient argument beside it", ns.describe(b))
		case required(b) && !required(a):
			c.reportf(b.Pos, argumentRequired, "%s is now required, so histories without it no longer load; make it optional", ns.describe(b))
		default:
			c.compareFlags(ns.describe(b), a, b)
		}
	}
	for _, b := range unmatched {
		if required(b) {
			c.reportf(b.Pos, argumentRequired, "%s is new and required, so histories without it no longer load; make it optional", ns.describe(b))
		} else {
			c.reportf(b.Pos, added, "%s is new; it is zero in older histories", ns.describe(b))
		}
	}
}
