package fsmimpl

import "slices"

// The limits on a move, which docs/limits.md states.
const (
	// MaxSteps is the most steps that one move has.
	MaxSteps = 1000
	// MaxDeferred is the most events that a machine holds.
	MaxDeferred = 64
)

// QueueFull is the reason for refusing to hold an event past MaxDeferred.
const QueueFull = "too many events are held already"

// A Pick is a row that a step takes, or for Row zero none.
type Pick struct {
	// Row is the Number of its [Transition].
	Row int
	// Within is the innermost state that is neither left nor entered, if the row has a target.
	Within uint16
}

// A Trace is told the rows that a step takes. A nil one forgets them.
type Trace struct {
	Picks []Pick
	// Forgets makes it act as a nil one does, so that it can be shared.
	Forgets bool
	// Held means that the event is in the queue already.
	Held bool
}

// Took notes a row.
func (t *Trace) Took(row int, within uint16) {
	if t != nil && !t.Forgets {
		t.Picks = append(t.Picks, Pick{row, within})
	}
}

// MayHold reports whether the event may join a queue of that length. One that is in it
// already is refused instead, which leaves it in its place.
func (t *Trace) MayHold(queued int) bool { return queued < MaxDeferred && (t == nil || !t.Held) }

// DropConflicts zeroes each pick that would leave a state which an earlier one leaves.
// They are given in file order, except that a region's comes before those of the
// states around it.
func (t *Table) DropConflicts(picks ...*Pick) {
	leaves := func(p *Pick) bool { return p.Row != 0 && t.Transitions[p.Row-1].To != 0 }
	contains := func(outer, inner *Pick) bool { return outer.Within == 0 || t.In(inner.Within, outer.Within) }
	for i, later := range picks {
		if !leaves(later) {
			continue
		}
		for _, earlier := range picks[:i] {
			if leaves(earlier) && (contains(earlier, later) || contains(later, earlier)) {
				*later = Pick{}
				break
			}
		}
	}
}

// Defers reports whether any row holds an event.
func (t *Table) Defers() bool {
	return slices.ContainsFunc(t.Transitions, func(row Transition) bool { return row.Defer })
}

// A Step is what follows from the rows that one step took. Its fields are those of a [Move].
type Step struct {
	Ignored, Deferred bool
	Exited, Entered   []uint16
	Row               int
	Rows              []int
}

// DescribeStep returns the step that took picks. before and after are the active states on
// either side of it, which it changes. Whatever was active inside the Within of a pick has been
// left, and whatever is active there now has been entered.
func (t *Table) DescribeStep(picks []Pick, before, after []uint16) Step {
	slices.SortFunc(picks, func(a, b Pick) int { return a.Row - b.Row })
	step := Step{Row: picks[0].Row, Ignored: true}
	several := picks[0].Row != picks[len(picks)-1].Row
	for _, pick := range picks {
		if row := &t.Transitions[pick.Row-1]; step.Ignored && !row.Ignore {
			step.Row, step.Ignored, step.Deferred = pick.Row, false, row.Defer
		}
		// One row may be picked in several regions.
		if several && !slices.Contains(step.Rows, pick.Row) {
			step.Rows = append(step.Rows, pick.Row)
		}
	}
	stays := func(s uint16) bool {
		return !slices.ContainsFunc(picks, func(pick Pick) bool {
			return t.Transitions[pick.Row-1].To != 0 && (pick.Within == 0 || t.In(t.States[s].Parent, pick.Within))
		})
	}
	slices.Reverse(before)
	step.Exited = t.keep(slices.DeleteFunc(before, stays))
	step.Entered = t.keep(slices.DeleteFunc(after, stays))
	return step
}

// keep returns a list that equals states and does not share its array. That allocates
// nothing if they lead straight up or down the tree.
func (t *Table) keep(states []uint16) []uint16 {
	n := len(states)
	if n == 0 {
		return nil
	}
	if up := t.tree[states[0]].up; len(up) >= n && slices.Equal(up[:n], states) {
		return up[:n:n]
	}
	if down := t.tree[states[n-1]].down; len(down) >= n && slices.Equal(down[len(down)-n:], states) {
		return slices.Clip(down[len(down)-n:])
	}
	return append(make([]uint16, 0, n), states...)
}
