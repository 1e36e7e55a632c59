package otelstore

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

const scope = "github.com/fsmkit/fsmkit/fsm/store/otelstore"

// Options configures [Wrap]. The zero value is valid.
type Options struct {
	// TracerProvider and MeterProvider default to the global ones.
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
	// CountInterval is how long the counts by state are kept, since counting may read the
	// whole store. The default is a minute, and a negative one turns that metric off.
	CountInterval time.Duration
	// Attributes go on every span and metric. They tell apart two stores of one machine.
	Attributes []attribute.KeyValue
}

// wrapper is a store with telemetry.
type wrapper[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	store.Store[M, S, E]
	*telemetry
	// This lets the console reach the jobs of the store inside.
	core.Holder
}

// telemetry is the part of a wrapper that needs no types.
type telemetry struct {
	def *fsmimpl.Definition
	// common holds the attributes of every span and metric.
	common []attribute.KeyValue
	tracer trace.Tracer
	instruments
	stopCounting func() error
}

// Wrap returns s with telemetry. Use the result in its place, and close it in its place.
//
// Moves and creations are counted by hooks, so the counts include those that are made on s itself or in
// a joined transaction. Timeouts and jobs have spans if s is a [store.Memory] or a
// sqlstore.Store, so put wrappers of your own around the result. Wrap does not count as a
// use of a paused store.
func Wrap[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], s store.Store[M, S, E], options Options) (store.Store[M, S, E], error) {
	t, err := newTelemetry(def.Plain(), core.Of(s), options, func(ctx context.Context) (map[uint16]int, error) {
		counts, err := s.Count(ctx, store.Query[S]{AllNamespaces: true})
		plain := make(map[uint16]int, len(counts))
		for state, n := range counts {
			plain[uint16(state)] = n
		}
		return plain, err
	})
	if err != nil {
		return nil, fmt.Errorf("otelstore: %w", err)
	}
	s.OnCreate(func(ctx context.Context, _ store.Key, m M) { t.countCreation(ctx, uint16(m.State())) })
	s.OnMove(func(ctx context.Context, _ store.Key, move fsm.Move[M, S, E]) {
		t.countMove(ctx, move.Event, uint16(move.Before.State()), uint16(move.After.State()))
	})
	return &wrapper[M, S, E]{s, t, core.Hold(core.Of(s))}, nil
}

// newTelemetry starts to watch a store. c is its core, or nil.
func newTelemetry(def *fsmimpl.Definition, c *core.Store, options Options, count counter) (*telemetry, error) {
	if options.TracerProvider == nil {
		options.TracerProvider = otel.GetTracerProvider()
	}
	if options.MeterProvider == nil {
		options.MeterProvider = otel.GetMeterProvider()
	}
	t := &telemetry{
		def:          def,
		common:       append([]attribute.KeyValue{machineKey.String(def.Name)}, options.Attributes...),
		tracer:       options.TracerProvider.Tracer(scope, trace.WithSchemaURL(semconv.SchemaURL)),
		stopCounting: func() error { return nil },
	}
	meter := options.MeterProvider.Meter(scope, metric.WithSchemaURL(semconv.SchemaURL))
	if err := t.createInstruments(meter); err != nil {
		return nil, err
	}
	if options.CountInterval >= 0 {
		life, end := context.WithCancel(context.Background())
		entries := &census{telemetry: t, life: life, interval: cmp.Or(options.CountInterval, time.Minute), count: count, core: c}
		registration, err := meter.RegisterCallback(entries.observe, t.entries)
		if err != nil {
			end()
			return nil, err
		}
		t.stopCounting = sync.OnceValue(func() error {
			end()
			return registration.Unregister()
		})
	}
	if c != nil {
		c.Tracer.Store(&core.Tracer{Timeout: t.startTimeout, Save: saveTrace, Job: t.startJob})
	}
	return t, nil
}

func (t *telemetry) countCreation(ctx context.Context, state uint16) {
	t.creations.Add(ctx, 1, t.with(stateKey.String(t.def.StateName(state))))
}

func (t *telemetry) countMove(ctx context.Context, event fsm.Event, from, to uint16) {
	t.moves.Add(ctx, 1, t.with(eventKey.String(event.EventName()), fromKey.String(t.def.StateName(from)), stateKey.String(t.def.StateName(to))))
}
