package sqlstore

import (
	"cmp"
	"context"
	"database/sql"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// Create implements [store.Store].
func (s *Store[M, S, E]) Create(ctx context.Context, key store.Key, m M) (store.Entry[M, S], error) {
	return s.create(ctx, s.db.transact, key, m, store.Policy{})
}

// CreateWith implements [store.Store]. Creations under a capacity take turns,
// across all processes.
func (s *Store[M, S, E]) CreateWith(ctx context.Context, key store.Key, m M, policy store.Policy) (store.Entry[M, S], error) {
	return s.create(ctx, s.db.transact, key, m, policy)
}

func (s *Store[M, S, E]) create(ctx context.Context, in transact, key store.Key, m M, policy store.Policy) (store.Entry[M, S], error) {
	limits, badPolicy := request.Policy(policy).Over(request.Policy(s.policy))
	value, badValue := s.engine.Admit(m)
	if err := cmp.Or(badPolicy, badValue, s.begin(ctx, key)); err != nil {
		return store.Entry[M, S]{}, err
	}
	limited := limits.Capacity != store.Unlimited || limits.NamespaceCapacity != store.Unlimited
	l := &loaded[M, S]{row: &row{key: key, retention: int64(limits.Retention)}}
	err := in(ctx, func(ctx context.Context, c *session) error {
		if limited {
			if err := c.exec(ctx, lockCapacity); err != nil {
				return err
			}
		}
		now := engine.Now()
		l.created = int64(now)
		l.setValue(value, now)
		l.setClocks(s.engine.Start(value.Machine, now))
		if err := s.insert(ctx, c, l.row, !limits.NoEvict); err != nil || !limited {
			return err
		}
		return s.makeRoom(ctx, c, l.row, limits)
	})
	if err != nil {
		return store.Entry[M, S]{}, err
	}
	return l.entry(), nil
}

// insert adds r, with the first record of its history, and sets its seq.
func (s *Store[M, S, E]) insert(ctx context.Context, c *session, r *row, evictable bool) error {
	args := r.changing(r.key.Namespace, r.key.ID, r.retention, evictable)
	err := c.query(ctx, insertEntry, into(&r.seq), args...)
	if err == nil && r.seq == 0 {
		// What holds the key may have expired and not been swept yet.
		if _, err = s.remove(ctx, c, deleteIfExpired, r.key.Namespace, r.key.ID, r.created); err == nil {
			err = c.query(ctx, insertEntry, into(&r.seq), args...)
		}
	}
	if err != nil {
		return err
	}
	if r.seq == 0 {
		return about(store.ErrDuplicate, r.key)
	}
	c.wrote = true
	s.wakeFor(c, r)
	return c.exec(ctx, insertHistory, r.seq, r.version, nil, r.value, r.created)
}

// makeRoom removes entries until added, which is counted, fits. If it cannot,
// the rollback brings them back.
func (s *Store[M, S, E]) makeRoom(ctx context.Context, c *session, added *row, limits request.Policy) error {
	for {
		var inStore, inNamespace int64
		var expired, oldest, oldestInNamespace sql.NullInt64
		err := c.query(ctx, readRoom, into(&inStore, &inNamespace, &expired, &oldest, &oldestInNamespace),
			added.key.Namespace, added.created, added.seq)
		if err != nil {
			return err
		}
		var victim int64
		switch {
		case inNamespace > int64(limits.NamespaceCapacity):
			if victim = cmp.Or(expired.Int64, oldestInNamespace.Int64); victim == 0 {
				return request.NamespaceFull(store.ErrFull, added.key.Namespace, limits.NamespaceCapacity)
			}
		case inStore > int64(limits.Capacity):
			if victim = cmp.Or(expired.Int64, oldest.Int64); victim == 0 {
				return request.StoreFull(store.ErrFull, limits.Capacity)
			}
		default:
			return nil
		}
		if _, err := s.remove(ctx, c, deleteEntry, victim); err != nil {
			return err
		}
	}
}
