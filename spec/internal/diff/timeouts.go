package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// compareTimeouts follows stored deadlines, each of which names its owner.
func (c *comparison) compareTimeouts() {
	accounted := map[*model.State]bool{}
	for _, a := range c.before.RootAndStates() {
		if firstTimeout(a) == nil {
			continue
		}
		b := c.states[a]
		switch successor := c.successor(a); {
		case successor != nil:
			accounted[successor] = true
			c.reportf(firstTimeout(successor).Pos, timeoutMoved, "the timeout of %s now belongs to %s, so stored deadlines are dropped and those machines never time out; keep the old timeout too until they have moved on", place(a), place(successor))
		case b == nil:
		case firstTimeout(b) == nil:
			c.reportf(firstTimeout(a).Pos, timeoutChanged, "%s no longer times out; its stored deadlines are dropped", place(b))
		case !c.sameTimeout(firstTimeout(a), firstTimeout(b)):
			c.reportf(firstTimeout(b).Pos, timeoutChanged, "the timeout of %s has changed; stored deadlines keep their time, and fire %q", place(b), firstTimeout(b).Event.Text)
		}
		accounted[b] = true
	}
	for _, b := range c.after.RootAndStates() {
		if firstTimeout(b) != nil && !accounted[b] {
			c.reportf(firstTimeout(b).Pos, timeoutChanged, "%s has a new timeout; machines that are already stored there have no deadline for it", place(b))
		}
	}
}

// successor returns another state that has taken over the timeout of owner in
// some leaf, or nil.
func (c *comparison) successor(owner *model.State) *model.State {
	match := c.states[owner]
	for _, a := range owner.Leaves() {
		b := c.leaf(a)
		if b == nil || b.Final || match != nil && firstTimeout(match) != nil && b.In(match) {
			continue
		}
		for s := range b.Lineage() {
			if firstTimeout(s) != nil && firstTimeout(s).Event == c.events[firstTimeout(owner).Event] && !c.hadDeadline(a, s) {
				return s
			}
		}
	}
	return nil
}

// hadDeadline reports whether a machine stored in an old leaf has a deadline for a
// state of the new spec.
func (c *comparison) hadDeadline(leaf, owner *model.State) bool {
	for s := range leaf.Lineage() {
		if firstTimeout(s) != nil && c.states[s] == owner {
			return true
		}
	}
	return false
}

func (c *comparison) sameTimeout(a, b *model.Timeout) bool {
	isDropped := func(e *model.Event) bool { return !slices.Contains(b.ResetOn, c.events[e]) }
	sameResets := len(a.ResetOn) == len(b.ResetOn) && !slices.ContainsFunc(a.ResetOn, isDropped)
	if !sameResets || c.events[a.Event] != b.Event {
		return false
	}
	if a.Expr == nil || b.Expr == nil {
		return a.Expr == b.Expr && a.Fixed == b.Fixed
	}
	return c.Same(condition.CodeOf(c.before, nil, a.Expr), condition.CodeOf(c.after, nil, b.Expr))
}

// firstTimeout returns the timeout that owns the deadlines without a name, or nil.
func firstTimeout(s *model.State) *model.Timeout {
	if len(s.Timeouts) == 0 {
		return nil
	}
	return s.Timeouts[0]
}
