package tables

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// Two specs may use the tables side by side. So visits and clocks are stored under the names of their
// states and events, and a process carries along those whose names it does not know.

// A storedVisit is an item of the column visits.
type storedVisit struct {
	State     string             `json:"state"`
	Since     backend.Micros     `json:"since"`
	Version   uint64             `json:"version"`
	Inherited bool               `json:"inherited,omitzero"`
	Jobs      *backend.VisitJobs `json:"jobs,omitzero"`
}

// A storedClock is an item of the column deadlines or, if it is spent, of the column clocks.
type storedClock struct {
	// State is empty for the machine's own. Name is that of the event.
	State string         `json:"state,omitzero"`
	Name  string         `json:"name,omitzero"`
	At    backend.Micros `json:"at,omitzero"`
	Spent bool           `json:"spent,omitzero"`
	// Aside means that the writer did not know it, and has left it in the table of what is waiting.
	Aside bool `json:"aside,omitzero"`
}

// unknown holds the visits and the clocks of a row that this spec lacks.
type unknown struct {
	visits []storedVisit
	clocks []storedClock
}

// decodeVisits gives each active state its visit. One that the spec has gained since the row was written
// counts from the row's last move.
func (t *Tables) decodeVisits(r *row) (err error) {
	var stored []storedVisit
	if r.visits != "" {
		if err = json.Unmarshal([]byte(r.visits), &stored); err != nil {
			stored, err = nil, fmt.Errorf("its visits: %w", err)
		}
	}
	e := &r.entry
	visits := make([]backend.Visit, 0, len(stored))
	find := func(state uint16) int {
		return slices.IndexFunc(visits, func(v backend.Visit) bool { return v.State == state })
	}
	for _, v := range stored {
		state, known, active := t.stateOf(e.Machine, v.State)
		switch merged := find(state); {
		case !known:
			r.unknown.visits = append(r.unknown.visits, v)
			if v.Jobs != nil {
				r.stored.UnknownJobs = append(r.stored.UnknownJobs, v.Jobs)
			}
		case !active:
		case merged >= 0:
			visits[merged].Jobs = cmp.Or(visits[merged].Jobs, v.Jobs)
		default:
			visits = append(visits, backend.Visit{State: state, Since: v.Since, Version: v.Version, Inherited: v.Inherited, Jobs: v.Jobs})
		}
	}
	var room [fsmimpl.UsuallyActive]uint16
	for _, state := range t.Def.AppendStates(room[:0], e.Machine) {
		if find(state) < 0 {
			visits = append(visits, backend.Visit{State: state, Since: e.Updated, Version: e.Version})
		}
	}
	slices.SortFunc(visits, func(a, b backend.Visit) int { return int(a.State) - int(b.State) })
	e.Visits = visits
	return err
}

func (t *Tables) encodeVisits(visits []backend.Visit) []storedVisit {
	stored := make([]storedVisit, len(visits))
	for i, v := range visits {
		stored[i] = storedVisit{t.Def.States[v.State].Name, v.Since, v.Version, v.Inherited, v.Jobs}
	}
	return stored
}

func (t *Tables) decodeClocks(r *row) error {
	defer r.entry.Clocks.Sort()
	for _, column := range [...]string{r.deadlines, r.clocks} {
		if column == "" || column == "[]" {
			continue
		}
		var clocks []storedClock
		if err := json.Unmarshal([]byte(column), &clocks); err != nil {
			return fmt.Errorf("its deadlines: %w", err)
		}
		for _, clock := range clocks {
			t.decodeClock(r, clock)
		}
	}
	return nil
}

func (t *Tables) decodeClock(r *row, stored storedClock) {
	if stored.Aside {
		r.setAside = append(r.setAside, stored)
	}
	m, clocks := r.entry.Machine, &r.entry.Clocks
	state, known, active := t.stateOf(m, stored.State)
	var clock fsmimpl.Clock
	if known {
		clock.Timeout = t.Def.TimeoutOf(state, stored.Name)
	}
	if !stored.Spent || stored.At != 0 {
		clock.At = stored.At.Time()
	}
	switch {
	case clock.Timeout != nil && m != nil:
		t.Def.Restore(clocks, m, clock, stored.Spent)
	case clock.Timeout != nil && stored.Spent:
		clocks.Spent = append(clocks.Spent, clock)
	case clock.Timeout != nil:
		clocks.Running = append(clocks.Running, clock)
	case !known || active || stored.isSpentDate():
		if active && m != nil && len(t.names.states[stored.State]) > 1 {
			// Under the name from before a split, it would pass for a clock of the other parts too.
			stored.State = t.Def.States[state].Name
		}
		r.unknown.clocks = append(r.unknown.clocks, stored)
	}
}

func (c storedClock) isSpentDate() bool { return c.Spent && c.At != 0 }

// keptOf returns what an edit leaves of the visits and clocks that this spec lacks.
func (t *Tables) keptOf(before unknown, edit *backend.Edit) (kept unknown) {
	isLive := edit.Finished == backend.Never
	for _, visit := range before.visits {
		hasWork := visit.Jobs != nil && !visit.Jobs.Done
		if edit.Machine == nil || isLive && (!edit.Upgraded || hasWork) {
			kept.visits = append(kept.visits, visit)
		}
	}
	for _, clock := range before.clocks {
		isLeft := slices.ContainsFunc(edit.Changes, func(c *backend.Change) bool {
			return slices.ContainsFunc(t.names.states[clock.State], func(s uint16) bool { return slices.Contains(c.Move.Exited, s) })
		})
		if isLive && !edit.Upgraded && (!isLeft || clock.isSpentDate()) {
			kept.clocks = append(kept.clocks, clock)
		}
	}
	return kept
}

// encodeClocks sets the columns for an entry's clocks and for those that this spec lacks. It
// returns the ones among the latter that are running.
func (t *Tables) encodeClocks(c *columns, e *backend.Entry, unknown []storedClock) (setAside []storedClock) {
	var running, spent []storedClock
	encode := func(clock fsmimpl.Clock, isSpent bool) storedClock {
		stored := storedClock{State: t.Def.States[clock.Timeout.State].Name, Name: clock.Timeout.Event, Spent: isSpent}
		if !clock.At.IsZero() {
			stored.At = backend.Ceil(clock.At)
		}
		return stored
	}
	for _, clock := range e.Clocks.Running {
		running = append(running, encode(clock, false))
	}
	for _, clock := range e.Clocks.Spent {
		spent = append(spent, encode(clock, true))
	}
	for _, clock := range unknown {
		clock.Aside = !clock.Spent
		if clock.Spent {
			spent = append(spent, clock)
		} else {
			running, setAside = append(running, clock), append(setAside, clock)
		}
	}
	stored := c.deadlines
	c.deadlines, c.clocks = "[]", ""
	if len(running) > 0 {
		c.deadlines = jsonText(running)
	}
	if len(spent) > 0 {
		c.clocks = jsonText(spent)
	}
	if next := e.NextDeadline(); c.deadlines != stored || next == backend.Never {
		// One that has passed is filed under now, because a sweeper may look at long-passed ones less often.
		c.wake = moment(max(next, backend.Now()))
	}
	return setAside
}
