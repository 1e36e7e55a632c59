package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
	"github.com/fsmkit/fsmkit/fsm/store/internal/watch"
)

// read calls view, under the lock, with the current slot of key.
func (s *Memory[M, S, E]) read(ctx context.Context, key Key, view func(*slot[M, S])) error {
	if err := s.lock(ctx, key); err != nil {
		return err
	}
	after := aftermath{key: key}
	defer s.unlock(&after)
	e, err := s.current(ctx, &after)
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
	return Entry[M, S]{}, s.usable(ctx)
}

// List implements [Store].
func (s *Memory[M, S, E]) List(ctx context.Context, query Query[S]) (Page[M, S], error) {
	var page Page[M, S]
	listing, err := request.Plan(request.Query[S](query), s.engine.Table())
	if err != nil {
		return page, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.usable(ctx); err != nil {
		return page, err
	}
	within := &s.all
	if !query.AllNamespaces {
		space := s.namespaces[query.Namespace]
		if space == nil {
			return page, nil
		}
		within = &space.scope
	}
	found := within.first(listing, engine.Now())
	if len(found) > listing.Limit {
		found = found[:listing.Limit]
		page.Next = request.Cursor(int64(found[len(found)-1].seq))
	}
	page.Entries = slices.Grow(page.Entries, len(found))
	for _, e := range found {
		page.Entries = append(page.Entries, e.entry())
	}
	return page, nil
}

// first returns the slots of a page, and more if there is a next page.
func (c *scope[M, S]) first(listing request.Listing[S], now engine.Micros) []*slot[M, S] {
	var found []*slot[M, S]
	for _, state := range listing.States {
		enough := len(found) + listing.Limit + 1
		for e := range c.after(state, uint64(listing.After)) {
			if e.expires() > now {
				found = append(found, e)
			}
			if len(found) == enough {
				break
			}
		}
	}
	slices.SortFunc(found, func(a, b *slot[M, S]) int { return cmp.Compare(a.seq, b.seq) })
	return found
}
