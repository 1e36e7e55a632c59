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
	// mostKept is the number of counts past which expired ones are dropped.
	mostKept = 256
)

// A tally is a number of entries, in all and in each state.
type tally struct {
	total   int
	byState map[uint16]int
	// partial means that there may be more.
	partial bool
}

// A counter makes a tally.
type counter func(context.Context) (tally, error)

// counter returns the one that asks the store.
func (s *section) counter(query storeimpl.Query) counter {
	return func(ctx context.Context) (counts tally, err error) {
		counts.byState, err = s.store.Count(ctx, query)
		for state, n := range counts.byState {
			if s.def.States[state].Parent == 0 {
				counts.total += n
			}
		}
		return counts, err
	}
}

// countIn returns the latest count of a scope that has ended, or nil.
func (s *section) countIn(v *visit, at scope) *task[tally] {
	return s.counts.get(v.r.Context(), at.String(), s.counter(storeimpl.Query{Namespace: at.namespace, AllNamespaces: at.all}))
}

// A countCache has a tally for each query that has been asked for.
type countCache struct {
	mu     sync.Mutex
	counts map[string]counting
}

func newCountCache() *countCache {
	return &countCache{counts: map[string]counting{}}
}

// A counting is the latest task for a query, and the one before it.
type counting struct{ latest, earlier *task[tally] }

func (c counting) expired() bool {
	t := c.latest
	if t == nil || !t.isDone() {
		return t == nil
	}
	life := lifePerCost * t.ended.Sub(t.started)
	if t.err != nil {
		life /= 10 // it is tried again sooner, but one that runs out of time must not run all the time
	}
	return time.Since(t.ended) > max(shortestLife, life)
}

// get returns the latest task that has ended for the query with a name, or nil. It counts again if that is too old.
func (c *countCache) get(ctx context.Context, name string, count counter) *task[tally] {
	c.mu.Lock()
	known := c.counts[name]
	if known.expired() {
		known = counting{earlier: known.latest, latest: start(func() (tally, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), countTimeout)
			defer cancel()
			return count(ctx)
		})}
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

// forget drops the counts that have ended, after a change that the user will look for.
func (c *countCache) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.counts, func(_ string, known counting) bool { return known.latest.isDone() })
}
