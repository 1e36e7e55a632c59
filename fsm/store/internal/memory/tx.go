package memory

import (
	"context"
	"database/sql"
	"slices"
	"sync"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// A tx implements [backend.Tx]. It changes nothing until it commits.
type tx struct {
	*Backend
	ctx     context.Context
	skips   bool
	held    bool
	creates bool
	slots   []*slot
	entries []*backend.Entry
	added   []*backend.Edit
	removed []*slot
	edits   []*backend.Edit
}

// spare holds transactions that have ended, whose arrays can be used again.
var spare = sync.Pool{New: func() any { return new(tx) }}

// Begin implements [backend.Backend].
func (b *Backend) Begin(ctx context.Context, mode backend.Mode) (backend.Tx, error) {
	t := spare.Get().(*tx)
	t.Backend, t.ctx, t.skips = b, ctx, mode.Skips
	return t, nil
}

func (t *tx) Lock(keys []backend.Key) ([]*backend.Entry, error) {
	return t.lock(len(keys), func(i int) *slot { return t.find(keys[i]) })
}

func (t *tx) LockNumbered(seqs []int64) ([]*backend.Entry, error) {
	return t.lock(len(seqs), func(i int) *slot { return t.numbered[seqs[i]] })
}

func (t *tx) lock(n int, find func(i int) *slot) ([]*backend.Entry, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	first := len(t.entries)
	for i := range n {
		s := find(i)
		for s != nil && s.locked && !t.skips {
			if err := t.await(s); err != nil {
				return nil, err
			}
			s = find(i)
		}
		if s != nil && !s.locked {
			s.locked = true
			t.slots, t.entries = append(t.slots, s), append(t.entries, &s.Entry)
		}
	}
	return t.entries[first:], nil
}

// await releases the mutex until a slot has been unlocked.
func (t *tx) await(s *slot) error {
	if t.creates { // to wait would hold up every other creation
		return backend.ErrLocked
	}
	if s.unlocked == nil {
		s.unlocked = make(chan struct{})
	}
	unlocked := s.unlocked
	t.mu.Unlock()
	defer t.mu.Lock()
	select {
	case <-unlocked:
	case <-t.ctx.Done():
	case <-t.life.Done():
	}
	if t.life.Err() != nil {
		return backend.ErrClosed
	}
	return t.ctx.Err()
}

// slotOf returns a slot that the transaction has locked.
func (t *tx) slotOf(seq int64) *slot {
	if len(t.slots) == 1 {
		return t.slots[0]
	}
	return t.numbered[seq]
}

func (t *tx) Requests(wanted []backend.UsedID) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, used := range wanted {
		wanted[i].Input, wanted[i].Found = t.slotOf(used.Seq).journal.requests[used.ID]
	}
	return nil
}

func (t *tx) Existing(seqs []int64) ([]int64, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(seqs), func(seq int64) bool { return t.numbered[seq] == nil }), nil
}

func (t *tx) HasExpired(key backend.Key, now backend.Micros) (bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.find(key)
	return s != nil && s.Expires() <= now, nil
}

func (t *tx) TakeOwed([]int64) ([]backend.Owed, error) { return nil, nil }

func (t *tx) LockCapacity() error {
	if !t.creates {
		t.creating.Lock()
		t.creates = true
	}
	return nil
}

func (t *tx) Insert(edits []*backend.Edit) error {
	_ = t.LockCapacity() // it cannot fail
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, edit := range edits {
		if s := t.find(edit.Key); s == nil || slices.Contains(t.removed, s) {
			t.seq++
			edit.Seq = t.seq
			t.added = append(t.added, edit)
		}
	}
	return nil
}

func (t *tx) Sizes(scopes []backend.Scope) ([]int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	sizes := make([]int, len(scopes))
	for i, scope := range scopes {
		sizes[i] = t.scopeOf(scope).size
		for _, edit := range t.added {
			if holds(scope, edit.Key) {
				sizes[i]++
			}
		}
		for _, s := range t.removed {
			if holds(scope, s.Key) {
				sizes[i]--
			}
		}
	}
	return sizes, nil
}

func holds(scope backend.Scope, key backend.Key) bool {
	return scope.All || scope.Namespace == key.Namespace
}

func (t *tx) Removable(scope backend.Scope, now backend.Micros, evict bool, limit int) (seqs []int64, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for item := range t.expiries.Ascend() {
		if backend.Micros(item.Key) > now || len(seqs) == limit {
			break
		}
		if s := t.numbered[item.Number]; holds(scope, s.Key) && !slices.Contains(t.removed, s) {
			seqs = append(seqs, s.Seq)
		}
	}
	for finishSeq := range t.scopeOf(scope).states.Ascend(0, maxSeq) {
		if !evict || len(seqs) == limit {
			break
		}
		if s := t.numbered[int64(finishSeq)]; s.Expires() > now && !slices.Contains(t.removed, s) {
			seqs = append(seqs, s.Seq)
		}
	}
	return seqs, nil
}

// DropRecords has nothing to do, because a history of any length is removed at once.
func (t *tx) DropRecords(int64, int) (int, error) { return 0, nil }

func (t *tx) Remove(seqs []int64) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, seq := range seqs {
		t.removed = append(t.removed, t.slotOf(seq))
	}
	return nil
}

func (t *tx) Write(edits []*backend.Edit) error {
	t.edits = edits
	return nil
}

func (t *tx) Hold() error {
	if err := t.ctx.Err(); err != nil && !t.held {
		return err
	}
	t.held = true
	return nil
}

func (t *tx) Call(_ bool, f func(context.Context, *sql.Tx) error) (refusal, failure error) {
	return f(t.ctx, nil), nil
}

func (t *tx) Commit(locked interface{ BeforeCommit() }) error {
	locked.BeforeCommit()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.removed {
		t.remove(s)
	}
	for _, edit := range t.edits {
		var s *slot
		switch {
		case edit.Removed || !edit.Touched:
			continue
		case edit.Before == nil:
			s = t.insert(&edit.Entry)
		default:
			s = t.slotOf(edit.Seq)
			if edit.Version != s.Version || s.Finished == backend.Never {
				t.update(s, &edit.Entry)
			}
		}
		if t.history {
			s.journal.write(edit)
		}
	}
	t.unlock()
	return nil
}

func (t *tx) unlock() {
	for _, s := range t.slots {
		s.locked = false
		if s.unlocked != nil {
			close(s.unlocked)
			s.unlocked = nil
		}
	}
	clear(t.slots)
	t.slots = t.slots[:0]
}

func (t *tx) End(err error) error {
	if len(t.slots) > 0 {
		t.mu.Lock()
		t.unlock()
		t.mu.Unlock()
	}
	if t.creates {
		t.creating.Unlock()
	}
	clear(t.entries)
	*t = tx{slots: t.slots, entries: t.entries[:0]}
	spare.Put(t)
	return err
}
