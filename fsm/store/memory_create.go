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
	if err := s.lock(ctx, key); err != nil {
		return Entry[M, S]{}, err
	}
	defer s.mu.Unlock()
	now := engine.Now()
	if s.find(key, now) != nil {
		return Entry[M, S]{}, about(ErrDuplicate, key)
	}
	e := &slot[M, S]{
		machine:   value.Machine,
		id:        key.ID,
		created:   now,
		updated:   now,
		retention: limits.Retention,
		noEvict:   limits.NoEvict,
		deadlines: s.engine.Start(value.Machine, now),
	}
	if s.engine.Encoded {
		e.history = &journal{initial: value.JSON}
	}
	if err := s.makeRoom(key.Namespace, limits, now); err != nil {
		return Entry[M, S]{}, err
	}
	s.insert(key.Namespace, e)
	return e.entry(), nil
}

// makeRoom makes room for one more entry, or else evicts nothing.
func (s *Memory[M, S, E]) makeRoom(name string, limits request.Policy, now engine.Micros) error {
	space := &scope[M, S]{}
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

func (s *Memory[M, S, E]) evict(c *scope[M, S], capacity int) {
	for c.size >= capacity {
		for oldest := range c.after(0, 0) {
			s.remove(oldest)
			break
		}
	}
}

// Delete implements [Store].
func (s *Memory[M, S, E]) Delete(ctx context.Context, key Key) error {
	if err := s.lock(ctx, key); err != nil {
		return err
	}
	after := aftermath{key: key}
	defer s.unlock(&after)
	e, err := s.current(ctx, &after)
	if err != nil {
		return err
	}
	if !e.machine.IsFinal() {
		return about(ErrNotFinal, key)
	}
	s.remove(e)
	return nil
}
