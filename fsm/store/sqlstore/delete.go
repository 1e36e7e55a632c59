package sqlstore

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// Delete implements [store.Store]. It can remove a finished entry that no
// longer decodes.
func (s *Store[M, S, E]) Delete(ctx context.Context, key store.Key) error {
	return s.delete(ctx, s.db.transact, key)
}

func (s *Store[M, S, E]) delete(caller context.Context, in transact, key store.Key) error {
	if err := s.begin(caller, key); err != nil {
		return err
	}
	var removed int
	err := in(caller, func(ctx context.Context, c *session) error {
		r, now, err := findRow(ctx, c, lockEntry, key)
		if err != nil {
			return err
		}
		if engine.Micros(r.finished) == engine.Never {
			// A timeout that is due may finish it.
			ed := &edit[M, S, E]{store: s, caller: caller}
			if err := ed.open(c, r, now); err != nil {
				return err
			}
			if err := ed.save(ctx); err != nil {
				return err
			}
		}
		removed, err = s.remove(ctx, c, deleteEntry, r.seq)
		return err
	})
	if err == nil && removed == 0 {
		return about(store.ErrNotFinal, key)
	}
	return err
}

// remove runs a statement that deletes entries, and returns how many it did.
// The tables' triggers see to the history and the counts.
func (s *Store[M, S, E]) remove(ctx context.Context, c *session, st statement, args ...any) (int, error) {
	var removed int
	err := c.query(ctx, st, func(scan scanner) error {
		var seq int64
		removed++
		c.wrote = true
		c.effects = append(c.effects, onCommit(func() { s.publishRemoval(seq) }))
		return scan(&seq)
	}, args...)
	return removed, err
}
