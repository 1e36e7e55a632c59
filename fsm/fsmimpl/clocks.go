package fsmimpl

import (
	"cmp"
	"slices"
	"time"
)

// A Clock is one of a machine's timeouts, and when it is due.
type Clock struct {
	Timeout *Timeout
	At      time.Time
}

// Clocks is what an instance or a store remembers of a machine's timeouts. The methods of
// [Definition] in this file are the one rule for how that changes.
type Clocks struct {
	// Running is in firing order.
	Running []Clock
	// Spent has those that have fired, or had no duration, in this visit to their state. That
	// tells them from those that the spec has gained since. At is zero for a duration. A date
	// stays here after the visit, if a history can bring its state back.
	Spent []Clock
}

// Sort puts the running clocks in firing order: earliest first, then that of the state which
// is last in the spec and so is the innermost, and then by the order of a state's timeouts.
func (c *Clocks) Sort() {
	if !slices.IsSortedFunc(c.Running, firingOrder) {
		slices.SortFunc(c.Running, firingOrder)
	}
}

func firingOrder(a, b Clock) int {
	if order := a.At.Compare(b.At); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(b.Timeout.State, a.Timeout.State), a.Timeout.place-b.Timeout.place)
}

// Copy makes c equal to from, in its own arrays.
func (c *Clocks) Copy(from *Clocks) {
	c.Running = append(c.Running[:0], from.Running...)
	c.Spent = append(c.Spent[:0], from.Spent...)
}

// Restore adds a clock that was stored for m, unless it no longer applies. Former names can merge
// two timeouts into one, which then keeps the earlier deadline. Sort must follow.
func (d *Definition) Restore(c *Clocks, m AnyMachine, clock Clock, spent bool) {
	covers, running := d.Covers(clock.Timeout, m), indexOf(c.Running, clock.Timeout)
	switch {
	case running >= 0 && !spent && clock.At.Before(c.Running[running].At):
		c.Running[running] = clock
	case running >= 0 || indexOf(c.Spent, clock.Timeout) >= 0:
	case covers && !spent:
		c.Running = append(c.Running, clock)
	case spent && (covers || clock.OutlastsVisit() && !m.IsFinal()):
		c.Spent = append(c.Spent, clock)
	}
}

func indexOf(clocks []Clock, timeout *Timeout) int {
	return slices.IndexFunc(clocks, func(c Clock) bool { return c.Timeout == timeout })
}

// OutlastsVisit reports whether a spent clock is remembered once its state has been left.
func (c Clock) OutlastsVisit() bool { return c.Timeout.At && c.Timeout.resumable && !c.At.IsZero() }

// Spend marks the first running clock of m as fired.
func (d *Definition) Spend(c *Clocks, m AnyMachine) {
	spent := Clock{Timeout: c.Running[0].Timeout}
	if spent.Timeout.At {
		spent.At = d.dateOf(m, c.Running[0])
	}
	c.Running = slices.Delete(c.Running, 0, 1)
	c.Spent = append(c.Spent, spent)
}

// dateOf returns the date that a clock is for, which is earlier than its At if it has been put off.
func (d *Definition) dateOf(m AnyMachine, clock Clock) (date time.Time) {
	date = clock.At
	defer Rescue(new(error)) // the move meets the same panic, and reports it
	_, date = d.Evaluate(m, clock.Timeout)
	return date
}

// Advance changes c as a move does. It asks for the time only if a duration starts, and once.
func (d *Definition) Advance(c *Clocks, move *Move, now func() time.Time) {
	if move.Ignored {
		return
	}
	d.stop(c, move)
	var started time.Time
	for timeout := range d.Covering(move.After) {
		if !d.Starts(move, timeout) {
			continue
		}
		after, at := d.Evaluate(move.After, timeout)
		if after != 0 && started.IsZero() {
			started = now()
		}
		if i := indexOf(c.Spent, timeout); i >= 0 {
			if sameInstant(c.Spent[i].At, at) && d.resumed(move, timeout.State) {
				continue
			}
			c.Spent = slices.Delete(c.Spent, i, i+1)
		}
		c.start(timeout, started, after, at)
	}
	c.Sort()
}

// Adopt changes c for a value that no event has led to, as in a creation, an override or an
// upgrade. The states that stay active keep their clocks, fired or not. Every timeout that has
// none starts, and every date is set to its field.
func (d *Definition) Adopt(c *Clocks, move *Move, now time.Time) {
	d.stop(c, move)
	for timeout := range d.Covering(move.After) {
		running, spent := indexOf(c.Running, timeout), indexOf(c.Spent, timeout)
		// One that was spent while it had a duration has no date, and stays spent.
		if !timeout.At && running >= 0 || spent >= 0 && (!timeout.At || c.Spent[spent].At.IsZero()) {
			continue
		}
		after, at := d.Evaluate(move.After, timeout)
		switch {
		case spent >= 0 && sameInstant(c.Spent[spent].At, at):
			continue
		case spent >= 0:
			c.Spent = slices.Delete(c.Spent, spent, spent+1)
		case running >= 0:
			c.Running = slices.Delete(c.Running, running, running+1)
		}
		c.start(timeout, now, after, at)
	}
	c.Sort()
}

// stop drops the clocks that a move ends.
func (d *Definition) stop(c *Clocks, move *Move) {
	// Each of them covered the machine before, so it still does unless its state has been left.
	ends := func(clock Clock) bool {
		return d.Stops(move, clock.Timeout) || move.Before == nil && !d.Covers(clock.Timeout, move.After)
	}
	c.Running = slices.DeleteFunc(c.Running, ends)
	if len(c.Spent) == 0 {
		return
	}
	c.Spent = slices.DeleteFunc(c.Spent, func(clock Clock) bool {
		if clock.OutlastsVisit() {
			return move.After.IsFinal()
		}
		return ends(clock)
	})
}

func (c *Clocks) start(timeout *Timeout, now time.Time, after time.Duration, at time.Time) {
	switch {
	case after != 0:
		c.Running = append(c.Running, Clock{timeout, now.Add(after)})
	case !at.IsZero():
		c.Running = append(c.Running, Clock{timeout, at})
	case !timeout.At:
		c.Spent = append(c.Spent, Clock{Timeout: timeout})
	}
}

// sameInstant allows for the microseconds that stores round to.
func sameInstant(a, b time.Time) bool { return a.Sub(b).Abs() < time.Microsecond }
