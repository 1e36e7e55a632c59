package inspect

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl/duration"
)

// encode returns the JSON for what was typed into a field's inputs, or nil if nothing was.
func encode(f field, typed Typed) (json.RawMessage, error) {
	members := formMembers(f.typ)
	if members == nil {
		return encodeText(f, typed[f.Name])
	}
	var parts []part
	isEmpty := true
	for _, member := range members {
		key := member.Name
		member.Name = f.Name + "." + key
		raw, err := encode(member, typed)
		if err != nil {
			return nil, err
		}
		if raw == nil {
			raw = zeroOf(member.typ)
		} else {
			isEmpty = false
		}
		parts = append(parts, part{key, raw})
	}
	if isEmpty {
		return nil, nil
	}
	return join(parts, true), nil
}

func encodeText(f field, text string) (json.RawMessage, error) {
	control := inputFor(f).Control
	if control != Text {
		text = strings.TrimSpace(text)
	}
	switch {
	case text == "":
		return nil, nil
	case control == JSON:
		return encodeJSON(f, text)
	case pointee(f.typ).Kind() == reflect.Bool && control != Text:
		if text != "true" && text != "false" {
			return nil, invalid("%s must be true or false", f.Name)
		}
		return json.RawMessage(text), nil
	case control == Date:
		// The first two are what a browser sends.
		for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339, time.DateOnly, "2006-01-02 15:04", time.DateTime, time.DateTime + " UTC"} {
			if instant, err := time.Parse(layout, text); err == nil {
				return json.Marshal(instant)
			}
		}
		return nil, invalid("%s must be a date and a time, such as 2030-01-31T09:00:00Z", f.Name)
	case control == Duration:
		length, ok := duration.Parse(text)
		if !ok {
			return nil, invalid("%s must be a duration in d, h, m, s or ms, such as 1h30m", f.Name)
		}
		return json.Marshal(length)
	case control == Number:
		if json.Unmarshal([]byte(text), reflect.New(f.typ).Interface()) != nil {
			return nil, invalid("%s must be a number that fits %s, with no separators or leading zeros", f.Name, pointee(f.typ).Kind())
		}
		return json.RawMessage(text), nil
	}
	return json.Marshal(text)
}

// encodeJSON reads each time and duration in the JSON as it would one in an input of its own.
func encodeJSON(f field, text string) (json.RawMessage, error) {
	if err := checkJSON(f.Name, text); err != nil {
		return nil, err
	}
	if inside := typesIn(f.typ); !slices.Contains(inside, timeType) && !slices.Contains(inside, durationType) {
		return json.RawMessage(text), nil
	}
	return changeTimes(f, json.RawMessage(text), func(inner field, raw json.RawMessage) (json.RawMessage, error) {
		text := string(raw)
		_ = json.Unmarshal(raw, &text) // anything but a string stays as it was typed
		changed, err := encodeText(inner, text)
		if changed == nil {
			changed = zeroOf(inner.typ)
		}
		return changed, err
	})
}

// checkJSON returns an error that says where text stops being JSON.
func checkJSON(name, text string) error {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !ok {
		return nil
	}
	before := text[:max(syntax.Offset-1, 0)]
	column := len([]rune(before[strings.LastIndex(before, "\n")+1:])) + 1
	return invalid("%s is not JSON: line %d, column %d: %v", name, strings.Count(before, "\n")+1, column, syntax)
}

// decode sets target, a zero value of the field's type, to some JSON, unless that is nil.
func decode(f field, raw json.RawMessage, target reflect.Value) error {
	if raw == nil {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(target.Addr().Interface()); err != nil {
		return invalid("%s: %v", f.Name, err)
	}
	return nil
}

// typedOf returns what to type for the fields that an object has.
func typedOf(fields []field, object map[string]json.RawMessage) Typed {
	typed := Typed{}
	for _, f := range fields {
		raw, ok := object[f.Name]
		members := formMembers(f.typ)
		for name, text := range typedOf(members, objectOf(raw)) {
			typed[f.Name+"."+name] = text
		}
		if !ok || members != nil || string(raw) == "null" {
			continue
		}
		raw = withDurationsAsText(f.typ, raw)
		text, control := string(raw), inputFor(f).Control
		if control != JSON {
			_ = json.Unmarshal(raw, &text) // anything but a string stays as it is
		}
		if control != Checkbox || text != "false" {
			typed[f.Name] = text
		}
	}
	return typed
}
