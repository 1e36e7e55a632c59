// Package watch carries news of a key to the goroutines that wait on it. A key
// that nobody waits on costs nothing. It imports only the standard library.
package watch

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// A Set holds the waiters on keys of type K, for news of type V. The zero Set
// is ready to use.
type Set[K comparable, V any] struct {
	// size counts the waiters, so that news for nobody takes no lock.
	size atomic.Int64

	mu      sync.Mutex
	waiters map[K]map[*Waiter[V]]struct{}
}

// A Waiter receives everything that is published for one key, in order.
type Waiter[V any] struct {
	mu    *sync.Mutex
	news  []V
	ready chan struct{}
}

// Add returns a new waiter on key, and the function that removes it.
func (s *Set[K, V]) Add(key K) (w *Waiter[V], remove func()) {
	w = &Waiter[V]{mu: &s.mu, ready: make(chan struct{}, 1)}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiters == nil {
		s.waiters = map[K]map[*Waiter[V]]struct{}{}
	}
	if s.waiters[key] == nil {
		s.waiters[key] = map[*Waiter[V]]struct{}{}
	}
	s.waiters[key][w] = struct{}{}
	s.size.Add(1)
	return w, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.waiters[key], w)
		s.size.Add(-1)
		if len(s.waiters[key]) == 0 {
			delete(s.waiters, key)
		}
	}
}

// Publish gives each waiter on key what news returns. It never blocks, and
// calls news only if someone is waiting.
func (s *Set[K, V]) Publish(key K, news func() V) {
	if s.size.Load() == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for w := range s.waiters[key] {
		w.news = append(w.news, news())
		select {
		case w.ready <- struct{}{}:
		default:
		}
	}
}

// Keys returns the keys that have waiters.
func (s *Set[K, V]) Keys() []K {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.waiters))
}

// Take returns the news since the last call, without waiting for any.
func (w *Waiter[V]) Take() []V {
	w.mu.Lock()
	defer w.mu.Unlock()
	news := w.news
	w.news = nil
	return news
}

// Next is Take, but waits for news. It returns none if ctx or life ends first.
func (w *Waiter[V]) Next(ctx, life context.Context) []V {
	for {
		if news := w.Take(); len(news) > 0 {
			return news
		}
		select {
		case <-w.ready:
		case <-ctx.Done():
			return nil
		case <-life.Done():
			return w.Take()
		}
	}
}
