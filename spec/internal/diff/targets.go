package diff

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// sameTarget reports whether two routes end in the same states. It tells an ignore row from
// one that stays, which adds to the version, and both from one that holds the event.
func (c *comparison) sameTarget(a, b placedRoute) bool {
	return a.Row.Ignore == b.Row.Ignore && a.Row.Defer == b.Row.Defer && c.sameRank(a, b) &&
		c.sameEntry(model.Entry{Entered: a.ends(), Resumed: a.Resumed}, model.Entry{Entered: b.ends(), Resumed: b.Resumed})
}

func (c *comparison) sameEntry(a, b model.Entry) bool {
	resumed := slices.DeleteFunc(slices.Clone(a.Resumed), func(history *model.State) bool {
		return all(history.Parent.Leaves(), func(leaf *model.State) bool { return c.dropped[leaf] })
	})
	return c.sameLeaves(a.Entered, b.Entered) && len(resumed) == len(b.Resumed) && all(resumed, func(history *model.State) bool {
		return slices.Contains(b.Resumed, c.match(history)) && c.sameResume(history, c.match(history))
	})
}

// sameResume reports whether two history states enter the same states, beside those in a bookmark.
func (c *comparison) sameResume(a, b *model.State) bool {
	same, known := c.sameResumes[a]
	if !known {
		c.sameResumes[a] = true // for a default that leads back to it
		same = c.sameEntry(a.Default(), b.Default()) && (a.History == model.Deep || all(recordStates(a), func(named *model.State) bool {
			return all(c.states[named], func(match *model.State) bool { return c.sameEntry(enterByDefault(named), enterByDefault(match)) })
		}))
		c.sameResumes[a] = same
	}
	return same
}

func enterByDefault(s *model.State) model.Entry {
	entry := model.Enter(s)
	entry.Entered = append(entry.Entered, s)
	return entry
}

// exited returns the states that a route may leave.
func (s placedRoute) exited() []*model.State {
	for _, state := range slices.Backward(s.Exited) {
		if state.Parallel {
			return slices.AppendSeq(slices.Clone(s.Exited), state.Subtree())
		}
	}
	return s.Exited
}

// differingRecord returns a history state of the new spec whose bookmark only one of two routes writes, or nil.
func (c *comparison) differingRecord(a, b placedRoute) *model.State {
	for _, history := range c.before.Histories {
		match := c.match(history)
		if match != nil && match.IsHistory() && slices.Contains(a.exited(), history.Parent) != slices.Contains(b.exited(), match.Parent) {
			return match
		}
	}
	return nil
}
