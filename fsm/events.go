package fsm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/fsmkit/fsmkit/fsm/internal/codec"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// ParseEvent builds the event of that name, or former name, from a JSON
// object of its arguments. Empty or null args stand for no arguments. It is an
// error, matching [ErrInvalid], if the name or an argument is unknown, or if an
// argument is missing and neither optional nor transient.
func (d *Definition[M, S, E]) ParseEvent(name string, args json.RawMessage) (E, error) {
	var none E
	event, ok := d.table.Event(name)
	if !ok {
		return none, d.invalid("unknown event %q", sentinel.Shorten(name))
	}
	if args = bytes.TrimSpace(args); len(args) == 0 || codec.IsNull(args) {
		args = []byte("{}")
	}
	value := reflect.New(reflect.TypeOf(event.Zero)).Elem()
	if err := codec.Arguments(event.Args).Decode(args, value); err != nil {
		return none, d.invalid("event %s: %v", event.Name, err)
	}
	e, _ := reflect.TypeAssert[E](value)
	return e, nil
}

// MarshalEvent returns what [Definition.ParseEvent] needs to rebuild e: its
// name, and its arguments without the transient ones. It fails on an argument
// that JSON cannot bring back.
func (d *Definition[M, S, E]) MarshalEvent(e E) (name string, args json.RawMessage, err error) {
	given := reflect.Indirect(reflect.ValueOf(e))
	if !given.IsValid() {
		return "", nil, d.invalid("the event is nil")
	}
	event, ok := d.table.Event(e.EventName())
	if !ok || given.Type() != reflect.TypeOf(event.Zero) {
		return "", nil, d.invalid("%T is not one of its events", e)
	}
	value := reflect.New(given.Type()).Elem()
	value.Set(given)
	args, err = codec.Arguments(event.Args).Append(nil, value)
	if err != nil {
		return "", nil, fmt.Errorf("%s: event %s: %w", d.Name(), event.Name, err)
	}
	return event.Name, args, nil
}

func (d *Definition[M, S, E]) invalid(format string, args ...any) error {
	return sentinel.Explain(ErrInvalid, d.Name()+": "+fmt.Sprintf(format, args...))
}

// eventValue returns the event that e points to, or else e, so that a Move
// never shares its event with the caller.
func eventValue[E Event](e E) E {
	if v := reflect.ValueOf(e); v.Kind() == reflect.Pointer && !v.IsNil() {
		if value, ok := reflect.TypeAssert[E](v.Elem()); ok {
			return value
		}
	}
	return e
}
