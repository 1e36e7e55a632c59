package core

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/sweep"
)

// pollBatch is how many entries one statement of the poller asks about.
const pollBatch = 1000

// waiters holds the calls of Wait. A key that nobody waits on costs nothing.
type waiters struct {
	// size counts them, so that news for nobody takes no lock.
	size atomic.Int64
	// nudge makes the poller look at once.
	nudge chan struct{}

	mu    sync.Mutex
	byKey map[Key][]*waiter
}

// A waiter receives all the news of one key, in order. The mutex of the waiters guards its fields.
type waiter struct {
	notices []notice
	ready   chan struct{}
	// place is its index among the waiters of its key.
	place int
	// expects is the outcome of the latest notice that it was sent ahead of a commit.
	expects *outcome
	// seq is that of its entry, once known. told is the latest version that it has been sent.
	seq  int64
	told uint64
}

// A notice tells a waiter of a new value, or of a removal.
type notice struct {
	entry   *backend.Entry
	removed bool
	// pending is set if the notice was sent ahead of its commit.
	pending *outcome
}

// An outcome is the entry that a commit would leave and, once known is closed, whether it succeeded.
type outcome struct {
	entry     backend.Entry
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

func (ws *waiters) add(key Key) *waiter {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if ws.byKey == nil {
		ws.byKey = map[Key][]*waiter{}
	}
	others := ws.byKey[key]
	w := &waiter{ready: make(chan struct{}, 1), place: len(others)}
	ws.byKey[key] = append(others, w)
	ws.size.Add(1)
	return w
}

// remove gives a waiter's place to the last of its key.
func (ws *waiters) remove(key Key, w *waiter) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.size.Add(-1)
	all := ws.byKey[key]
	last := len(all) - 1
	if last == 0 {
		delete(ws.byKey, key)
		return
	}
	all[last].place = w.place
	all[w.place] = all[last]
	ws.byKey[key] = slices.Delete(all, last, last+1)
}

// tell sends the waiters an announcement, before its commit or after it.
func (ws *waiters) tell(a *announcement, committed bool) {
	if ws.size.Load() == 0 {
		return
	}
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if len(ws.byKey[a.entry.Key]) == 0 {
		return
	}
	if a.outcome == nil {
		a.outcome = &outcome{entry: a.entry}
	}
	n := notice{entry: &a.outcome.entry, removed: a.change.Kind == backend.Removal}
	if !committed {
		a.outcome.known = make(chan struct{})
		n.pending = a.outcome
	}
	ws.send(n)
}

// send never blocks. It is called with the mutex held.
func (ws *waiters) send(n notice) {
	for _, w := range ws.byKey[n.entry.Key] {
		switch {
		case n.pending != nil:
			w.expects = n.pending
		case w.seq == n.entry.Seq:
			w.told = max(w.told, n.entry.Version)
		}
		if n.pending == nil && w.expects != nil && n.entry == &w.expects.entry {
			continue // it has had this notice, ahead of the commit
		}
		w.notices = append(w.notices, n)
		select {
		case w.ready <- struct{}{}:
		default:
		}
	}
}

// next waits for notices. It returns none if ctx or life ends first.
func (ws *waiters) next(ctx, life context.Context, w *waiter) []notice {
	for {
		ws.mu.Lock()
		notices := w.notices
		w.notices = nil
		ws.mu.Unlock()
		if len(notices) > 0 || life.Err() != nil {
			return notices
		}
		select {
		case <-w.ready:
		case <-life.Done():
		case <-ctx.Done():
			return nil
		}
	}
}

// Wait is store.Store's. A waiter holds no connection, and once it is waiting it outlasts a
// failure of the database.
func (s *Store) Wait(ctx context.Context, key Key, cond func(fsmimpl.AnyMachine) bool) (*backend.Entry, error) {
	w := s.waiters.add(key)
	defer s.waiters.remove(key, w)
	nudged := s.Nudged()
	current, err := s.Get(ctx, nil, Target{Key: key})
	if err != nil || cond(current.Machine) {
		return current, err
	}
	s.waiters.mu.Lock()
	w.seq, w.told = current.Seq, current.Version
	s.waiters.mu.Unlock()
	select {
	case <-nudged: // the poller did not know of this entry then
		s.waiters.wakePoller()
	default:
	}
	for {
		notices := s.waiters.next(ctx, s.Life, w)
		if len(notices) == 0 {
			return nil, s.usable(ctx)
		}
		for _, n := range notices {
			switch {
			case n.entry.Seq != current.Seq || n.pending != nil && !n.pending.await(ctx):
			case n.removed:
				return nil, about(backend.ErrNotFound, key)
			case n.entry.Machine == nil:
				return nil, s.corrupt(key, n.entry.Stored.Corrupt)
			case n.entry.Version <= current.Version:
			case cond(n.entry.Machine):
				return n.entry, nil
			default:
				current = n.entry
			}
		}
	}
}

// Nudge says that another process has committed something, so that the store looks at once and
// not at its next poll.
func (s *Store) Nudge() {
	s.nudged.raise()
	s.waiters.wakePoller()
	s.sweeper.WakeBy(backend.Now())
}

func (ws *waiters) wakePoller() {
	select {
	case ws.nudge <- struct{}{}:
	default:
	}
}

// pollForWaiters tells the waiters what other processes have done. While nobody
// waits, it leaves the database alone.
func (s *Store) pollForWaiters() {
	ticker := time.NewTicker(s.options.Poll)
	defer ticker.Stop()
	failures := sweep.FailureLog{Report: func(err error) { s.Report(s.Life, fmt.Errorf("polling for waiters: %w", err)) }}
	for {
		select {
		case <-ticker.C:
		case <-s.waiters.nudge:
		case <-s.Life.Done():
			return
		}
		var err error
		watched := s.waiters.watched()
		for seqs := range slices.Chunk(slices.Collect(maps.Keys(watched)), pollBatch) {
			err = errors.Join(err, s.poll(seqs, watched))
		}
		if s.Life.Err() == nil {
			failures.Note(err)
		}
	}
}

// A watch is the key of an entry that is waited for, and the version that all its waiters have been sent.
type watch struct {
	key  Key
	told uint64
}

func (ws *waiters) watched() map[int64]watch {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	watched := map[int64]watch{}
	for key, waiters := range ws.byKey {
		for _, w := range waiters {
			if other, ok := watched[w.seq]; w.seq != 0 && (!ok || w.told < other.told) {
				watched[w.seq] = watch{key, w.told}
			}
		}
	}
	return watched
}

// poll reads only versions, and then the entries whose versions are new.
func (s *Store) poll(seqs []int64, watched map[int64]watch) error {
	versions, err := s.database.Versions(s.Life, seqs)
	changed := slices.DeleteFunc(seqs, func(seq int64) bool {
		version, exists := versions[seq]
		return exists && version <= watched[seq].told
	})
	if err != nil || len(changed) == 0 {
		return err
	}
	entries, err := s.database.Entries(s.Life, changed)
	if err != nil {
		return err
	}
	s.waiters.mu.Lock()
	defer s.waiters.mu.Unlock()
	for _, seq := range changed {
		n := notice{entry: &backend.Entry{Key: watched[seq].key, Seq: seq}, removed: true}
		if i := slices.IndexFunc(entries, func(e *backend.Entry) bool { return e.Seq == seq }); i >= 0 {
			n = notice{entry: entries[i]}
		}
		s.waiters.send(n)
	}
	return nil
}
