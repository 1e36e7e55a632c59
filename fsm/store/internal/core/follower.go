package core

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// A Follower adds the jobs that follow a store's changes, in their transactions. Package riverwork
// implements it. Its methods run in batches, so they must not wait for anything but the database.
type Follower interface {
	// Plan is shown each change before it is made, with the entry that it leads to, which has no Seq
	// yet if it is new. It may replace that entry's Visits and Parent, and set the change's Jobs. It has
	// no other effect, since the change may yet be dropped. Its error refuses the change.
	// For an upgrade that makes no move, change is nil.
	Plan(ctx context.Context, entry *backend.Entry, change *backend.Change) error
	// Write is called once in a transaction, before the entries are written. Its error fails that.
	Write(ctx context.Context, w *Writing) error
}

// A Writing is a transaction that is about to commit.
type Writing struct {
	// Edits has every entry that is locked. The follower may replace an entry's Visits and Parent, and
	// must then set Touched.
	Edits []*backend.Edit
	// Owed is what other processes could not add. Those of its entries that exist are among Edits.
	Owed []backend.Owed
	// Notes has those of the [Amend] and [Fire] calls that have succeeded.
	Notes []any

	t *transaction
}

// SetFollower fails once the store has been used.
func (s *Store) SetFollower(f Follower) error {
	return s.whileUnused("Attach", func() { s.follower = f })
}

// Follower returns the one that has been set, or nil.
func (s *Store) Follower() Follower {
	s.setup.Lock()
	defer s.setup.Unlock()
	return s.follower
}

// noteParent gives a change its entry's parent. Every process marks a child's end, whatever its jobs, so
// exactly one change has that mark.
func (p *proposal) noteParent() {
	if p.entry.Parent == nil {
		return
	}
	if !p.entry.Parent.Ended && (p.entry.Finished != backend.Never || p.change.Kind == backend.Removal) {
		p.entry.Parent = new(*p.entry.Parent)
		p.entry.Parent.Ended, p.change.EndsChild = true, true
	}
	p.change.Parent = p.entry.Parent
}

// IsJoined reports whether the transaction is a part of another's.
func (w *Writing) IsJoined() bool { return w.t.outer != nil }

// Call gives f the SQL transaction. That has a cost, so it is only for a follower with something to write.
func (w *Writing) Call(f func(context.Context, *sql.Tx) error) error {
	refusal, failure := w.t.tx.Call(false, f)
	return errors.Join(refusal, failure)
}

// Carry has a statement run with the transaction's own writes. It is only for PostgreSQL, and only for one.
func (w *Writing) Carry(s *backend.Statement) { w.t.tx.(backend.Carrier).Carry(s) }

// Outer returns the transaction that Call has given, for other stores to take part in.
func (w *Writing) Outer(tx *sql.Tx) *Outer {
	if w.t.outer != nil {
		return w.t.outer
	}
	if w.t.inner == nil {
		w.t.inner = Join(tx)
	}
	return w.t.inner
}

// AfterCommit has f told whether the transaction has committed. It must be quick. It may never be
// told if the transaction is joined.
func (w *Writing) AfterCommit(f func(committed bool)) {
	if w.IsJoined() {
		w.t.news = append(w.t.news, announcement{after: f})
	} else {
		w.t.atEnd = append(w.t.atEnd, f)
	}
}

func (t *transaction) addJobs() error {
	touched := slices.ContainsFunc(t.edits, func(edit *backend.Edit) bool { return edit.Touched })
	if t.follower == nil || !touched && len(t.owed)+len(t.notes) == 0 {
		return nil
	}
	err := t.follower.Write(t.ctx, &Writing{Edits: t.edits, Owed: t.owed, Notes: t.notes, t: t})
	if t.inner != nil {
		t.news = append(t.news, t.inner.news...)
		t.atEnd = append(t.atEnd, func(bool) { go t.inner.runHooks() })
	}
	return err
}

// takeOwed takes the jobs that are owed for those of entries that the transaction has locked, or that have gone.
func (t *transaction) takeOwed(entries []backend.Due, ops []*operation) (err error) {
	var seqs, missing []int64
	for i, due := range entries {
		switch {
		case !due.Owed:
		case errors.Is(ops[i].verdict, errSkipped):
			missing = append(missing, due.Seq)
		case ops[i].verdict == nil && !ops[i].Alone || ops[i].foundNothing():
			seqs = append(seqs, due.Seq)
		}
	}
	if len(missing) > 0 {
		locked, err := t.tx.Existing(missing)
		if err != nil {
			return err
		}
		for _, op := range ops {
			if slices.Contains(missing, op.seq) && !slices.Contains(locked, op.seq) {
				seqs = append(seqs, op.seq)
				op.Alone, op.verdict = false, nil
			}
		}
	}
	if len(seqs) > 0 {
		t.owed, err = t.tx.TakeOwed(seqs)
	}
	return err
}

// A Target is one entry for good: it is not found once another has its key.
type Target struct {
	Key Key
	Seq int64
}

// Amend lets f change what the follower keeps in an entry, also in one that does not decode. f must
// replace the entry's Visits or Parent and set Touched, or else change nothing. It may be called more than once.
// Unless it fails, the follower's Write gets note.
func (s *Store) Amend(ctx context.Context, target Target, f func(*backend.Edit) error, note any) error {
	_, err := s.run(&operation{Call: batch.Call{Ctx: ctx}, action: amending, key: target.Key, seq: target.Seq, shares: true, prepare: f, note: note})
	return err
}

// IsTimeoutFailure reports whether an event was not tried, because a timeout that is due has failed.
func IsTimeoutFailure(err error) bool {
	_, failed := errors.AsType[*timeoutError](err)
	return failed
}

// A Tracer watches what no wrapper of a store can see. Each function that starts
// something returns its context, and the function that ends it.
type Tracer struct {
	// Timeout starts the move of a timeout, BeforeCommit included.
	Timeout func(context.Context, Timeout) (context.Context, func(error))
	// Save returns the trace of a move in a form that a job can keep.
	Save func(context.Context) map[string]string
	// Job starts an attempt at a job.
	Job func(context.Context, Job) (context.Context, func(error))
}

// A Timeout is one that is about to fire.
type Timeout struct {
	Key          Key
	State, Event string
	Late         time.Duration
}

// A Job is one that is about to run.
type Job struct {
	Key Key
	// Kind is River's without its prefix, and Name that of the state or of the notice.
	Kind, Name string
	Number     int64
	Attempt    int
	// Trace is what [Tracer.Save] returned.
	Trace map[string]string
}
