package inspect

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A Control is the way that a value is entered.
type Control string

// The controls.
const (
	Text     Control = "text"
	Number   Control = "number"
	Checkbox Control = "checkbox"
	Select   Control = "select"
	Date     Control = "date"
	Duration Control = "duration"
	JSON     Control = "json"
)

// An Input is the part of a form for one field or argument.
type Input struct {
	Name    string
	Control Control
	// Type is the Go type, without its package if the spec declares it.
	Type string
	// Options are the values of a Select, and Example is the JSON of a zero value.
	Options []string
	Example string
	// Optional means that it may be left empty.
	Optional bool
}

// Typed has the text in each input of a form, by name.
type Typed map[string]string

func inputFor(f field) Input {
	t := pointee(f.typ)
	input := Input{Name: f.Name, Control: JSON, Type: cmp.Or(t.Name(), t.String()), Optional: f.Optional || t != f.typ}
	self := reflect.PointerTo(t)
	switch input.Options = fsmimpl.EnumValues(t); {
	case input.Options != nil:
		input.Control = Select
	case t == timeType:
		input.Control = Date
	case t == durationType:
		input.Control = Duration
	case self.Implements(reflect.TypeFor[json.Unmarshaler]()):
	case t.Kind() == reflect.String || self.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		input.Control = Text
	case t.Kind() == reflect.Bool && t != f.typ:
		input.Control, input.Options = Select, []string{"true", "false"}
	case t.Kind() == reflect.Bool:
		input.Control = Checkbox
	case t.Kind() >= reflect.Int && t.Kind() <= reflect.Float64:
		input.Control = Number
	}
	if input.Control == JSON {
		input.Example = exampleOf(t)
	}
	return input
}

// exampleOf shows the shape of a type: a list has one zero item.
func exampleOf(t reflect.Type) string {
	example := reflect.New(t)
	switch {
	case t.Kind() == reflect.Map:
		example.Elem().Set(reflect.MakeMap(t))
	case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		example.Elem().Set(reflect.MakeSlice(t, 1, 1))
	}
	raw, err := json.Marshal(example.Interface())
	if err != nil {
		return ""
	}
	return hiddenNames(nil).format(raw, "", longValue)
}

// encode returns the JSON for what was typed, or nil if nothing was.
func encode(f field, text string) (json.RawMessage, error) {
	control := inputFor(f).Control
	if control != Text {
		text = strings.TrimSpace(text)
	}
	switch {
	case text == "":
		return nil, nil
	case pointee(f.typ).Kind() == reflect.Bool && control != JSON && control != Text:
		if text != "true" && text != "false" {
			return nil, invalid("%s must be true or false", f.Name)
		}
	case control == Text || control == Select:
		return json.Marshal(text)
	case control == Date:
		// The first two are what a browser sends.
		for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339, time.DateOnly, "2006-01-02 15:04:05 UTC"} {
			if instant, err := time.Parse(layout, text); err == nil {
				return json.Marshal(instant)
			}
		}
		return nil, invalid("%s must be a date and a time, such as 2030-01-31T09:00:00Z", f.Name)
	case control == Duration:
		duration, err := time.ParseDuration(text)
		if err != nil {
			return nil, invalid("%s must be a duration in h, m, s or ms, such as 1h30m", f.Name)
		}
		return json.Marshal(duration)
	case control == Number:
		if json.Unmarshal([]byte(text), reflect.New(f.typ).Interface()) != nil {
			return nil, invalid("%s must be a number that fits %s, with no separators or leading zeros", f.Name, pointee(f.typ).Kind())
		}
	}
	var raw json.RawMessage
	if err := json.Unmarshal([]byte(text), &raw); err != nil {
		return nil, invalid("%s is not JSON: %v", f.Name, err)
	}
	return raw, nil
}

// decode sets target, a zero value of the field's type, to what was typed.
func decode(f field, text string, target reflect.Value) error {
	raw, err := encode(f, text)
	if err != nil || raw == nil {
		return err
	}
	decoder := json.NewDecoder(strings.NewReader(string(raw)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(target.Addr().Interface()); err != nil {
		return invalid("%s: %v", f.Name, err)
	}
	return nil
}
