package sqlstore

import (
	"encoding/json"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// An entry's clocks are in two columns. The first release reads only deadlines, takes
// any item there for a state's one timeout, and finds it by due_at. So that column has
// just the first timeouts that the writer's spec knows. The rest are set aside in clocks,
// and are found through a table by their names, so only by a process that knows them.

// A storedClock is an item of either column. It has no state if it is the machine's own.
type storedClock struct {
	State string        `json:"state,omitempty"`
	Name  string        `json:"name,omitempty"`
	At    engine.Micros `json:"at,omitzero"`
	// Spent means that it has fired in this visit to its state, or had no duration. That
	// tells it from a clock that the spec has gained since. A timeout with "at" is spent
	// only for the instant in At.
	Spent bool `json:"spent,omitzero"`
}

func (c storedClock) number() int64 { return engine.Hash(c.State, c.Name) }

func parseClocks(column string) (clocks []storedClock, err error) {
	if column != "" && column != "[]" {
		err = json.Unmarshal([]byte(column), &clocks)
	}
	return clocks, err
}

// ownerOf returns the active state that a clock belongs to. over means that it is known to
// have been left; a state that the spec lacks may be a parent that it will gain.
func (s *Store[M, S, E]) ownerOf(m M, clock storedClock) (owner S, found, over bool) {
	candidates := s.names.states[clock.State]
	i := slices.IndexFunc(candidates, func(state S) bool { return state == 0 || m.In(state) })
	if m.IsFinal() || i < 0 {
		return 0, false, m.IsFinal() || len(candidates) > 0
	}
	return candidates[i], true, false
}

// timeoutOf returns the timeout of today's spec that a clock is for, if that covers m.
func (s *Store[M, S, E]) timeoutOf(m M, clock storedClock) *fsmimpl.TypedClock[S, E] {
	owner, found, _ := s.ownerOf(m, clock)
	if !found {
		return nil
	}
	table := s.engine.Def.Table()
	if event, ok := table.Event(clock.Name); ok {
		clock.Name = event.Name
	}
	timeouts := table.Clocks(owner)
	if i := slices.IndexFunc(timeouts, func(t fsmimpl.TypedClock[S, E]) bool { return t.Name == clock.Name }); i >= 0 {
		return &timeouts[i]
	}
	return nil
}

func isRunning[S fsm.State, E fsm.Event](deadlines []fsm.Deadline[S], t *fsmimpl.TypedClock[S, E]) bool {
	return slices.ContainsFunc(deadlines, func(d fsm.Deadline[S]) bool { return d.State == t.State && d.Name == t.Name })
}

// readClocks sets l's deadlines and unfired clocks from its columns.
func (s *Store[M, S, E]) readClocks(l *loaded[M, S]) error {
	first, err := parseClocks(l.deadlines)
	if err != nil {
		return err
	}
	if l.aside, err = parseClocks(l.clocks); err != nil {
		return err
	}
	// In this order, because the first release may have restarted one that is also aside.
	for _, clocks := range [][]storedClock{first, l.aside} {
		for _, clock := range clocks {
			owner, found, over := s.ownerOf(l.Machine, clock)
			if found && slices.Contains(s.names.split, clock.State) {
				// Under the name from before the split, it would pass for a clock of the other parts too.
				clock.State = s.names.of[owner][0]
			}
			switch timeout := s.timeoutOf(l.Machine, clock); {
			case over || timeout != nil && isRunning(l.Deadlines, timeout):
			case timeout != nil && !clock.Spent:
				l.Deadlines = append(l.Deadlines, fsm.Deadline[S]{State: timeout.State, Name: timeout.Name, At: clock.At.Time()})
			case !slices.ContainsFunc(l.unfired, func(c storedClock) bool { return c.State == clock.State && c.Name == clock.Name }):
				l.unfired = append(l.unfired, clock)
			}
		}
	}
	l.Deadlines = s.engine.Standing(l.Machine, l.Deadlines)
	return nil
}

// covering returns the timeouts that cover m.
func (s *Store[M, S, E]) covering(m M) (timeouts []*fsmimpl.TypedClock[S, E]) {
	if m.IsFinal() || s.names.clocks == "[]" {
		return nil
	}
	table := s.engine.Def.Table()
	for _, state := range s.engine.Def.Active(m) {
		for ; ; state = table.States[state].Parent {
			clocks := table.Clocks(state)
			for i := range clocks {
				if !slices.Contains(timeouts, &clocks[i]) {
					timeouts = append(timeouts, &clocks[i])
				}
			}
			if state == 0 {
				break
			}
		}
	}
	return timeouts
}

func (s *Store[M, S, E]) clockFor(state S, name string) storedClock {
	return storedClock{State: s.names.of[state][0], Name: name}
}

// trackUnfired updates l's unfired clocks for a change that is about to be applied to it.
func (s *Store[M, S, E]) trackUnfired(l *loaded[M, S], c *engine.Change[M, S, E]) {
	m, afresh := c.Move.After, c.Cause == engine.Created || c.Cause == engine.Overridden
	if c.Move.Ignored {
		m = l.Machine
	}
	l.unfired = slices.DeleteFunc(l.unfired, func(clock storedClock) bool {
		owner, found, over := s.ownerOf(m, clock)
		timeout := s.timeoutOf(m, clock)
		return over || found && slices.Contains(c.Move.Exited, owner) || timeout != nil && (afresh || isRunning(c.Deadlines, timeout))
	})
	for _, timeout := range s.covering(m) {
		if !isRunning(c.Deadlines, timeout) && (afresh || isRunning(l.Deadlines, timeout) || slices.Contains(c.Move.Entered, timeout.State)) {
			spent := s.clockFor(timeout.State, timeout.Name)
			if spent.Spent = true; timeout.At {
				spent.At = s.engine.Instant(m, timeout)
			}
			if spent.At != engine.Never {
				l.unfired = append(l.unfired, spent)
			}
		}
	}
}

// setClockColumns is the reverse of readClocks. A deadline that has passed is filed under
// now, because a sweeper looks at long-passed ones less often.
func (s *Store[M, S, E]) setClockColumns(l *loaded[M, S], now engine.Micros) {
	var first []storedClock
	aside := slices.Clip(l.unfired)
	for _, deadline := range l.Deadlines {
		clock := s.clockFor(deadline.State, deadline.Name)
		if clock.At = engine.Ceil(deadline.At); clock.Name == "" {
			first = append(first, clock)
		} else {
			aside = append(aside, clock)
		}
	}
	l.deadlines, l.due, l.aside, l.clocks = jsonText(first), never, slices.Clone(aside), ""
	if len(first) > 0 {
		l.due = moment(max(first[0].At, now))
	}
	if len(aside) > 0 {
		l.clocks = jsonText(aside)
	}
}

// writeAside brings the table of the deadlines that are set aside from one value of an
// entry's clocks column to the next.
func (c *session) writeAside(seq int64, from, to []storedClock, now engine.Micros) {
	if slices.Equal(from, to) {
		return
	}
	running := func(clocks []storedClock) map[int64]engine.Micros {
		deadlines := map[int64]engine.Micros{}
		for _, clock := range clocks {
			if !clock.Spent {
				deadlines[clock.number()] = clock.At
			}
		}
		return deadlines
	}
	before := running(from)
	for number, at := range running(to) {
		if was, ok := before[number]; !ok || was != at {
			c.write(setDue, seq, number, int64(max(at, now)))
		}
		delete(before, number)
	}
	for number := range before {
		c.write(deleteDue, seq, number)
	}
}
