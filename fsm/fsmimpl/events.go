package fsmimpl

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/fsmkit/fsmkit/fsm/internal/codec"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// ParseEvent is fsm.Definition.ParseEvent.
func (t *Table) ParseEvent(name string, args json.RawMessage) (AnyEvent, error) {
	return t.decodeEvent(name, args, false)
}

// LoadEvent is fsm.Definition.LoadEvent.
func (t *Table) LoadEvent(name string, args json.RawMessage) (AnyEvent, error) {
	return t.decodeEvent(name, args, true)
}

func (t *Table) decodeEvent(name string, args json.RawMessage, stored bool) (_ AnyEvent, err error) {
	event, ok := t.Event(name)
	if !ok {
		return nil, t.Invalid("unknown event %q", sentinel.Shorten(name))
	}
	args = bytes.TrimSpace(args)
	if len(args) == 0 || codec.IsNull(args) {
		args = []byte("{}")
	}
	switch {
	case t.changes == nil:
	case stored:
		args, err = t.changes.Events[event.Name].update(event.Args, args)
	default:
		err = t.changes.checkArguments(event.Zero, event.Args, args)
	}
	value := reflect.New(reflect.TypeOf(event.Zero)).Elem()
	if err == nil {
		err = codec.Arguments(event.Args).Decode(args, value)
	}
	if err != nil {
		return nil, t.Invalid("event %s: %v", event.Name, err)
	}
	e, _ := reflect.TypeAssert[AnyEvent](value)
	return e, nil
}

// MarshalEvent is fsm.Definition.MarshalEvent.
func (t *Table) MarshalEvent(e AnyEvent) (name string, args json.RawMessage, err error) {
	event, given, err := t.identify(e)
	if err != nil {
		return "", nil, err
	}
	value := reflect.New(given.Type()).Elem()
	value.Set(given)
	args, err = codec.Arguments(event.Args).Append(nil, value)
	if err != nil {
		return "", nil, fmt.Errorf("%s: event %s: %w", t.Name, event.Name, err)
	}
	return event.Name, args, nil
}

// identify returns the event that e is or points to, and its struct.
func (t *Table) identify(e AnyEvent) (*Event, reflect.Value, error) {
	given := reflect.Indirect(reflect.ValueOf(e))
	if !given.IsValid() {
		return nil, given, t.Invalid("the event is nil")
	}
	event, ok := t.Event(e.EventName())
	if !ok || given.Type() != reflect.TypeOf(event.Zero) {
		return nil, given, t.Invalid("%T is not one of its events", e)
	}
	return event, given, nil
}

// Invalid returns an error about the machine that matches fsm.ErrInvalid.
func (t *Table) Invalid(format string, args ...any) error {
	return sentinel.Explain(sentinel.ErrInvalid, t.Name+": "+fmt.Sprintf(format, args...))
}
