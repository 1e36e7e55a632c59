package otelstore

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

const (
	// countWait is how long a collection waits for a count. That is well within the 10 seconds that
	// Prometheus gives a scrape, of which its exporter's context says nothing.
	countWait = 2 * time.Second
	// countTimeout is how long a count may go on, for the collections that follow.
	countTimeout = time.Minute
)

// A counter returns how many entries of a whole store are in each state.
type counter func(context.Context) (map[uint16]int, error)

// A census counts the entries by state, at most once in each interval.
type census struct {
	*telemetry
	// life ends when the store is closed.
	life     context.Context
	interval time.Duration
	count    counter
	// core is nil for a store that is not one of fsmkit's.
	core *core.Store

	mu     sync.Mutex
	latest *tally
}

// A tally is one count. Its other fields are set once done is closed.
type tally struct {
	done chan struct{}
	// counts is nil after a failure. That is kept too, so that a struggling store is not asked more often.
	counts map[uint16]int
	ended  time.Time
	// shown means that a collection has had it. The census's mutex guards this one.
	shown bool
}

// observe returns no error, for which a reader would export none of the program's metrics.
func (c *census) observe(ctx context.Context, observer metric.Observer) error {
	if c.core != nil && c.core.Unused() {
		return nil // to count would keep the program from adding its jobs
	}
	wait := countWait
	if deadline, ok := ctx.Deadline(); ok {
		// Half of the time is left for collecting and exporting the other metrics.
		wait = min(wait, time.Until(deadline)/2)
	}
	t := c.current()
	select {
	case <-t.done:
	case <-time.After(wait):
		return nil
	}
	c.mu.Lock()
	t.shown = true
	c.mu.Unlock()
	if t.counts != nil {
		for _, state := range c.def.AllStates() {
			observer.ObserveInt64(c.entries, int64(t.counts[state]), c.with(stateKey.String(c.def.StateName(state))))
		}
	}
	return nil
}

// current returns the latest count, or starts the next if that has been shown and is old.
func (c *census) current() *tally {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest == nil || c.latest.shown && time.Since(c.latest.ended) >= c.interval {
		c.latest = &tally{done: make(chan struct{})}
		go c.recount(c.latest)
	}
	return c.latest
}

func (c *census) recount(t *tally) {
	defer close(t.done)
	ctx, cancel := context.WithTimeout(c.life, countTimeout)
	defer cancel()
	counts, err := c.count(ctx)
	t.ended = time.Now()
	switch {
	case err == nil:
		t.counts = counts
	case c.life.Err() == nil && !errors.Is(err, store.ErrClosed):
		otel.Handle(fmt.Errorf("otelstore: counting the entries of %s: %w", c.def.Name, err))
	}
}
