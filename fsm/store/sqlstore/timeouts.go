package sqlstore

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// fireEntries fires the due timeouts of the entries with seqs, in batches. An entry has a
// transaction of its own if the user's functions run in it, or if its batch has failed, so
// that none can hold up the rest.
func (s *Store[M, S, E]) fireEntries(seqs []int64) attempt {
	all := attempt{done: map[int64]bool{}, corrupt: map[int64]*store.CorruptError{}}
	single := seqs
	if len(s.before.commit) == 0 {
		single = s.fireInParts(&all, seqs, maxBatch, batch)
		all.err = nil
	}
	s.fireInParts(&all, single, 1, alone)
	return all
}

// fireInParts adds to all, and returns the seqs of the parts that failed. Each part has a
// goroutine, which PostgreSQL can run beside others and the user's code is free to end.
func (s *Store[M, S, E]) fireInParts(all *attempt, seqs []int64, size int, kind sessionKind) (failed []int64) {
	var mu sync.Mutex
	var parts sync.WaitGroup
	places := make(semaphore, maxBatches)
	if s.db.embedded {
		places = make(semaphore, 1)
	}
	for part := range slices.Chunk(seqs, size) {
		places <- struct{}{}
		parts.Go(func() {
			tried := attempt{err: fsmimpl.ErrGoexit}
			defer func() {
				places.leave()
				mu.Lock()
				defer mu.Unlock()
				if all.err = cmp.Or(tried.err, all.err); tried.err != nil {
					failed = append(failed, part...)
					return
				}
				maps.Copy(all.done, tried.done)
				maps.Copy(all.corrupt, tried.corrupt)
			}()
			tried = s.fireTogether(part, kind)
		})
	}
	parts.Wait()
	return failed
}

// fireTogether passes over an entry that is locked: its holder has fired the timeouts, or
// else the next round will.
func (s *Store[M, S, E]) fireTogether(seqs []int64, kind sessionKind) attempt {
	tried := attempt{done: map[int64]bool{}, corrupt: map[int64]*store.CorruptError{}}
	tried.err = s.db.transactInBulk(s.life, kind, func(ctx context.Context, c *session) error {
		var rows []*row
		if err := c.query(ctx, tryLockNumbered, collect(&rows), jsonText(seqs)); err != nil {
			return err
		}
		now := engine.Now()
		for _, r := range rows {
			l, corrupt := s.decode(r)
			if corrupt != nil {
				tried.corrupt[r.seq] = corrupt
				continue
			}
			if !s.hooks.RoomForTimeout(r.key) {
				continue
			}
			ed := s.newEdit(c, l)
			if err := ed.fireDue(ctx, nil, now); err != nil {
				return err
			}
			// Even if nothing has fired. A deadline that this spec lacks is then set aside.
			ed.touched, tried.done[r.seq] = true, true
			ed.save(now)
		}
		return nil
	})
	return tried
}
