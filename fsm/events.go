package fsm

import (
	"encoding/json"
	"reflect"
)

// ParseEvent builds the event of that name, or former name, from a JSON
// object of its arguments. Empty or null args stand for no arguments. It is an
// error, matching [ErrInvalid], if the name or an argument is unknown, or if an
// argument is missing and neither optional nor transient.
func (d *Definition[M, S, E]) ParseEvent(name string, args json.RawMessage) (E, error) {
	parsed, err := d.plain.ParseEvent(name, args)
	e, _ := parsed.(E)
	return e, err
}

// LoadEvent is [Definition.ParseEvent] for an event that was stored, perhaps under
// an earlier spec: it passes over a retired argument, and gives a missing one its
// backfill. Do not use it for requests.
func (d *Definition[M, S, E]) LoadEvent(name string, args json.RawMessage) (E, error) {
	loaded, err := d.plain.LoadEvent(name, args)
	e, _ := loaded.(E)
	return e, err
}

// MarshalEvent returns what [Definition.ParseEvent] needs to rebuild e: its
// name, and its arguments without the transient ones. It fails on an argument
// that JSON cannot bring back.
func (d *Definition[M, S, E]) MarshalEvent(e E) (name string, args json.RawMessage, err error) {
	return d.plain.MarshalEvent(e)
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
