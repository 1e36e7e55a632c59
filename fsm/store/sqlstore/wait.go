package sqlstore

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// pollBatch is how many entries one statement of the poller asks about.
const pollBatch = 1000

// A notice tells a waiter of a new value, or of why there will be none.
type notice[M fsm.Machine[S], S fsm.State] struct {
	entry store.Entry[M, S]
	// pending is set if the notice was sent ahead of its commit.
	pending *outcome
	err     error
}

// An outcome is whether a commit succeeded, once known is closed.
type outcome struct {
	known     chan struct{}
	committed bool
}

func (o *outcome) await(ctx context.Context) bool {
	select {
	case <-o.known:
		return o.committed
	case <-ctx.Done():
		return false
	}
}

// Wait implements [store.Store]. A waiter holds no connection, and once it is
// waiting it outlasts a failure of the database.
func (s *Store[M, S, E]) Wait(ctx context.Context, key store.Key, cond func(M) bool) (store.Entry[M, S], error) {
	first, err := s.load(ctx, key)
	if err != nil {
		return store.Entry[M, S]{}, err
	}
	waiter, leave := s.waiters.Add(first.seq)
	defer leave()
	if cond(first.Machine) {
		return first.entry(), nil
	}
	// For what was committed before the waiter was there to be told.
	second, err := s.reload(ctx, first)
	news := waiter.Take()
	if err != nil {
		news = append(news, notice[M, S]{err: err})
	} else {
		news = append(news, notice[M, S]{entry: second.entry()})
	}
	for seen := first.Machine.Version(); len(news) > 0; news = waiter.Next(ctx, s.life) {
		for _, n := range news {
			switch m := n.entry.Machine; {
			case errors.Is(n.err, store.ErrNotFound):
				return store.Entry[M, S]{}, about(store.ErrNotFound, key)
			case n.err != nil:
				return store.Entry[M, S]{}, n.err
			case m.Version() <= seen || n.pending != nil && !n.pending.await(ctx):
			case cond(m):
				return n.entry, nil
			default:
				seen = m.Version()
			}
		}
	}
	return store.Entry[M, S]{}, s.usable(ctx)
}

func (s *Store[M, S, E]) publishRemoval(seq int64) {
	s.waiters.Publish(seq, func() notice[M, S] { return notice[M, S]{err: store.ErrNotFound} })
}

// pollLoop tells the waiters what other processes have done. While nobody
// waits, it leaves the database alone.
func (s *Store[M, S, E]) pollLoop() {
	ticker := time.NewTicker(s.poll)
	defer ticker.Stop()
	failures := s.newFailureLog("polling for waiters")
	for {
		select {
		case <-ticker.C:
		case <-s.life.Done():
			return
		}
		var err error
		seqs := s.waiters.Keys()
		s.told.keepOnly(seqs)
		for batch := range slices.Chunk(seqs, pollBatch) {
			err = errors.Join(err, s.pollEntries(batch))
		}
		failures.note(err)
	}
}

// pollEntries reads only versions, and then the entries whose versions are new.
func (s *Store[M, S, E]) pollEntries(seqs []int64) error {
	// settled holds the entries that are still there and need no more reading.
	settled := make(map[int64]bool, len(seqs))
	err := s.db.query(s.life, readVersions, func(scan scanner) error {
		var seq, version int64
		err := scan(&seq, &version)
		settled[seq] = s.told.has(seq, version)
		return err
	}, jsonText(seqs))
	changed := slices.DeleteFunc(seqs, func(seq int64) bool { return settled[seq] })
	if err != nil || len(changed) == 0 {
		return err
	}
	rows, err := s.db.readRows(s.life, readEntries, jsonText(changed))
	if err != nil {
		return err
	}
	for _, r := range rows {
		var n notice[M, S]
		if l, corrupt := s.decode(r); corrupt != nil {
			n.err = corrupt
		} else {
			n.entry = l.entry()
		}
		s.waiters.Publish(r.seq, func() notice[M, S] { return n })
		s.told.note(r.seq, r.version)
		settled[r.seq] = true
	}
	for _, seq := range changed {
		if !settled[seq] {
			s.publishRemoval(seq)
		}
	}
	return nil
}

// toldVersions holds the latest version that each entry's waiters have been sent, so that
// the poller reads no entry twice, and none that this process has committed.
type toldVersions struct {
	mu       sync.Mutex
	versions map[int64]int64
}

func (t *toldVersions) note(seq, version int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.versions == nil {
		t.versions = map[int64]int64{}
	}
	t.versions[seq] = max(t.versions[seq], version)
}

func (t *toldVersions) has(seq, version int64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	told, ok := t.versions[seq]
	return ok && told >= version
}

func (t *toldVersions) keepOnly(seqs []int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	kept := make(map[int64]int64, len(seqs))
	for _, seq := range seqs {
		if version, ok := t.versions[seq]; ok {
			kept[seq] = version
		}
	}
	t.versions = kept
}
