package core

import (
	"cmp"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// removeExpired removes the entries whose retention has ended, a batch in each transaction. It
// reports whether it removed anything, and the first failure.
func (s *Store) removeExpired() (progress bool, failure error) {
	// The entries that cannot be removed are passed over, so that they hold up none of the rest.
	stuck := map[int64]bool{}
	for s.Life.Err() == nil {
		seqs, removed, err := s.expireAmong(nil, stuck)
		progress = progress || removed
		if removed {
			continue
		}
		// If only one entry has failed, there is none behind it to go on to.
		if err == nil || len(seqs) <= 1 {
			return progress, cmp.Or(failure, err)
		}
		for _, seq := range seqs {
			_, removed, err := s.expireAmong([]int64{seq}, nil)
			progress, failure = progress || removed, cmp.Or(failure, err)
			if !removed {
				stuck[seq] = true
			}
		}
	}
	return progress, failure
}

// expireAmong is one transaction of removeExpired, on seqs or else on the first that have expired and
// are not stuck. If a history is too large for that, it removes only a part of that history.
func (s *Store) expireAmong(seqs []int64, stuck map[int64]bool) (tried []int64, progress bool, err error) {
	err = s.inTransaction(s.Life, backend.Mode{Skips: true, Endless: true}, nil, func(t *transaction) (err error) {
		t.now = backend.Now()
		if seqs == nil {
			seqs, err = t.tx.Removable(backend.Scope{All: true}, t.now, false, len(stuck)+batch.MaxSize)
			if err != nil {
				return err
			}
			seqs = slices.DeleteFunc(seqs, func(seq int64) bool { return stuck[seq] })
			seqs = seqs[:min(len(seqs), batch.MaxSize)]
		}
		entries, err := t.tx.LockNumbered(seqs)
		entries = withinBudget(slices.DeleteFunc(slices.Clone(entries), func(e *backend.Entry) bool { return e.Expires() > t.now }))
		if err != nil || len(entries) == 0 {
			return err
		}
		progress = true
		if historySize(entries[0]) > maxRemovedRecords {
			if dropped, err := t.tx.DropRecords(entries[0].Seq, maxRemovedRecords); err != nil || dropped == maxRemovedRecords {
				return err
			}
		}
		return t.remove(entries)
	})
	return seqs, progress && err == nil, err
}
