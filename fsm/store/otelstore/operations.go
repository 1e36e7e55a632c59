package otelstore

import (
	"context"
	"errors"
	"reflect"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
)

var errAborted = errors.New("the operation panicked")

// observe runs an operation in its span, and times it. A refusal is an answer, and so is no failure.
func observe[T any](ctx context.Context, t *telemetry, operation string, attributes []attribute.KeyValue, do func(context.Context) (T, error)) (T, error) {
	ctx, span := t.start(ctx, operation, attributes)
	start, failure := time.Now(), errAborted
	defer func() {
		measured := []attribute.KeyValue{operationKey.String(operation)}
		if failure != nil {
			measured = append(measured, errorType(failure))
		}
		t.duration.Record(ctx, time.Since(start).Seconds(), t.with(measured...))
		end(span, failure)
	}()
	result, err := do(ctx)
	failure = err
	if refusal := refusalOf(err); refusal != "" {
		span.SetAttributes(refusalKey.String(refusal))
		failure = nil
	}
	return result, err
}

// onEntry is observe for an operation that returns an entry.
func (w *wrapper[M, S, E]) onEntry(ctx context.Context, operation string, key store.Key, do func(context.Context) (store.Entry[M, S], error)) (store.Entry[M, S], error) {
	return observe(ctx, w.telemetry, operation, keyAttributes(key.Namespace, key.ID), func(ctx context.Context) (store.Entry[M, S], error) {
		entry, err := do(ctx)
		if m := entry.Machine; m.State() != 0 {
			trace.SpanFromContext(ctx).SetAttributes(stateKey.String(m.State().String()), versionKey.Int64(int64(m.Version())))
		}
		return entry, err
	})
}

// onKey is observe for an operation that returns only an error.
func (w *wrapper[M, S, E]) onKey(ctx context.Context, operation string, key store.Key, do func(context.Context, store.Key) error) error {
	_, err := observe(ctx, w.telemetry, operation, keyAttributes(key.Namespace, key.ID), func(ctx context.Context) (struct{}, error) {
		return struct{}{}, do(ctx, key)
	})
	return err
}

func (w *wrapper[M, S, E]) fire(ctx context.Context, key store.Key, e E, do func(context.Context) (store.Entry[M, S], error)) (store.Entry[M, S], error) {
	return w.onEntry(ctx, "fire", key, func(ctx context.Context) (store.Entry[M, S], error) {
		if !reflect.Indirect(reflect.ValueOf(e)).IsValid() {
			return do(ctx) // which says that the event is nil
		}
		event := eventKey.String(e.EventName())
		trace.SpanFromContext(ctx).SetAttributes(event)
		entry, err := do(ctx)
		if refusal := refusalOf(err); refusal != "" {
			w.refusals.Add(ctx, 1, w.with(event, stateKey.String(entry.Machine.State().String()), refusalKey.String(refusal)))
		}
		return entry, err
	})
}

func (w *wrapper[M, S, E]) Fire(ctx context.Context, key store.Key, e E) (store.Entry[M, S], error) {
	return w.fire(ctx, key, e, func(ctx context.Context) (store.Entry[M, S], error) { return w.Store.Fire(ctx, key, e) })
}

func (w *wrapper[M, S, E]) FireWith(ctx context.Context, key store.Key, e E, options store.FireOptions) (store.Entry[M, S], error) {
	return w.fire(ctx, key, e, func(ctx context.Context) (store.Entry[M, S], error) { return w.Store.FireWith(ctx, key, e, options) })
}

func (w *wrapper[M, S, E]) FireIf(ctx context.Context, key store.Key, e E, check func(fsm.Move[M, S, E]) error) (store.Entry[M, S], error) {
	return w.fire(ctx, key, e, func(ctx context.Context) (store.Entry[M, S], error) { return w.Store.FireIf(ctx, key, e, check) })
}

func (w *wrapper[M, S, E]) Create(ctx context.Context, key store.Key, m M) (store.Entry[M, S], error) {
	return w.onEntry(ctx, "create", key, func(ctx context.Context) (store.Entry[M, S], error) { return w.Store.Create(ctx, key, m) })
}

func (w *wrapper[M, S, E]) CreateWith(ctx context.Context, key store.Key, m M, policy store.Policy) (store.Entry[M, S], error) {
	return w.onEntry(ctx, "create", key, func(ctx context.Context) (store.Entry[M, S], error) { return w.Store.CreateWith(ctx, key, m, policy) })
}

func (w *wrapper[M, S, E]) Get(ctx context.Context, key store.Key) (store.Entry[M, S], error) {
	return w.onEntry(ctx, "get", key, func(ctx context.Context) (store.Entry[M, S], error) { return w.Store.Get(ctx, key) })
}

func (w *wrapper[M, S, E]) Wait(ctx context.Context, key store.Key, cond func(M) bool) (store.Entry[M, S], error) {
	return w.onEntry(ctx, "wait", key, func(ctx context.Context) (store.Entry[M, S], error) { return w.Store.Wait(ctx, key, cond) })
}

func (w *wrapper[M, S, E]) Override(ctx context.Context, key store.Key, m M, options store.FireOptions) (store.Entry[M, S], error) {
	return w.onEntry(ctx, "override", key, func(ctx context.Context) (store.Entry[M, S], error) { return w.Store.Override(ctx, key, m, options) })
}

func (w *wrapper[M, S, E]) Purge(ctx context.Context, key store.Key) error {
	return w.onKey(ctx, "purge", key, w.Store.Purge)
}

func (w *wrapper[M, S, E]) Delete(ctx context.Context, key store.Key) error {
	return w.onKey(ctx, "delete", key, w.Store.Delete)
}

func (w *wrapper[M, S, E]) Verify(ctx context.Context, key store.Key) error {
	return w.onKey(ctx, "verify", key, w.Store.Verify)
}

func (w *wrapper[M, S, E]) History(ctx context.Context, key store.Key) (store.History[M, E], error) {
	return observe(ctx, w.telemetry, "history", keyAttributes(key.Namespace, key.ID), func(ctx context.Context) (store.History[M, E], error) {
		return w.Store.History(ctx, key)
	})
}

func (w *wrapper[M, S, E]) Records(ctx context.Context, key store.Key, query store.RecordQuery) (store.RecordPage[E], error) {
	return observe(ctx, w.telemetry, "records", keyAttributes(key.Namespace, key.ID), func(ctx context.Context) (store.RecordPage[E], error) {
		return w.Store.Records(ctx, key, query)
	})
}

func (w *wrapper[M, S, E]) List(ctx context.Context, query store.Query[S]) (store.Page[M, S], error) {
	return observe(ctx, w.telemetry, "list", nil, func(ctx context.Context) (store.Page[M, S], error) { return w.Store.List(ctx, query) })
}

func (w *wrapper[M, S, E]) Count(ctx context.Context, query store.Query[S]) (map[S]int, error) {
	return observe(ctx, w.telemetry, "count", nil, func(ctx context.Context) (map[S]int, error) { return w.Store.Count(ctx, query) })
}
