package otelstore

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
)

const (
	machineKey   attribute.Key = "fsmkit.machine.name"
	operationKey attribute.Key = "fsmkit.operation.name"
	eventKey     attribute.Key = "fsmkit.event.name"
	stateKey     attribute.Key = "fsmkit.state.name"
	fromKey      attribute.Key = "fsmkit.previous_state.name"
	refusalKey   attribute.Key = "fsmkit.refusal.type"

	// These are for spans alone.
	namespaceKey  attribute.Key = "fsmkit.entry.namespace"
	idKey         attribute.Key = "fsmkit.entry.id"
	versionKey    attribute.Key = "fsmkit.entry.version"
	delayKey      attribute.Key = "fsmkit.timeout.delay"
	jobNameKey    attribute.Key = "fsmkit.job.name"
	jobIDKey      attribute.Key = "fsmkit.job.id"
	jobAttemptKey attribute.Key = "fsmkit.job.attempt"
)

func keyAttributes(namespace, id string, more ...attribute.KeyValue) []attribute.KeyValue {
	if namespace != "" {
		more = append(more, namespaceKey.String(validText(namespace)))
	}
	return append(more, idKey.String(validText(id)))
}

// A kind is an error and the word for it.
type kind struct {
	err  error
	name string
}

var refusalKinds = []kind{
	{fsm.ErrIllegal, "illegal"}, {fsm.ErrGuard, "guard"}, {fsm.ErrInvariant, "invariant"}, {fsm.ErrStale, "stale"},
}

var errorKinds = []kind{
	{store.ErrNotFound, "not_found"}, {store.ErrDuplicate, "duplicate"}, {store.ErrFull, "full"},
	{store.ErrConflict, "conflict"}, {store.ErrNotFinal, "not_final"}, {store.ErrNoHistory, "no_history"},
	{store.ErrCorrupt, "corrupt"}, {store.ErrClosed, "closed"}, {fsm.ErrInvalid, "invalid"}, {fsm.ErrBusy, "busy"},
	{context.Canceled, "canceled"}, {context.DeadlineExceeded, "deadline_exceeded"},
}

func kindOf(err error, kinds []kind) string {
	for _, k := range kinds {
		if errors.Is(err, k.err) {
			return k.name
		}
	}
	return ""
}

// refusalOf returns the word for a refusal, and nothing for any other error.
func refusalOf(err error) string {
	name := kindOf(err, refusalKinds)
	if _, rejected := errors.AsType[*fsm.Rejection](err); rejected && name == "" {
		return "other"
	}
	return name
}

func errorType(err error) attribute.KeyValue {
	if _, panicked := errors.AsType[*fsm.PanicError](err); panicked || errors.Is(err, errAborted) {
		return semconv.ErrorTypeKey.String("panic")
	}
	if name := kindOf(err, errorKinds); name != "" {
		return semconv.ErrorTypeKey.String(name)
	}
	return semconv.ErrorTypeOther
}
