package sqlstore

import (
	"context"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// An edit is the changes to one locked entry. It is the one place where a change of the
// engine's becomes rows.
type edit[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	store   *Store[M, S, E]
	session *session
	*loaded[M, S]
	// stored is the row as it was read, and the next two are what that decodes to.
	stored        row
	storedMachine M
	storedAside   []storedClock
	// touched is whether the row may need writing.
	touched bool
	// trimTo, unless zero, is the latest version that the history may start from.
	trimTo uint64
	// requests holds those of the IDs at hand that the entry has accepted.
	requests map[string]engine.Input
}

func (s *Store[M, S, E]) newEdit(c *session, l *loaded[M, S]) *edit[M, S, E] {
	return &edit[M, S, E]{store: s, session: c, loaded: l, stored: l.row, storedMachine: l.Machine, storedAside: l.aside}
}

// fireDue fires the timeouts that are due. by is nil for the sweeper.
func (ed *edit[M, S, E]) fireDue(ctx context.Context, by *call, now engine.Micros) (failure error) {
	if engine.Next(ed.Deadlines) > now {
		return nil
	}
	if by != nil && ed.session.kind == batch {
		ctx = by.ctx // for its trace alone, since a batch runs no BeforeCommit
	}
	changes := ed.store.engine.FireDue(ctx, engine.Key(ed.key), ed.Entry, now, func(ctx context.Context, change *engine.Change[M, S, E]) (refusal error) {
		if failure == nil {
			refusal, failure = ed.beforeCommit(ctx, change, true)
		}
		return refusal
	})
	for i := range changes {
		ed.apply(by, &changes[i])
	}
	return failure
}

// apply makes a change and records it.
func (ed *edit[M, S, E]) apply(by *call, c *engine.Change[M, S, E]) {
	if c.Move.Ignored && c.Cause == engine.Fired {
		return
	}
	ed.advance(c)
	ed.record(by, c)
}

// advance makes a change in memory.
func (ed *edit[M, S, E]) advance(c *engine.Change[M, S, E]) {
	ed.store.trackUnfired(ed.loaded, c)
	c.Apply(&ed.Entry)
	if ed.touched = true; c.Move.Ignored {
		return
	}
	ed.setValue(c.JSON)
	ed.version, ed.updated, ed.historySpec = int64(ed.Machine.Version()), int64(c.At), ed.spec
	finished := engine.Never
	if ed.Machine.IsFinal() {
		finished = c.At
	}
	ed.finished, ed.expires = moment(finished), moment(finished.Expiry(time.Duration(ed.retention)))
	ed.trimTo = max(ed.trimTo, c.TrimTo)
}

// setValue sets the columns that say what the machine is, in the terms of today's spec.
func (ed *edit[M, S, E]) setValue(encoded string) {
	g := ed.store.engine
	ed.value, ed.state, ed.spec, ed.active = encoded, ed.Machine.State().String(), g.Spec, ""
	if g.Regions {
		ed.active = jsonText(engine.Names(g.Def.Active(ed.Machine)))
	}
}

// record adds a change to the history, and has it announced.
func (ed *edit[M, S, E]) record(by *call, c *engine.Change[M, S, E]) {
	if r := &c.Record; !c.Move.Ignored {
		ed.session.write(insertRecord, ed.seq, int64(r.Version), int64(r.At), orNull(r.Name), r.Args, r.Note, orNull(r.Value))
	}
	ed.session.followers = append(ed.session.followers, &announcement[M, S, E]{store: ed.store, call: by, seq: ed.seq, entry: ed.entry(), change: c})
}

// remember uses up the ID of a request that has been accepted.
func (ed *edit[M, S, E]) remember(r *engine.Request[E]) {
	if r.ID != "" {
		ed.noteRequest(r.ID, r.Input)
		ed.session.write(insertRequest, ed.seq, r.ID, r.Name, r.Args)
	}
}

func (ed *edit[M, S, E]) noteRequest(id string, in engine.Input) {
	if ed.requests == nil {
		ed.requests = map[string]engine.Input{}
	}
	ed.requests[id] = in
}

// save writes what differs from the row as it was read.
func (ed *edit[M, S, E]) save(now engine.Micros) {
	if !ed.touched {
		return
	}
	if ed.store.setClockColumns(ed.loaded, now); ed.row == ed.stored {
		return
	}
	c, groups := ed.session, allGroups
	if c.db.embedded {
		groups = ed.changedGroups()
	}
	c.write(updateEntry+groups, ed.values(groups, ed.seq)...)
	if ed.trimTo > 0 {
		c.write(dropOldRecords, ed.seq, int64(ed.trimTo))
		c.write(startHistory, ed.seq, int64(ed.trimTo))
	}
	ed.saveBeside(now)
}

func (ed *edit[M, S, E]) changedGroups() (groups bulkStatement) {
	if ed.state != ed.stored.state {
		groups |= stateGroup
	}
	if ed.dueColumns != ed.stored.dueColumns {
		groups |= dueGroup
	}
	if ed.otherColumns != ed.stored.otherColumns {
		groups |= otherGroup
	}
	return groups
}

// saveBeside writes the rows that the entry is found by, and tells the sweeper when to wake.
func (ed *edit[M, S, E]) saveBeside(now engine.Micros) {
	s, c := ed.store, ed.session
	c.writeAside(ed.seq, ed.storedAside, ed.aside, now)
	if at := min(engine.Next(ed.Deadlines), engine.Micros(ed.expires)); at != engine.Never {
		c.followers = append(c.followers, onCommit(func() { s.alarm.noLaterThan(at) }))
	}
	if ed.spec != s.engine.Spec {
		return // only its clocks have changed
	}
	var before []indexRow
	switch {
	case ed.stored.seq == 0: // it is new
	case ed.stored.spec != ed.spec || ed.storedMachine.State() == 0:
		c.write(clearIndex, ed.seq)
	default:
		before = s.indexRows(ed.storedMachine)
	}
	after := s.indexRows(ed.Machine)
	for _, r := range before {
		if !slices.Contains(after, r) {
			c.write(deleteIndexRow, ed.seq, r.term, r.state)
		}
	}
	for _, r := range after {
		if !slices.Contains(before, r) {
			c.write(insertIndexRow, ed.seq, r.term, r.state, ed.key.Namespace)
		}
	}
}
