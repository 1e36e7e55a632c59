package console

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

const (
	// Counts are kept for the longer of shortestLife and lifePerCost times what they took to
	// make. So however large a store is, one count takes at most a hundredth of the time.
	shortestLife = 10 * time.Second
	lifePerCost  = 100
	countTimeout = time.Minute
	// mostKept is the number of counts past which expired ones are dropped, and mostRunning
	// how many a store makes at once.
	mostKept, mostRunning = 256, 2
)

// A tally is the number of entries in each state.
type tally = map[uint16]int

// A countCache has a tally for each query that has been asked for.
type countCache struct {
	store   storeimpl.Store
	running chan struct{}

	mu     sync.Mutex
	counts map[string]counting
}

func newCountCache(store storeimpl.Store) *countCache {
	return &countCache{store: store, running: make(chan struct{}, mostRunning), counts: map[string]counting{}}
}

// A counting is the latest task for a query, and the one before it.
type counting struct{ latest, earlier *task[tally] }

func (c counting) expired() bool {
	t := c.latest
	if t == nil || !t.isDone() {
		return t == nil
	}
	if t.err != nil {
		return time.Since(t.ended) > shortestLife
	}
	return time.Since(t.ended) > max(shortestLife, lifePerCost*t.ended.Sub(t.started))
}

// get returns the latest task that has ended for the query with a name, or nil. It counts again if that is too old.
func (c *countCache) get(ctx context.Context, name string, query storeimpl.Query) *task[tally] {
	c.mu.Lock()
	known := c.counts[name]
	if known.expired() {
		known = counting{earlier: known.latest, latest: start(func() (tally, error) { return c.count(ctx, query) })}
		if len(c.counts) >= mostKept {
			maps.DeleteFunc(c.counts, func(_ string, other counting) bool { return other.expired() })
		}
		c.counts[name] = known
	}
	c.mu.Unlock()
	if !known.latest.wait() {
		return known.earlier
	}
	// A namespace that the store refuses may be of any length, so it is not kept.
	if known.latest.refused() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.counts, name)
	}
	return known.latest
}

func (c *countCache) count(ctx context.Context, query storeimpl.Query) (tally, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), countTimeout)
	defer cancel()
	select {
	case c.running <- struct{}{}:
		defer func() { <-c.running }()
		return c.store.Count(ctx, query)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// forget drops the counts that have ended, after a change that the user will look for.
func (c *countCache) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.counts, func(_ string, known counting) bool { return known.latest.isDone() })
}

// total returns the number of entries in a tally.
func (s *section) total(counts tally) int {
	n := 0
	for state, count := range counts {
		if s.def.States[state].Parent == 0 {
			n += count
		}
	}
	return n
}
