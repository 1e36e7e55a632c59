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

// An operation is one call of the store, in its span.
type operation struct {
	*telemetry
	ctx   context.Context
	span  trace.Span
	name  string
	began time.Time
	// event is the name of the one that it fires, and state that of the machine which it returns.
	event, state string
	// err is what it has returned.
	err error
}

// begin starts an operation, whose end must be deferred. key is nil if it is not about one entry.
func (t *telemetry) begin(ctx context.Context, name string, key *store.Key) *operation {
	var attributes []attribute.KeyValue
	if key != nil {
		attributes = keyAttributes(key.Namespace, key.ID)
	}
	o := &operation{telemetry: t, name: name, err: errAborted}
	o.ctx, o.span = t.start(ctx, name, attributes)
	o.began = time.Now()
	return o
}

// beginFiring is begin for an operation that fires an event.
func (t *telemetry) beginFiring(ctx context.Context, name string, key *store.Key, e fsm.Event) *operation {
	o := t.begin(ctx, name, key)
	if reflect.Indirect(reflect.ValueOf(e)).IsValid() { // or else the store says that it is nil
		o.event = e.EventName()
		o.span.SetAttributes(eventKey.String(o.event))
	}
	return o
}

// returned notes the operation's error, and returns it.
func (o *operation) returned(err error) error {
	o.err = err
	return err
}

// found notes the machine that the operation returns, which may be zero.
func (o *operation) found(state uint16, version uint64) {
	o.state = o.def.StateName(state)
	if state != 0 {
		o.span.SetAttributes(stateKey.String(o.state), versionKey.Int64(int64(version)))
	}
}

// took notes the entry that an operation has chosen.
func (o *operation) took(key store.Key) {
	if key.ID != "" {
		o.span.SetAttributes(keyAttributes(key.Namespace, key.ID)...)
	}
}

// end ends the span, and records the time. A refusal is an answer, and so is no failure.
func (o *operation) end() {
	failure := o.err
	if refusal := o.refusal(); refusal != "" {
		o.span.SetAttributes(refusalKey.String(refusal))
		if o.event != "" && o.name == "fire" {
			o.refusals.Add(o.ctx, 1, o.with(eventKey.String(o.event), stateKey.String(o.state), refusalKey.String(refusal)))
		}
		failure = nil
	}
	measured := []attribute.KeyValue{operationKey.String(o.name)}
	if failure != nil {
		measured = append(measured, errorType(failure))
	}
	o.duration.Record(o.ctx, time.Since(o.began).Seconds(), o.with(measured...))
	end(o.span, failure)
}

func (o *operation) refusal() string {
	// A worker that polls usually finds nothing to take.
	if o.name == "fire_next" && errors.Is(o.err, store.ErrNotFound) {
		return "none_found"
	}
	return refusalOf(o.err)
}
