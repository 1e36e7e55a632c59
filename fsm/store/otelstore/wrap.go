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
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/addon"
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
	stopCounting func() error
}

// telemetry is the part of a wrapper that needs no types.
type telemetry struct {
	machine string
	// common holds the attributes of every span and metric.
	common []attribute.KeyValue
	tracer trace.Tracer
	instruments
}

// Wrap returns s with telemetry. Use the result in its place, and close it in its place.
//
// Moves and creations are counted by hooks, so also those that are made on s itself or in
// a joined transaction. Timeouts and jobs have spans if s is a [store.Memory] or a
// sqlstore.Store, so put wrappers of your own around the result. Wrap does not count as a
// use of a paused store.
func Wrap[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], s store.Store[M, S, E], options Options) (store.Store[M, S, E], error) {
	if options.TracerProvider == nil {
		options.TracerProvider = otel.GetTracerProvider()
	}
	if options.MeterProvider == nil {
		options.MeterProvider = otel.GetMeterProvider()
	}
	w := &wrapper[M, S, E]{Store: s, stopCounting: func() error { return nil }, telemetry: &telemetry{
		machine: def.Name(),
		common:  append([]attribute.KeyValue{machineKey.String(def.Name())}, options.Attributes...),
		tracer:  options.TracerProvider.Tracer(scope, trace.WithSchemaURL(semconv.SchemaURL)),
	}}
	meter := options.MeterProvider.Meter(scope, metric.WithSchemaURL(semconv.SchemaURL))
	if err := w.createInstruments(meter); err != nil {
		return nil, fmt.Errorf("otelstore: %w", err)
	}
	link := cmp.Or(addon.LinkOf(s), new(addon.Link))
	if options.CountInterval >= 0 {
		c := &census[S]{
			telemetry: w.telemetry, states: addon.States(def), unused: link.Unused,
			interval: cmp.Or(options.CountInterval, time.Minute), count: s.Count,
		}
		registration, err := meter.RegisterCallback(c.observe, w.entries)
		if err != nil {
			return nil, fmt.Errorf("otelstore: %w", err)
		}
		w.stopCounting = sync.OnceValue(registration.Unregister)
	}
	link.Tracer.Store(&addon.Tracer{Timeout: w.startTimeout, Save: saveTrace, Job: w.startJob})
	s.OnCreate(func(ctx context.Context, _ store.Key, m M) {
		w.creations.Add(ctx, 1, w.with(stateKey.String(m.State().String())))
	})
	s.OnMove(func(ctx context.Context, _ store.Key, move fsm.Move[M, S, E]) {
		w.moves.Add(ctx, 1, w.with(eventKey.String(move.Event.EventName()),
			fromKey.String(move.Before.State().String()), stateKey.String(move.After.State().String())))
	})
	return w, nil
}

func (w *wrapper[M, S, E]) Close() error {
	return cmp.Or(w.stopCounting(), w.Store.Close())
}
