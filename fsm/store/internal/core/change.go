package core

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// A proposal is a change that has been worked out and not yet made, with the entry that it leads to.
type proposal struct {
	change *backend.Change
	entry  backend.Entry
	// spends means that the change is the move of the entry's first deadline.
	spends bool
	// trimTo, unless zero, is the latest version that the history may then start from.
	trimTo uint64
}

// propose works out the move that a request makes, or returns why there is none.
func (t *transaction) propose(p *proposal, edit *backend.Edit, r *request) (err error) {
	if t.Def.FillsTime {
		if err := t.setEvent(r, t.Def.FillTime(r.event, t.now.Time())); err != nil {
			return err
		}
	}
	p.change = t.newChange(backend.Move)
	move := &p.change.Move
	if err := t.Def.Apply(move, edit.Machine, r.event); err != nil {
		return err
	}
	if !move.Ignored {
		if move.After, p.change.JSON, err = t.throughJSON(move.After); err != nil {
			return err
		}
	}
	t.advance(p, edit)
	return nil
}

// advance sets the entry that p's move leads to.
func (t *transaction) advance(p *proposal, edit *backend.Edit) {
	p.entry = edit.Entry
	if t.Def.Timed {
		clocks := scratchCopy(&edit.Clocks)
		if p.spends {
			t.Def.Spend(clocks, edit.Machine)
		}
		t.Def.Advance(clocks, &p.change.Move, t.now.Time)
		p.entry.Clocks = keepClocks(clocks, &edit.Clocks)
	}
	if !p.change.Move.Ignored {
		t.arrive(p)
	}
}

// proposeValue works out the change to a value that no event has led to.
func (t *transaction) proposeValue(p *proposal, edit *backend.Edit, m fsmimpl.AnyMachine) (err error) {
	p.change = new(backend.Change)
	if m, p.change.JSON, err = t.throughJSON(m); err != nil {
		return err
	}
	t.adopt(p, edit, m)
	t.arrive(p)
	return nil
}

// adopt sets p's move to the one that replaces the edit's machine with m, and sets p's clocks.
func (t *transaction) adopt(p *proposal, edit *backend.Edit, m fsmimpl.AnyMachine) {
	active := make([]uint16, 0, fsmimpl.UsuallyActive)
	for _, visit := range edit.Visits {
		active = append(active, visit.State)
	}
	p.change.Move = t.Def.Replace(edit.Machine, active, m)
	p.entry = edit.Entry
	if t.Def.Timed {
		clocks := scratchCopy(&edit.Clocks)
		t.Def.Adopt(clocks, &p.change.Move, t.now.Time())
		p.entry.Clocks = keepClocks(clocks, &edit.Clocks)
	}
}

// arrive gives p's entry the machine after its move. This is the one rule for visits: those of
// the states that the move leaves end, those of the states that it enters begin, and the rest last.
func (t *transaction) arrive(p *proposal) {
	move, entry := &p.change.Move, &p.entry
	entry.Machine, entry.Version = move.After, move.After.Version()
	entry.Updated = max(entry.Updated, t.now) // another host's clock may be ahead of this one's
	entry.OtherSpec, entry.Restated = false, false
	entry.Finished = backend.Never
	if move.After.IsFinal() {
		entry.Finished = entry.Updated
	}
	if len(move.Exited)+len(move.Entered) == 0 {
		return
	}
	var room [fsmimpl.UsuallyActive]uint16
	active := t.Def.AppendStates(room[:0], move.After)
	visits := make([]backend.Visit, len(active))
	for i, state := range active {
		visits[i] = backend.Visit{State: state, Since: entry.Updated, Version: entry.Version}
		lasting := slices.IndexFunc(entry.Visits, func(v backend.Visit) bool { return v.State == state })
		if lasting >= 0 && !slices.Contains(move.Entered, state) {
			visits[i] = entry.Visits[lasting]
		}
	}
	p.change.Ended = endedJobs(entry.Visits, visits)
	entry.Visits = visits
}

// endedJobs returns the visits with jobs that are among before and not among after.
func endedJobs(before, after []backend.Visit) (ended []backend.Visit) {
	for _, visit := range before {
		if visit.Jobs != nil && !slices.Contains(after, visit) {
			ended = append(ended, visit)
		}
	}
	return ended
}

// scratchClocks holds the *fsmimpl.Clocks that changes are worked out in.
var scratchClocks = sync.Pool{New: func() any { return new(fsmimpl.Clocks) }}

// scratchCopy returns clocks that may be changed. keepClocks must follow.
func scratchCopy(from *fsmimpl.Clocks) *fsmimpl.Clocks {
	clocks := scratchClocks.Get().(*fsmimpl.Clocks)
	clocks.Copy(from)
	return clocks
}

// keepClocks returns scratch as an entry keeps it: rounded up to microseconds, and in the arrays of
// before where it has not changed.
func keepClocks(scratch, before *fsmimpl.Clocks) fsmimpl.Clocks {
	defer scratchClocks.Put(scratch)
	for _, list := range [][]fsmimpl.Clock{scratch.Running, scratch.Spent} {
		for i := range list {
			if at := &list[i].At; !at.IsZero() && (at.Nanosecond()%1000 != 0 || at.Location() != time.UTC) {
				*at = backend.Ceil(*at).Time()
			}
		}
	}
	scratch.Sort() // some may now be tied
	keep := func(list, before []fsmimpl.Clock) []fsmimpl.Clock {
		switch n := len(list); {
		case n == 0:
			return nil // an empty slice of before would keep its array
		case n <= len(before) && slices.Equal(list, before[:n]):
			return before[:n:n]
		default:
			return append(make([]fsmimpl.Clock, 0, n), list...)
		}
	}
	return fsmimpl.Clocks{Running: keep(scratch.Running, before.Running), Spent: keep(scratch.Spent, before.Spent)}
}

// record sets the item that p adds to the history. note says what brought the change about.
func (t *transaction) record(p *proposal, edit *backend.Edit, r *request, note backend.Note) {
	c := p.change
	c.Record = backend.Record{Version: p.entry.Version, At: p.entry.Updated, Input: r.Input}
	if !t.options.History {
		return
	}
	note.Spec, note.Restated = t.spec, edit.Restated
	note.ID, note.Actor, note.Reason = r.ID, r.Actor, r.Reason
	if c.Kind != backend.Creation {
		note.Exited, note.Entered = t.Def.Names(c.Move.Exited), t.Def.Names(c.Move.Entered)
		note.Held, note.Steps = c.Move.Deferred, t.stepsOf(&c.Move)
	}
	if note.Override && edit.Machine != nil {
		note.Replaced, _ = edit.Machine.MarshalJSON() // without it, the record only says less
	}
	text, _ := json.Marshal(new(note)) // it holds only strings, numbers and a machine's JSON
	c.Record.Note = string(text)
	limit := uint64(edit.MaxHistory)
	trims := limit > 0 && c.Record.Version%limit == 0 && c.Record.Version >= limit
	if trims {
		p.trimTo = c.Record.Version - limit
	}
	if r.Name != "" && (trims || edit.OtherSpec) {
		c.Record.Checkpoint = c.JSON
	}
}

func (s *Store) stepsOf(move *fsmimpl.Move) (steps []backend.Step) {
	for i := range move.Steps {
		step := &move.Steps[i]
		steps = append(steps, backend.Step{Exited: s.Def.Names(step.Exited), Entered: s.Def.Names(step.Entered)})
		if !step.Automatic && step.Event != nil {
			steps[i].Event = step.Event.EventName()
		}
	}
	return steps
}

// throughJSON returns what the JSON form of m decodes to, and that form. A store without history
// goes on with m itself.
func (s *Store) throughJSON(m fsmimpl.AnyMachine) (fsmimpl.AnyMachine, string, error) {
	if !s.options.History {
		return m, "", nil
	}
	encoded, err := s.Def.Encode(m)
	if err == nil {
		m, err = s.Def.Decode(encoded)
	}
	if err != nil {
		return nil, "", Invalid("the value cannot be stored: %v", err)
	}
	return m, encoded, nil
}
