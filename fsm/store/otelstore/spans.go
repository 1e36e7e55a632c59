package otelstore

import (
	"context"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

func (t *telemetry) start(ctx context.Context, operation string, attributes []attribute.KeyValue, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	options = append(options, trace.WithAttributes(t.common...), trace.WithAttributes(append(attributes, operationKey.String(operation))...))
	return t.tracer.Start(ctx, operation+" "+t.def.Name, options...)
}

// end ends a span, which has failed if err is set.
func end(span trace.Span, err error) {
	if err != nil {
		span.SetAttributes(errorType(err))
		span.SetStatus(codes.Error, validText(err.Error()))
	}
	span.End()
}

// validText keeps bad input from spoiling a whole export, since OTLP takes only UTF-8.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func (t *telemetry) startTimeout(ctx context.Context, timeout core.Timeout) (context.Context, func(error)) {
	event, state, delay := eventKey.String(timeout.Event), fromKey.String(timeout.State), max(timeout.Late, 0).Seconds()
	ctx, span := t.start(ctx, "timeout", keyAttributes(timeout.Key.Namespace, timeout.Key.ID, event, state, delayKey.Float64(delay)))
	return ctx, func(err error) {
		attributes := []attribute.KeyValue{event, state}
		if err != nil {
			attributes = append(attributes, errorType(err))
		}
		t.delay.Record(ctx, delay, t.with(attributes...))
		end(span, err)
	}
}

// saveTrace does not use the global propagator, which by default does nothing, and
// which might put baggage in the database.
func saveTrace(ctx context.Context) map[string]string {
	saved := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, saved)
	if len(saved) == 0 {
		return nil
	}
	return saved
}

// startJob goes on with the trace of the job's move, and links to any span that River's
// middleware has started.
func (t *telemetry) startJob(ctx context.Context, job core.Job) (context.Context, func(error)) {
	options := []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindConsumer)}
	if around := trace.LinkFromContext(ctx); around.SpanContext.IsValid() && job.Trace != nil {
		options = append(options, trace.WithLinks(around))
	}
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier(job.Trace))
	attributes := keyAttributes(job.Key.Namespace, job.Key.ID, jobNameKey.String(job.Name), jobIDKey.Int64(job.Number), jobAttemptKey.Int(job.Attempt))
	ctx, span := t.start(ctx, job.Kind, attributes, options...)
	return ctx, func(err error) { end(span, err) }
}
