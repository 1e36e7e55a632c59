package diff

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A clock is one timeout, and the state that owns it.
type clock struct {
	owner *model.State
	*model.Timeout
}

func (k clock) String() string {
	return fmt.Sprintf("the timeout %q of %s", k.Event.Text, place(k.owner))
}

// heir returns the timeout of a new state that fires the stored deadlines of an old clock, or nil.
// A deadline names its owner and its event.
func (c *comparison) heir(a clock, owner *model.State) *model.Timeout {
	for _, b := range owner.Timeouts {
		if loadsName(b.Event, a.Event.Text) {
			return b
		}
	}
	return nil
}

func loadsName(event *model.Event, name string) bool {
	return event.Text == name || slices.Contains(event.Was, name)
}

// renamedClock returns the timeout of a new state that would be the heir of an old clock if its
// event had the old name under was, or nil.
func (c *comparison) renamedClock(a clock, owner *model.State) *model.Timeout {
	for _, b := range owner.Timeouts {
		isSame := b.Event == c.events[a.Event] || loadsName(a.Event, b.Event.Text)
		if isSame && c.heir(a, owner) == nil {
			return b
		}
	}
	return nil
}

// compareTimeouts follows stored deadlines, and then looks for the clocks that have none.
func (c *comparison) compareTimeouts() {
	accounted, successors := map[*model.Timeout]bool{}, map[*model.Timeout]bool{}
	for owner, timeout := range c.before.Timeouts() {
		a := clock{owner, timeout}
		if successor := c.successor(a); successor.Timeout != nil {
			successors[successor.Timeout] = true
			c.upgradef(successor.Pos, timeoutMoved, "%s now belongs to %s, so stored deadlines are dropped; keep the old timeout too until those machines have moved on, or allow this and call Upgrade, which starts the clock afresh", a, place(successor.owner))
			continue
		}
		for _, match := range c.states[owner] {
			c.compareClock(a, match, accounted)
		}
	}
	for owner, timeout := range c.after.Timeouts() {
		switch b := (clock{owner, timeout}); {
		case successors[timeout]:
		case c.isGained(b):
			c.upgradef(b.Pos, timeoutChanged, "machines that are already stored have no deadline for %s; call the store's Upgrade method, once no process is on the old spec, to start it", b)
		case !accounted[timeout]:
			c.reportf(b.Pos, timeoutChanged, "%s is new", b)
		}
	}
}

func (c *comparison) compareClock(a clock, owner *model.State, accounted map[*model.Timeout]bool) {
	heir := c.heir(a, owner)
	accounted[heir] = true
	switch renamed := c.renamedClock(a, owner); {
	case renamed != nil:
		c.reportf(renamed.Pos, timeoutMoved, "%s now fires %q, so its stored deadlines, which name their event, are dropped; add was: [%q] to that event, or allow this and call Upgrade, which starts the clock afresh", a, renamed.Event.Text, formerName(&a.Event.Name, &renamed.Event.Name))
	case heir == nil:
		c.reportf(a.Pos, timeoutChanged, "%s is gone; its stored deadlines no longer fire", a)
	case heir.At && !c.sameTime(a.Timeout, heir):
		c.upgradef(heir.Pos, timeoutChanged, "%s has another at; stored deadlines keep their time until you call the store's Upgrade method", clock{owner, heir})
	case !c.sameTimeout(a.Timeout, heir):
		c.reportf(heir.Pos, timeoutChanged, "%s has changed; stored deadlines keep their time", clock{owner, heir})
	}
}

// successor returns a clock of another state that has taken over from a in some leaf, or a zero one.
func (c *comparison) successor(a clock) clock {
	for _, old := range a.owner.Leaves() {
		for _, leaf := range c.leaves[old] {
			keeps := func(owner *model.State) bool { return leaf.In(owner) && c.heir(a, owner) != nil }
			if leaf.Finishes() || slices.ContainsFunc(c.states[a.owner], keeps) {
				continue
			}
			for owner := range leaf.Lineage() {
				for _, timeout := range owner.Timeouts {
					if b := (clock{owner, timeout}); b.Event == c.events[a.Event] && !c.becomes(a.owner, owner) && !c.hadDeadline(old, b) {
						return b
					}
				}
			}
		}
	}
	return clock{}
}

// hadDeadline reports whether a machine stored in an old leaf has a deadline for a new clock.
func (c *comparison) hadDeadline(leaf *model.State, b clock) bool {
	for _, s := range leaf.Implied() {
		if c.becomes(s, b.owner) && slices.ContainsFunc(s.Timeouts, func(a *model.Timeout) bool { return c.heir(clock{s, a}, b.owner) == b.Timeout }) {
			return true
		}
	}
	return false
}

// isGained reports whether a new clock covers stored machines that have no deadline for it.
func (c *comparison) isGained(b clock) bool {
	for s := range b.owner.Lineage() {
		if c.filledRegions[s] {
			return slices.ContainsFunc(b.owner.Leaves(), func(leaf *model.State) bool { return c.filledLeaves[leaf] || c.oldLeaves[leaf] != nil })
		}
	}
	// A region's clock also covers the machines that are stored in a state beside it.
	return slices.ContainsFunc(b.owner.Anchor().Leaves(), func(leaf *model.State) bool {
		return !leaf.Finishes() && !all(c.oldLeaves[leaf], func(a *model.State) bool { return c.hadDeadline(a, b) })
	})
}

func (c *comparison) sameTimeout(a, b *model.Timeout) bool {
	isDropped := func(e *model.Event) bool { return !slices.Contains(b.ResetOn, c.events[e]) }
	sameResets := len(a.ResetOn) == len(b.ResetOn) && !slices.ContainsFunc(a.ResetOn, isDropped)
	return sameResets && c.events[a.Event] == b.Event && c.sameTime(a, b)
}

func (c *comparison) sameTime(a, b *model.Timeout) bool {
	if a.At != b.At {
		return false
	}
	if a.Expr == nil || b.Expr == nil {
		return a.Expr == b.Expr && a.Fixed == b.Fixed
	}
	return c.Same(condition.CodeOf(c.before, nil, a.Expr), condition.CodeOf(c.after, nil, b.Expr))
}
