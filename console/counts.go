package console

import (
	"context"
	"maps"
	"sync"
	"time"
)

const (
	// Counts are kept for the longer of shortestLife and lifePerCost times what they took to
	// make. So however large a store is, counting it takes at most a hundredth of the time.
	shortestLife = 10 * time.Second
	lifePerCost  = 100
	countTimeout = time.Minute
	// mostScopes is the number of scopes past which expired counts are dropped.
	mostScopes = 256
)

// A countCache has the number of entries in each state, for each scope that has been asked for.
type countCache struct {
	mu     sync.Mutex
	scopes map[scope]counting
}

// A counting is the latest task for a scope, and the one before it.
type counting struct{ latest, earlier *task[map[uint16]int] }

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

// get returns the latest task that has ended for a scope, or nil. It calls count if that is too old.
func (c *countCache) get(ctx context.Context, at scope, count func(context.Context) (map[uint16]int, error)) *task[map[uint16]int] {
	c.mu.Lock()
	known := c.scopes[at]
	if known.expired() {
		known = counting{earlier: known.latest, latest: start(func() (map[uint16]int, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), countTimeout)
			defer cancel()
			return count(ctx)
		})}
		if c.scopes == nil {
			c.scopes = map[scope]counting{}
		} else if len(c.scopes) >= mostScopes {
			maps.DeleteFunc(c.scopes, func(_ scope, other counting) bool { return other.expired() })
		}
		c.scopes[at] = known
	}
	c.mu.Unlock()
	if !known.latest.wait() {
		return known.earlier
	}
	// A namespace that the store refuses may be of any length, so it is not kept.
	if known.latest.refused() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.scopes, at)
	}
	return known.latest
}
