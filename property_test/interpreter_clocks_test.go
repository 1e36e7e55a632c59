package property_test

import (
	"cmp"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/property_test/testdata/driver"
)

// moveClocks stops and starts clocks once the machine has moved on from left.
func (in *interpreter) moveClocks(left *state, e *event, exited, entered []*state) (started []driver.Clock, stopped []string) {
	starting := slices.Clone(entered)
	for _, s := range filter(left.lineage(), hasTimeout) {
		switch {
		case slices.Contains(exited, s):
			in.features.add(clockStoppedByExit)
		case in.leaf.final:
			in.features.add(clockStoppedByEnd)
		case slices.Contains(s.timeout.resetOn, e):
			in.features.add(clockReset)
			starting = append(starting, s)
		default:
			in.features.add(clockKept)
			continue
		}
		stopped = append(stopped, s.text)
		delete(in.deadlines, s)
	}
	for _, s := range filter(starting, hasTimeout) {
		if after := in.startClock(s); after != 0 {
			started = append(started, driver.Clock{Owner: s.text, Time: after, Event: s.timeout.event.text})
		}
	}
	slices.Sort(stopped)
	slices.SortFunc(started, func(a, b driver.Clock) int { return cmp.Compare(a.Owner, b.Owner) })
	return started, stopped
}

func hasTimeout(s *state) bool { return s.timeout != nil }

func (in *interpreter) startClock(s *state) time.Duration {
	after := time.Duration(s.timeout.after.eval(&env{data: in.data}).Int) * time.Second
	in.features.addIf(zeroDuration, after == 0)
	in.features.addIf(negativeDuration, after < 0)
	if after != 0 {
		in.deadlines[s] = in.now + after
	}
	return after
}

// firingOrder returns the deadlines earliest first, and innermost on a tie.
func (in *interpreter) firingOrder() (clocks []driver.Clock) {
	for _, s := range in.leaf.lineage() {
		if at, ok := in.deadlines[s]; ok {
			in.features.addIf(tiedDeadlines, slices.ContainsFunc(clocks, func(c driver.Clock) bool { return c.Time == at }))
			clocks = append(clocks, driver.Clock{Owner: s.text, Time: at})
		}
	}
	slices.SortStableFunc(clocks, func(a, b driver.Clock) int { return cmp.Compare(a.Time, b.Time) })
	return clocks
}
