package store

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// Create implements [Store].
func (s *Memory[M, S, E]) Create(ctx context.Context, key Key, m M) (Entry[M, S], error) {
	return s.CreateWith(ctx, key, m, Policy{})
}

// CreateWith implements [Store].
func (s *Memory[M, S, E]) CreateWith(ctx context.Context, key Key, m M, policy Policy) (Entry[M, S], error) {
	limits, err := request.Policy(policy).Over(request.Policy(s.policy))
	if err != nil {
		return Entry[M, S]{}, err
	}
	value, err := s.engine.Admit(m)
	if err != nil {
		return Entry[M, S]{}, err
	}
	op := &operation{ctx: ctx, key: key}
	if err := s.admit(op); err != nil {
		return Entry[M, S]{}, err
	}
	defer s.unlock(op)
	if s.find(key, op.now) != nil {
		return Entry[M, S]{}, about(ErrDuplicate, key)
	}
	var change engine.Change[M, S, E]
	s.engine.Create(&change, value, op.now)
	if err := s.makeRoom(key.Namespace, limits, op.now); err != nil {
		return Entry[M, S]{}, err
	}
	e := &slot[M, S]{id: key.ID, created: op.now, retention: limits.Retention, noEvict: limits.NoEvict}
	if e.MaxHistory = limits.HistoryLimit(); s.engine.Encoded {
		e.history = new(journal)
	}
	s.insert(key.Namespace, e)
	s.write(op, e, &change)
	return e.entry(), nil
}

// makeRoom makes room for one more entry, or else evicts nothing.
func (s *Memory[M, S, E]) makeRoom(name string, limits request.Policy, now engine.Micros) error {
	space := &scope{}
	if existing := s.namespaces[name]; existing != nil {
		space = &existing.scope
	}
	for space.size >= limits.NamespaceCapacity || s.all.size >= limits.Capacity {
		if !s.expireOne(now) {
			break
		}
	}
	if space.size-space.evictable >= limits.NamespaceCapacity {
		return request.NamespaceFull(ErrFull, name, limits.NamespaceCapacity)
	}
	if s.all.size-s.all.evictable >= limits.Capacity {
		return request.StoreFull(ErrFull, limits.Capacity)
	}
	s.evict(space, limits.NamespaceCapacity)
	s.evict(&s.all, limits.Capacity)
	return nil
}

func (s *Memory[M, S, E]) evict(c *scope, capacity int) {
	for c.size >= capacity {
		for oldest := range c.states.Ascend(0, maxSeq) {
			s.remove(s.numbered[oldest])
			break
		}
	}
}

// Delete implements [Store].
func (s *Memory[M, S, E]) Delete(ctx context.Context, key Key) error {
	op := &operation{ctx: ctx, key: key}
	if err := s.lock(op); err != nil {
		return err
	}
	defer s.unlock(op)
	e, err := s.current(op)
	if err != nil {
		return err
	}
	if !e.Machine.IsFinal() {
		return about(ErrNotFinal, key)
	}
	s.remove(e)
	return nil
}

// Purge implements [Store].
func (s *Memory[M, S, E]) Purge(ctx context.Context, key Key) error {
	op := &operation{ctx: ctx, key: key}
	if err := s.lock(op); err != nil {
		return err
	}
	defer s.unlock(op)
	e, err := s.claim(op)
	if err == nil {
		s.remove(e)
	}
	return err
}
