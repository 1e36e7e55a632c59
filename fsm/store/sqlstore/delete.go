package sqlstore

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// Delete implements [store.Store]. It can remove a finished entry that no
// longer decodes.
func (s *Store[M, S, E]) Delete(ctx context.Context, key store.Key) error {
	return s.delete(ctx, nil, key, false)
}

// Purge implements [store.Store].
func (s *Store[M, S, E]) Purge(ctx context.Context, key store.Key) error {
	return s.delete(ctx, nil, key, true)
}

func (s *Store[M, S, E]) delete(ctx context.Context, tx *Tx, key store.Key, evenLive bool) error {
	op := &operation[M, S, E]{call: call{ctx: ctx, key: key}, evenCorrupt: true}
	if err := s.accept(&op.call); err != nil {
		return err
	}
	op.act = func(ctx context.Context, ed *edit[M, S, E], now engine.Micros) error {
		if !evenLive && ed.finished == never {
			if op.verdict = op.corrupt; op.verdict != nil {
				return nil
			}
			// A timeout that is due may finish it.
			if s.hooks.RoomForTimeout(key) {
				if err := ed.fireDue(ctx, &op.call, now); err != nil {
					return err
				}
			}
			if ed.finished == never {
				op.verdict = about(store.ErrNotFinal, key)
				return nil
			}
		}
		// What the timeouts would write goes with the entry.
		clear(ed.session.pending[:])
		ed.touched = false
		_, err := s.remove(ctx, ed.session, deleteEntry, ed.seq)
		return err
	}
	_, err := s.run(tx, op, false)
	return err
}

// remove runs a statement that deletes entries, and returns how many it did.
// The tables' triggers see to the history, the counts and the rest.
func (s *Store[M, S, E]) remove(ctx context.Context, c *session, st statement, args ...any) (int, error) {
	var removed int
	err := c.query(ctx, st, func(scan scanner) error {
		var seq int64
		removed++
		c.wrote = true
		c.followers = append(c.followers, onCommit(func() { s.publishRemoval(seq) }))
		return scan(&seq)
	}, args...)
	return removed, err
}
