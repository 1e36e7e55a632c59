package otelstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
)

type instruments struct {
	moves, refusals, creations metric.Int64Counter
	duration, delay            metric.Float64Histogram
	// entries is a gauge and not a sum, because processes that share a store each see all of it.
	entries metric.Int64ObservableGauge
}

func (i *instruments) createInstruments(meter metric.Meter) error {
	var errs [6]error
	i.moves, errs[0] = meter.Int64Counter("fsmkit.moves", metric.WithUnit("{move}"),
		metric.WithDescription("Moves that were committed, those of timeouts included."))
	i.refusals, errs[1] = meter.Int64Counter("fsmkit.refusals", metric.WithUnit("{refusal}"),
		metric.WithDescription("Events that were fired and refused."))
	i.creations, errs[2] = meter.Int64Counter("fsmkit.creations", metric.WithUnit("{entry}"),
		metric.WithDescription("Entries that were created."))
	i.duration, errs[3] = meter.Float64Histogram("fsmkit.operation.duration", metric.WithUnit("s"),
		metric.WithDescription("How long the store's operations took."),
		metric.WithExplicitBucketBoundaries(0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10))
	i.delay, errs[4] = meter.Float64Histogram("fsmkit.timeout.delay", metric.WithUnit("s"),
		metric.WithDescription("How long after their deadlines timeouts fired."),
		metric.WithExplicitBucketBoundaries(0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 1, 5, 15, 60, 300, 3600))
	i.entries, errs[5] = meter.Int64ObservableGauge("fsmkit.entry.count", metric.WithUnit("{entry}"),
		metric.WithDescription("Entries in each state. An entry counts for parent states too."))
	return errors.Join(errs[:]...)
}

// with returns the common attributes and more.
func (t *telemetry) with(more ...attribute.KeyValue) metric.MeasurementOption {
	return metric.WithAttributeSet(attribute.NewSet(slices.Concat(t.common, more)...))
}

// A census counts the entries by state, at most once in each interval.
type census[S fsm.State] struct {
	*telemetry
	states   map[S][]string
	interval time.Duration
	count    func(context.Context, store.Query[S]) (map[S]int, error)
	// unused is that of the store's link.
	unused func() bool

	mu sync.Mutex
	// counts and err stand until next. A failure is kept too, so that a struggling store
	// is not asked more often.
	counts map[S]int
	err    error
	next   time.Time
}

// observe returns no error, for which a reader would export none of the program's metrics.
func (c *census[S]) observe(ctx context.Context, observer metric.Observer) error {
	if c.unused != nil && c.unused() {
		return nil // to count would keep the program from adding its jobs
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !time.Now().Before(c.next) {
		c.recount(ctx)
	}
	if c.err == nil {
		for state := range c.states {
			observer.ObserveInt64(c.entries, int64(c.counts[state]), c.with(stateKey.String(state.String())))
		}
	}
	return nil
}

func (c *census[S]) recount(ctx context.Context) {
	if deadline, ok := ctx.Deadline(); ok {
		// Half of the time is left for collecting and exporting the other metrics.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	c.counts, c.err = c.count(ctx, store.Query[S]{AllNamespaces: true})
	if c.next = time.Now().Add(c.interval); c.err != nil && !errors.Is(c.err, store.ErrClosed) {
		otel.Handle(fmt.Errorf("otelstore: counting the entries of %s: %w", c.machine, c.err))
	}
}
