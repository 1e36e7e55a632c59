package store

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/watch"
)

// read calls view, under the lock, with the current slot of key.
func (s *Memory[M, S, E]) read(ctx context.Context, key Key, view func(*slot[M, S])) error {
	op := &operation{ctx: ctx, key: key}
	if err := s.lock(op); err != nil {
		return err
	}
	defer s.unlock(op)
	e, err := s.current(op)
	if err == nil {
		view(e)
	}
	return err
}

// Get implements [Store].
func (s *Memory[M, S, E]) Get(ctx context.Context, key Key) (entry Entry[M, S], err error) {
	err = s.read(ctx, key, func(e *slot[M, S]) { entry = e.entry() })
	return entry, err
}

// A notice tells a waiter of a commit or a removal.
type notice[M fsm.Machine[S], S fsm.State] struct {
	entry   Entry[M, S]
	removed bool
}

// Wait implements [Store].
func (s *Memory[M, S, E]) Wait(ctx context.Context, key Key, cond func(M) bool) (Entry[M, S], error) {
	var (
		news   []notice[M, S]
		waiter *watch.Waiter[notice[M, S]]
		leave  func()
	)
	err := s.read(ctx, key, func(e *slot[M, S]) {
		news = []notice[M, S]{{entry: e.entry()}}
		waiter, leave = s.waiters.Add(key)
	})
	if err != nil {
		return Entry[M, S]{}, err
	}
	defer leave()
	for ; len(news) > 0; news = waiter.Next(ctx, s.life) {
		for _, n := range news {
			if n.removed {
				return Entry[M, S]{}, about(ErrNotFound, key)
			}
			if cond(n.entry.Machine) {
				return n.entry, nil
			}
		}
	}
	return Entry[M, S]{}, s.hooks.Usable(ctx)
}
