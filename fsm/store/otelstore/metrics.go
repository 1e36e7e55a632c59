package otelstore

import (
	"errors"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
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
