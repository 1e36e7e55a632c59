// Package memory holds a store's entries in the process, with indexes that keep every
// operation on one entry from scanning the others.
//
// It imports only the standard library, fsmimpl, backend and ordered.
package memory

import (
	"context"
	"slices"
	"sync"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/memory/ordered"
)

// Backend implements [backend.Backend].
type Backend struct {
	def     *fsmimpl.Definition
	history bool
	// life ends the waits for locks.
	life context.Context
	// creating is held by the one transaction that may add entries.
	creating sync.Mutex

	// mu guards what follows, and every slot.
	mu         sync.Mutex
	all        scope
	namespaces map[string]*namespace
	// seq numbers the creations and the finishes, and numbered holds the slots by
	// those numbers.
	seq      int64
	numbered map[int64]*slot
	// A live slot is in deadlines and a finished one in expiries, if at all.
	deadlines, expiries ordered.Heap
}

// A slot is an entry as the backend holds it.
type slot struct {
	backend.Entry
	namespace *namespace
	// finishSeq is its place in the order of eviction, or zero if it may not be evicted.
	finishSeq int64
	// journal is nil in a store without history.
	journal *journal
	// unlocked is closed when the lock is released, if anyone waits for it.
	unlocked chan struct{}
	locked   bool
	// place is its place in the heap of deadlines or of expiries.
	place int32
}

// A journal is a history in its encoded form, which shares nothing with a caller.
type journal struct {
	// records has no gaps in its versions.
	records []backend.Record
	// requests holds those that the entry has accepted, by their IDs.
	requests map[string]backend.Input
}

// New returns an empty backend. No transaction waits for a lock once life has ended.
func New(life context.Context, def *fsmimpl.Definition, history bool) *Backend {
	return &Backend{def: def, history: history, life: life, namespaces: map[string]*namespace{}, numbered: map[int64]*slot{}}
}

// Close implements [backend.Backend].
func (b *Backend) Close() error { return nil }

func (b *Backend) find(key backend.Key) *slot {
	if space := b.namespaces[key.Namespace]; space != nil {
		return space.slots[key.ID]
	}
	return nil
}

// Get implements [backend.Backend].
func (b *Backend) Get(_ context.Context, key backend.Key) (*backend.Entry, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if s := b.find(key); s != nil {
		return new(s.Entry), nil
	}
	return nil, nil
}

// Records implements [backend.Backend].
func (b *Backend) Records(_ context.Context, seq int64, page backend.Page) ([]backend.Record, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.numbered[seq]
	if s == nil {
		return nil, nil
	}
	records := s.journal.records
	first, size := int64(records[0].Version), int64(len(records))
	low, high := min(max(page.Low-first, 0), size), min(max(page.High-first, -1), size-1)+1
	records = records[low:max(low, high)]
	if extra := len(records) - page.Limit; page.Limit > 0 && extra > 0 {
		if page.Newest {
			records = records[extra:]
		} else {
			records = records[:page.Limit]
		}
	}
	records = slices.Clone(records)
	if page.Newest {
		slices.Reverse(records)
	}
	return records, nil
}

func (j *journal) write(edit *backend.Edit) {
	for _, change := range edit.Changes {
		j.records = append(j.records, change.Record)
	}
	for _, used := range edit.UsedIDs {
		if j.requests == nil {
			j.requests = map[string]backend.Input{}
		}
		j.requests[used.ID] = used.Input
	}
	if edit.TrimTo > 0 {
		j.trim(edit.TrimTo)
	}
}

// trim keeps the records from the latest that a history can start from, at or before version.
func (j *journal) trim(version uint64) {
	for i, record := range slices.Backward(j.records) {
		if record.Version <= version && record.Start() != "" {
			j.records = slices.Clone(j.records[i:])
			j.records[0].Input, j.records[0].Checkpoint = backend.Input{Args: record.Start()}, ""
			return
		}
	}
}

// Upcoming implements [backend.Backend].
func (b *Backend) Upcoming(_ context.Context, after backend.Micros) (due, expires backend.Micros, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return firstAfter(&b.deadlines, after), firstAfter(&b.expiries, backend.Always), nil
}

func firstAfter(heap *ordered.Heap, after backend.Micros) backend.Micros {
	for item := range heap.Ascend() {
		if at := backend.Micros(item.Key); at > after {
			return at
		}
	}
	return backend.Never
}

// Due implements [backend.Backend].
func (b *Backend) Due(_ context.Context, after backend.Due, by backend.Micros, limit int) (found []backend.Due, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for item := range b.deadlines.Ascend() {
		due := backend.Due{At: backend.Micros(item.Key), Seq: item.Number}
		if due.At > by || len(found) == limit {
			break
		}
		if due.Compare(after) > 0 {
			found = append(found, due)
		}
	}
	return found, nil
}
