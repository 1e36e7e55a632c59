package randomspec

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/internal/testkit/driver"
)

// timeouts returns those that cover v.
func (m *Machine) timeouts(v value) (found []*timeout) {
	if v.finished() {
		return nil
	}
	for _, s := range append([]*state{m.root}, v.active...) {
		found = append(found, s.timeouts...)
	}
	return found
}

func (t *timeout) timeIn(v value) time.Duration {
	return time.Duration(t.time.eval(&env{value: v}).Int) * time.Second
}

func (t *timeout) isOwnersFirst() bool { return t == t.owner.timeouts[0] }

// moveClocks stops and starts clocks once the machine has moved on from before.
func (in *interpreter) moveClocks(before value, steps []step) (started []driver.Clock, stopped []string) {
	restarts := func(t *timeout) bool {
		return slices.ContainsFunc(steps, func(s step) bool { return slices.Contains(s.entered, t.owner) })
	}
	running, covering := in.timeouts(before), in.timeouts(in.value)
	var kept []*timeout
	for _, t := range running {
		switch {
		case t.owner == in.root && in.finished():
			in.features.add(clockStoppedByEnd)
		case restarts(t) || !slices.Contains(covering, t):
			in.features.add(clockStoppedByExit)
		case t.at && t.timeIn(before) != t.timeIn(in.value):
			in.features.add(instantChanged)
		case slices.ContainsFunc(steps, func(s step) bool { return !s.ignored && slices.Contains(t.resetOn, s.event) }):
			in.features.add(clockReset)
		default:
			_, pending := in.deadlines[t]
			in.features.add(clockKept)
			in.features.addIf(clockKeptBesideMove, pending && slices.ContainsFunc(steps[0].exited, t.owner.beside))
			in.features.addIf(instantNotRepeated, t.at && !pending && t.timeIn(before) != 0)
			kept = append(kept, t)
			continue
		}
		delete(in.deadlines, t)
	}
	// An owner is stopped only if all its clocks are. Otherwise a clock that stops is listed
	// as started, if need be with no time.
	for _, t := range running {
		if t.isOwnersFirst() && !overlap(t.owner.timeouts, kept) {
			stopped = append(stopped, t.owner.text)
		}
	}
	for _, t := range covering {
		if slices.Contains(kept, t) {
			continue
		}
		runs := in.startClock(t)
		date, hasFired := in.fired[t]
		if hasFired && date == t.timeIn(in.value) && broughtBack(t.owner, steps) {
			// The move alone does not show that the date has fired, so it is still listed as started.
			in.features.add(instantNotResumed)
			delete(in.deadlines, t)
		} else {
			delete(in.fired, t)
		}
		if runs || overlap(t.owner.timeouts, kept) {
			started = append(started, driver.Clock{Owner: t.owner.text, Name: t.event.text, Time: t.timeIn(in.value), At: t.at && runs, Event: t.event.text})
		}
	}
	slices.Sort(stopped)
	slices.SortFunc(started, driver.ByOwner)
	return started, stopped
}

// broughtBack reports whether a history led into s, in the last of the steps that entered it.
func broughtBack(s *state, steps []step) bool {
	for _, step := range slices.Backward(steps) {
		if slices.Contains(step.entered, s) {
			return slices.ContainsFunc(step.histories, func(h *state) bool { return s.inside(h.parent) })
		}
	}
	return false
}

func (in *interpreter) startClock(t *timeout) (runs bool) {
	d := t.timeIn(in.value)
	in.features.addIf(zeroDuration, !t.at && d == 0)
	in.features.addIf(negativeDuration, !t.at && d < 0)
	in.features.addIf(daysDuration, !t.at && d >= 24*time.Hour)
	in.features.addIf(zeroInstant, t.at && d == 0)
	in.features.addIf(pastInstant, t.at && d != 0 && d < in.now)
	switch {
	case d == 0:
		return false
	case t.at:
		in.deadlines[t] = d
	default:
		in.deadlines[t] = in.now + d
	}
	return true
}

// firingOrder returns the running clocks earliest first. On a tie they go in the order
// in which their states would be left, which has the innermost first, and then
// in the order of their list.
func (in *interpreter) firingOrder() []*timeout {
	return slices.SortedFunc(maps.Keys(in.deadlines), func(a, b *timeout) int {
		in.features.addIf(tiedDeadlines, in.deadlines[a] == in.deadlines[b])
		return cmp.Or(cmp.Compare(in.deadlines[a], in.deadlines[b]), cmp.Compare(b.owner.order, a.owner.order),
			cmp.Compare(slices.Index(a.owner.timeouts, a), slices.Index(b.owner.timeouts, b)))
	})
}

// due returns the first clock that has run out, or nil.
func (in *interpreter) due() *timeout {
	if clocks := in.firingOrder(); len(clocks) > 0 && in.deadlines[clocks[0]] <= in.now {
		return clocks[0]
	}
	return nil
}

func (in *interpreter) fireTimeout(t *timeout) driver.Observation {
	in.features.add(timeoutFired)
	in.features.addIf(namedTimeoutFired, !t.isOwnersFirst())
	in.features.addIf(instantFired, t.at)
	in.features.addIf(timeoutWithArguments, len(t.event.args) > 0)
	if t.at {
		in.fired[t] = in.deadlines[t]
	}
	in.deadlines = maps.Clone(in.deadlines)
	delete(in.deadlines, t)
	return in.fire(occurrence{event: t.event})
}
