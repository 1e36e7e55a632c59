package visits

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// A model is what one entry should be.
type model struct {
	spec    *Spec
	version uint64
	due     time.Time
	// visits is by active state.
	visits map[string]*visit
	// record is what the history has, and fired the date that each event has last fired for.
	record []string
	fired  map[string]time.Time
}

// A visit is one stay in a state.
type visit struct {
	state   string
	version uint64
	since   time.Time
	// deadlines has the running clocks by event, and started every duration that the visit has had.
	deadlines map[string]time.Time
	started   map[string]bool

	// job is the idempotency key of its work, once that has been seen.
	job      string
	failures int
	// returned is when its last attempt did, or zero. isTold means that an event for it has been taken or refused.
	returned time.Time
	// hasEvent means that the attempt returned one.
	hasEvent, isTold bool
	// ended is when the visit did, or zero.
	ended time.Time
}

func newModel(spec *Spec, due, now time.Time) *model {
	m := &model{spec: spec, due: due, visits: map[string]*visit{}, fired: map[string]time.Time{}}
	m.enter(m.inOpen(nil), true, now)
	return m
}

// inOpen returns the states that are active with those leaves, or for nil with the initial ones.
func (m *model) inOpen(leaves []string) []string {
	states := append([]string{open}, m.spec.regions...)
	if leaves != nil {
		return append(states, leaves...)
	}
	for _, region := range m.spec.regions {
		states = append(states, m.spec.leaves[region][0])
	}
	return states
}

func (m *model) states() []string { return slices.Sorted(maps.Keys(m.visits)) }

// enter begins visits. Afresh, the dates that have fired in those states count for nothing.
func (m *model) enter(states []string, afresh bool, now time.Time) {
	for _, state := range states {
		m.visits[state] = &visit{state: state, version: m.version, since: now, deadlines: map[string]time.Time{}, started: map[string]bool{}}
		for _, t := range m.spec.timeouts[state] {
			if afresh {
				delete(m.fired, t.event)
			}
			m.start(m.visits[state], t, now)
		}
	}
}

// start starts a duration that the visit has not had, or sets a date that has not fired.
func (m *model) start(v *visit, t timeout, now time.Time) {
	switch {
	case t.after != 0 && !v.started[t.event]:
		v.deadlines[t.event], v.started[t.event] = now.Add(t.after), true
	case t.after == 0 && !m.fired[t.event].Equal(m.due):
		v.deadlines[t.event] = m.due
		delete(m.fired, t.event)
	}
}

// startAll starts what the active states lack: every timeout, or only the dates.
func (m *model) startAll(onlyDates bool, now time.Time) {
	for _, v := range m.visits {
		for _, t := range m.spec.timeouts[v.state] {
			if t.after == 0 || !onlyDates {
				m.start(v, t, now)
			}
		}
	}
}

// deadlines returns them all by event.
func (m *model) deadlines() map[string]time.Time {
	all := map[string]time.Time{}
	for _, v := range m.visits {
		maps.Copy(all, v.deadlines)
	}
	return all
}

// firstDeadline returns a time that never comes if there is none.
func (m *model) firstDeadline() time.Time {
	never := time.Date(3000, 1, 1, 0, 0, 0, 0, time.UTC)
	return slices.MinFunc(append(slices.Collect(maps.Values(m.deadlines())), never), time.Time.Compare)
}

// rowFor returns the state whose row takes an event, and its target.
func (m *model) rowFor(event string) (from, to string, ok bool) {
	for state := range m.visits {
		if to, ok := m.spec.rows[row{state, event}]; ok {
			return state, to, true
		}
	}
	return "", "", event == "move_date" && m.visits[done] == nil
}

// move takes an event that the store has recorded, or says why it should not have. date is that of move_date.
func (m *model) move(event string, isTimeout bool, date, now time.Time) error {
	from, to, ok := m.rowFor(event)
	first := m.firstDeadline()
	switch deadline, isRunning := m.deadlines()[event]; {
	case !ok:
		return fmt.Errorf("%s was taken in %v", event, m.states())
	case !isTimeout && !first.After(now):
		return fmt.Errorf("%s got in after the deadline %v", event, first)
	case isTimeout && (!isRunning || deadline.After(now) || deadline.After(first)):
		return fmt.Errorf("%s fired at %v, and the deadlines are %v", event, now, m.deadlines())
	case isTimeout:
		delete(m.visits[from].deadlines, event)
		if !m.visits[from].started[event] {
			m.fired[event] = deadline
		}
	}
	m.version++
	switch {
	case event == "move_date" && !date.Equal(m.due):
		m.due = date
		m.startAll(true, now)
	case to == "":
	case regionOf(to) != "":
		delete(m.visits, from)
		m.enter([]string{to}, true, now)
	default:
		m.leaveFor(to, now)
	}
	return nil
}

func (m *model) leaveFor(to string, now time.Time) {
	if m.visits[open] != nil {
		m.record = slices.DeleteFunc(m.states(), func(state string) bool { return regionOf(state) == "" })
	}
	clear(m.visits)
	switch to {
	case resume:
		m.enter(m.inOpen(m.record), false, now)
	case open:
		m.enter(m.inOpen(nil), true, now)
	default:
		m.enter([]string{to}, true, now)
	}
}

// override puts the machine in states. Those that it is in already keep their visits.
func (m *model) override(states []string, due, now time.Time) {
	m.version++
	m.due = due
	maps.DeleteFunc(m.visits, func(state string, _ *visit) bool { return !slices.Contains(states, state) })
	m.enter(slices.DeleteFunc(slices.Clone(states), func(state string) bool { return m.visits[state] != nil }), false, now)
	m.startAll(false, now)
}

// edit changes the spec. The clocks that it has lost stop at once, and those that it has gained wait for startAll.
func (m *model) edit(spec *Spec) {
	m.spec = spec
	for _, v := range m.visits {
		maps.DeleteFunc(v.deadlines, func(event string, _ time.Time) bool {
			return !slices.ContainsFunc(spec.timeouts[v.state], func(t timeout) bool { return t.event == event })
		})
	}
}
