package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// A transaction is the work of one operation, or of a batch of them, on a [backend.Tx].
type transaction struct {
	*Store
	tx   backend.Tx
	ctx  context.Context
	mode backend.Mode
	// outer is the transaction that this one is a part of, if any.
	outer *Outer
	// earlierNews is how much news that had when this one began.
	earlierNews int
	committed   bool
	// now is the time once it has its locks.
	now   backend.Micros
	edits []*backend.Edit
	// owed and notes are for the follower, and inner is the part of other stores that it has called.
	owed  []backend.Owed
	notes []any
	inner *Outer
	// atEnd has the follower's functions that wait for the outcome.
	atEnd []func(committed bool)
	news  news

	// spare is set for the transaction of a [solo].
	spare *solo
}

// A solo is an operation with all that its transaction needs for one change. A store in memory uses
// them again, since to allocate those would take longer than the move.
type solo struct {
	op          operation
	transaction transaction
	edit        backend.Edit
	change      backend.Change
	ops         [1]*operation
	keys        [1]Key
	edits       [1]*backend.Edit
	changes     [1]*backend.Change
	news        [1]announcement
}

var solos = sync.Pool{New: func() any { return new(solo) }}

var (
	// errUndone ends a transaction in which a function has refused the only change, and may have
	// written something. The operation has its verdict.
	errUndone = errors.New("store: the change was refused")
	// errSkipped is the verdict of an operation that has passed over its entry.
	errSkipped = errors.New("store: the entry was passed over")
)

// transact makes one operation in a transaction that it shares with no other.
func (s *Store) transact(ctx context.Context, mode backend.Mode, outer *Outer, op *operation) error {
	op.entry, op.verdict = nil, nil // a batch may have set them
	var err error
	if spare := op.solo; spare != nil {
		t := &spare.transaction
		t.Store, t.ctx, t.spare = s, ctx, spare
		t.edits, t.news, spare.ops[0] = spare.edits[:0], spare.news[:0], op
		err = t.run(func(t *transaction) error { return t.perform(t.spare.ops[:]) })
	} else {
		err = s.inTransaction(ctx, mode, outer, func(t *transaction) error { return t.perform([]*operation{op}) })
	}
	switch {
	case op.check != nil && op.entry != nil && op.entry.NextDeadline() <= backend.Now():
		s.sweeper.Retry(backend.Due{At: op.entry.NextDeadline(), Seq: op.entry.Seq})
	case err != nil && errors.Is(err, errOverCapacity):
		err = s.shrink(op)
		if err == nil {
			return s.transact(ctx, mode, outer, op)
		}
	}
	if err != nil && op.verdict != nil {
		// It may be the cause. It is not wrapped, because a failure must not pass for a refusal.
		err = fmt.Errorf("%w, after the move was refused: %s", err, op.verdict.Error())
	}
	return err
}

// inTransaction commits what work does, unless that fails or panics.
func (s *Store) inTransaction(ctx context.Context, mode backend.Mode, outer *Outer, work func(*transaction) error) error {
	t := &transaction{Store: s, ctx: ctx, mode: mode, outer: outer}
	return t.run(work)
}

func (t *transaction) run(work func(*transaction) error) (err error) {
	outer := t.outer
	if outer != nil {
		t.mode.Outer = &outer.Outer
		t.earlierNews = len(outer.news)
	}
	t.tx, err = t.backend.Begin(t.ctx, t.mode)
	if err != nil {
		return err
	}
	defer func() {
		if err == errUndone { //nolint:errorlint // it is never wrapped
			err = nil
		}
		err = t.tx.End(err)
		for _, f := range t.atEnd {
			f(t.committed)
		}
		if outer != nil && !t.committed {
			// A check may have used another store, whose changes are undone with these.
			outer.news = outer.news[:min(t.earlierNews, len(outer.news))]
		}
	}()
	err = work(t)
	if err != nil {
		return err
	}
	return t.commit()
}

// perform locks the entries of ops, and decides what each one does.
func (t *transaction) perform(ops []*operation) error {
	if len(ops) == 0 {
		return nil
	}
	if ops[0].action == creating {
		return t.create(ops)
	}
	// 2. Lock.
	entries, err := t.lock(ops)
	if err != nil {
		return err
	}
	ops, err = t.claim(ops)
	if err != nil {
		return err
	}
	t.now = backend.Now()
	for _, entry := range entries {
		t.edits = append(t.edits, t.newEdit(entry))
	}
	used, err := t.readUsedIDs(ops)
	if err != nil {
		return err
	}
	// 3. Decide.
	for _, op := range ops {
		if err := t.decide(op, t.editOf(op), used); err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) lock(ops []*operation) ([]*backend.Entry, error) {
	if ops[0].key.ID == "" {
		seqs := make([]int64, len(ops))
		for i, op := range ops {
			seqs[i] = op.seq
		}
		return t.tx.LockNumbered(seqs)
	}
	var keys []Key
	if t.spare != nil {
		keys = t.spare.keys[:0]
	}
	for _, op := range ops {
		if !slices.Contains(keys, op.key) {
			keys = append(keys, op.key)
		}
	}
	return t.tx.Lock(keys)
}

// claim returns the operations whose callers are still there. Those callers then have to stay.
func (t *transaction) claim(ops []*operation) ([]*operation, error) {
	if !t.mode.Shared || !ops[0].Queued() {
		return ops, nil
	}
	return slices.DeleteFunc(ops, func(op *operation) bool { return !op.Claim() }), t.tx.Hold()
}

func (t *transaction) newEdit(entry *backend.Entry) *backend.Edit {
	if t.spare == nil {
		return &backend.Edit{Before: entry, Entry: *entry}
	}
	edit := &t.spare.edit
	edit.Before, edit.Entry, edit.Changes = entry, *entry, t.spare.changes[:0]
	return edit
}

func (t *transaction) newChange(kind backend.Kind) *backend.Change {
	if t.spare == nil || t.spare.change.Kind != "" {
		return &backend.Change{Kind: kind}
	}
	t.spare.change.Kind = kind
	return &t.spare.change
}

// editOf returns nil if an operation's entry has not been locked.
func (t *transaction) editOf(op *operation) *backend.Edit {
	for _, edit := range t.edits {
		if op.seq != 0 && op.seq == edit.Seq || op.seq == 0 && op.key == edit.Key {
			return edit
		}
	}
	return nil
}

// readUsedIDs is a statement of its own, so that it sees all that was committed before the lock came.
func (t *transaction) readUsedIDs(ops []*operation) (used []backend.UsedID, err error) {
	for _, op := range ops {
		if op.request.ID == "" {
			continue
		}
		if edit := t.editOf(op); edit != nil {
			used = append(used, backend.UsedID{Seq: edit.Seq, ID: op.request.ID})
		}
	}
	if len(used) == 0 {
		return nil, nil
	}
	return used, t.tx.Requests(used)
}

// commit writes what has been decided, and tells this process of it.
func (t *transaction) commit() error {
	// 4. Write.
	if err := t.addJobs(); err != nil {
		return err
	}
	if err := t.tx.Write(t.edits); err != nil {
		return err
	}
	// 5. Commit. In another's transaction, the news waits for that.
	if t.outer != nil {
		err := t.tx.Commit(new(news))
		t.committed = err == nil
		if t.committed {
			t.outer.news = append(t.outer.news, t.news...)
		}
		return err
	}
	err := t.tx.Commit(&t.news)
	t.committed = err == nil
	t.news.afterCommit(t.committed)
	return err
}
