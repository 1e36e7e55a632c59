package fsmimpl

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/fsmkit/fsmkit/fsm/internal/codec"
)

// deferredField is the name of the field of the held events.
const deferredField = "deferred"

// A heldEvent is an item in the JSON form of that field.
type heldEvent struct {
	Event string
	Args  json.RawMessage
}

var heldObject = codec.Keys([]Field{{Name: "event"}, {Name: "args", Optional: true}})

// MarshalDeferred returns the JSON form of a machine's held events.
func MarshalDeferred[E AnyEvent](t *Table, events []E) ([]byte, error) {
	out := []byte{'['}
	for i, e := range events {
		if i > 0 {
			out = append(out, ',')
		}
		name, args, err := t.MarshalEvent(e)
		if err == nil {
			out, err = heldObject.Append(out, reflect.ValueOf(&heldEvent{name, args}).Elem())
		}
		if err != nil {
			return nil, err
		}
	}
	return append(out, ']'), nil
}

// UnmarshalDeferred sets events to those in src, or leaves them alone.
func UnmarshalDeferred[Q ~[]E, E AnyEvent](t *Table, src []byte, events *Q) error {
	var items []json.RawMessage
	if err := json.Unmarshal(src, &items); err != nil {
		return fmt.Errorf("want a JSON list of held events: %w", err)
	}
	var decoded Q
	for i, item := range items {
		var held heldEvent
		var e AnyEvent
		err := heldObject.Decode(item, reflect.ValueOf(&held).Elem())
		if err == nil {
			e, err = t.LoadEvent(held.Event, held.Args)
		}
		if err != nil {
			return fmt.Errorf("held event %d: %w", i+1, err)
		}
		decoded = append(decoded, e.(E))
	}
	*events = decoded
	return nil
}

// restoreDeferred checks the field of the held events, and makes it a list of values of its own.
func (t *Table) restoreDeferred(field reflect.Value) error {
	if field.Len() > MaxDeferred {
		return t.Invalid("%d events are held, and a machine holds at most %d", field.Len(), MaxDeferred)
	}
	restored := reflect.Zero(field.Type())
	for _, item := range field.Seq2() {
		e, _ := reflect.TypeAssert[AnyEvent](item)
		_, value, err := t.identify(e)
		if err != nil {
			return err
		}
		restored = reflect.Append(restored, value)
	}
	field.Set(restored)
	return nil
}
