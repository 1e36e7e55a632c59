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
func (t *Table[S, E]) ParseEvent(name string, args json.RawMessage) (E, error) {
	return t.decodeEvent(name, args, false)
}

// LoadEvent is fsm.Definition.LoadEvent.
func (t *Table[S, E]) LoadEvent(name string, args json.RawMessage) (E, error) {
	return t.decodeEvent(name, args, true)
}

func (t *Table[S, E]) decodeEvent(name string, args json.RawMessage, stored bool) (none E, err error) {
	event, ok := t.Event(name)
	if !ok {
		return none, t.invalid("unknown event %q", sentinel.Shorten(name))
	}
	if args = bytes.TrimSpace(args); len(args) == 0 || codec.IsNull(args) {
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
		return none, t.invalid("event %s: %v", event.Name, err)
	}
	e, _ := reflect.TypeAssert[E](value)
	return e, nil
}

// MarshalEvent is fsm.Definition.MarshalEvent.
func (t *Table[S, E]) MarshalEvent(e E) (name string, args json.RawMessage, err error) {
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
func (t *Table[S, E]) identify(e E) (*Event[E], reflect.Value, error) {
	given := reflect.Indirect(reflect.ValueOf(e))
	if !given.IsValid() {
		return nil, given, t.invalid("the event is nil")
	}
	event, ok := t.Event(any(e).(interface{ EventName() string }).EventName())
	if !ok || given.Type() != reflect.TypeOf(event.Zero) {
		return nil, given, t.invalid("%T is not one of its events", e)
	}
	return event, given, nil
}

func (t *Table[S, E]) invalid(format string, args ...any) error {
	return sentinel.Explain(sentinel.ErrInvalid, t.Name+": "+fmt.Sprintf(format, args...))
}
