package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// Create implements [store.Store].
func (s *Store[M, S, E]) Create(ctx context.Context, key store.Key, m M) (store.Entry[M, S], error) {
	return s.create(ctx, nil, key, m, store.Policy{})
}

// CreateWith implements [store.Store]. Creations under a capacity take turns,
// across all processes.
func (s *Store[M, S, E]) CreateWith(ctx context.Context, key store.Key, m M, policy store.Policy) (store.Entry[M, S], error) {
	return s.create(ctx, nil, key, m, policy)
}

// A creation is a call that adds an entry.
type creation[M fsm.Machine[S], S fsm.State] struct {
	call
	value  engine.Value[M]
	limits request.Policy

	entry store.Entry[M, S]
}

// capacityLock stands for the lock that creations under a capacity take. No entry has
// an empty id.
var capacityLock store.Key

func (s *Store[M, S, E]) create(ctx context.Context, tx *Tx, key store.Key, m M, policy store.Policy) (_ store.Entry[M, S], err error) {
	limits, badPolicy := request.Policy(policy).Over(request.Policy(s.policy))
	value, badValue := s.engine.Admit(m)
	if err := cmp.Or(badPolicy, badValue); err != nil {
		return store.Entry[M, S]{}, err
	}
	j := &creation[M, S]{call: call{ctx: ctx, key: key}, value: value, limits: limits}
	if err := s.admit(&j.call); err != nil {
		return store.Entry[M, S]{}, err
	}
	b, lock := &s.creations, key
	if capacityOf(limits) != unlimited {
		b, lock = &s.cappedCreations, capacityLock
	}
	if len(s.before.create) > 0 {
		b = nil
	}
	for err = perform(s.db, tx, b, lock, j, s.insertAll); errors.Is(err, errOverCapacity); {
		if err = s.shrink(ctx, tx, key.Namespace, capacityOf(limits)); err == nil {
			err = perform(s.db, tx, nil, lock, j, s.insertAll)
		}
	}
	if s.runHooks(tx, &j.call); err != nil {
		return store.Entry[M, S]{}, err
	}
	return j.entry, j.verdict
}

// insertAll adds the entries of jobs, and then makes room for them. If it cannot, the
// rollback undoes both.
func (s *Store[M, S, E]) insertAll(ctx context.Context, c *session, jobs []*creation[M, S]) (err error) {
	limits := capacityOf(jobs[0].limits)
	if limits != unlimited {
		if err := c.exec(ctx, lockCapacity); err != nil {
			return err
		}
	}
	if jobs, err = claim(c, jobs); err != nil {
		return err
	}
	now := engine.Now()
	edits, changes := map[store.Key]*edit[M, S, E]{}, make([]engine.Change[M, S, E], len(jobs))
	var rows [][]any
	for i, j := range jobs {
		if j.retry = edits[j.key] != nil || capacityOf(j.limits) != limits; j.retry {
			continue
		}
		s.engine.Create(&changes[i], j.value, now)
		ed := s.newEdit(c, s.undecoded(&row{key: j.key, created: int64(now), retention: int64(j.limits.Retention)}))
		ed.advance(&changes[i])
		s.setClockColumns(ed.loaded, now)
		edits[j.key] = ed
		rows = append(rows, ed.values(allGroups, j.key.Namespace, j.key.ID, ed.retention, !j.limits.NoEvict, orNull(int64(j.limits.HistoryLimit()))))
	}
	if err := s.insertRows(ctx, c, edits, rows, now); err != nil {
		return err
	}
	var added []*row
	for i, j := range jobs {
		switch ed := edits[j.key]; {
		case j.retry:
		case ed.seq == 0 && len(rows) > 1:
			j.retry = true // what holds the key may have expired
		case ed.seq == 0:
			j.verdict = about(store.ErrDuplicate, j.key)
		default:
			ed.record(&j.call, &changes[i])
			ed.saveBeside(now)
			j.entry, added = ed.entry(), append(added, &ed.row)
		}
	}
	if len(added) == 0 {
		return nil
	}
	if limits != unlimited {
		if err := s.makeRoom(ctx, c, added, limits, now); err != nil {
			return err
		}
	}
	if len(s.before.create) > 0 { // so there is one job
		_, err = edits[jobs[0].key].beforeCommit(ctx, &changes[0], false)
	}
	return err
}

// insertRows sets the seq of each edit whose key is free.
func (s *Store[M, S, E]) insertRows(ctx context.Context, c *session, edits map[store.Key]*edit[M, S, E], rows [][]any, now engine.Micros) error {
	inserted := 0
	insert := func() error {
		return c.forRows(ctx, insertEntries, rows, func(scan scanner) error {
			var seq int64
			var key store.Key
			if err := scan(&seq, &key.Namespace, &key.ID); err != nil {
				return err
			}
			edits[key].seq = seq
			inserted++
			return nil
		})
	}
	if err := insert(); err != nil || inserted > 0 || len(rows) != 1 {
		return err
	}
	// What holds the key may have expired and not been swept yet. Someone else may be
	// sweeping it now, so the second try does not depend on this removing it.
	key := slices.Collect(maps.Keys(edits))[0]
	if _, err := s.remove(ctx, c, deleteIfExpired, key.Namespace, key.ID, int64(now)); err != nil {
		return err
	}
	return insert()
}
