package inspect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
)

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// zeroOf returns the JSON of a zero value, or nil if that has none.
func zeroOf(t reflect.Type) json.RawMessage {
	raw, _ := json.Marshal(reflect.New(t).Interface())
	return raw
}

// membersOf returns those of a struct, named by their JSON keys. Any other type has none.
func membersOf(t reflect.Type) []field {
	if t.Kind() != reflect.Struct {
		return nil
	}
	var members []field
	for _, member := range reflect.VisibleFields(t) {
		key, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		// JSON has the members of an embedded struct, and not its name.
		isEmbedded := key == "" && member.Anonymous && pointee(member.Type).Kind() == reflect.Struct
		if member.IsExported() && !isEmbedded && member.Tag.Get("json") != "-" {
			f := field{typ: member.Type}
			f.Name, f.Optional = cmp.Or(key, member.Name), true
			members = append(members, f)
		}
	}
	return members
}

// typesIn returns t and every type in its JSON, once each.
func typesIn(t reflect.Type) []reflect.Type {
	var all []reflect.Type
	var add func(reflect.Type)
	add = func(t reflect.Type) {
		if slices.Contains(all, t) {
			return
		}
		all = append(all, t)
		if kind := t.Kind(); kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map {
			add(t.Elem())
		}
		for _, member := range membersOf(t) {
			add(member.typ)
		}
	}
	add(t)
	return all
}

func hasMember(t reflect.Type, name string) bool {
	return slices.ContainsFunc(typesIn(t), func(inner reflect.Type) bool {
		return slices.ContainsFunc(membersOf(inner), func(member field) bool { return member.Name == name })
	})
}

// A part is an item of a JSON list, or a member of an object.
type part struct {
	key string
	raw json.RawMessage
}

// partsOf returns, in order, those of valid JSON.
func partsOf(raw json.RawMessage) []part {
	in := json.NewDecoder(bytes.NewReader(raw))
	open, _ := in.Token()
	var parts []part
	for _, nested := open.(json.Delim); nested && in.More(); {
		p := part{key: fmt.Sprint(len(parts))}
		if open == json.Delim('{') {
			key, _ := in.Token()
			p.key = key.(string)
		}
		_ = in.Decode(&p.raw)
		parts = append(parts, p)
	}
	return parts
}

// join is the reverse of [partsOf]. Unlike json.Marshal, it leaves the text of each part alone.
func join(parts []part, isObject bool) json.RawMessage {
	texts := make([]string, len(parts))
	for i, p := range parts {
		texts[i] = string(p.raw)
		if isObject {
			texts[i] = quoted(p.key) + ":" + texts[i]
		}
	}
	if isObject {
		return json.RawMessage("{" + strings.Join(texts, ",") + "}")
	}
	return json.RawMessage("[" + strings.Join(texts, ",") + "]")
}

func quoted(text string) string {
	raw, _ := json.Marshal(text)
	return string(raw)
}

// changeTimes returns valid JSON for f with each time and duration in it changed, at any depth.
func changeTimes(f field, raw json.RawMessage, change func(field, json.RawMessage) (json.RawMessage, error)) (_ json.RawMessage, err error) {
	t := pointee(f.typ)
	if (t == timeType || t == durationType) && string(raw) != "null" {
		return change(f, raw)
	}
	parts, members := partsOf(raw), membersOf(t)
	if parts == nil {
		return raw, nil
	}
	for i, p := range parts {
		var inner field
		if j := slices.IndexFunc(members, func(member field) bool { return member.Name == p.key }); j >= 0 {
			inner = members[j]
		} else if t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map {
			inner.typ = t.Elem()
		} else {
			continue
		}
		inner.Name = f.Name + "." + p.key
		if parts[i].raw, err = changeTimes(inner, p.raw, change); err != nil {
			return nil, err
		}
	}
	return join(parts, raw[0] == '{'), nil
}

// withDurationsAsText shows durations as they are typed. JSON has them in nanoseconds.
func withDurationsAsText(t reflect.Type, raw json.RawMessage) json.RawMessage {
	if !slices.Contains(typesIn(t), durationType) {
		return raw
	}
	changed, _ := changeTimes(field{typ: t}, raw, func(f field, raw json.RawMessage) (json.RawMessage, error) {
		var duration time.Duration
		if pointee(f.typ) == durationType && json.Unmarshal(raw, &duration) == nil {
			return json.Marshal(duration.String())
		}
		return raw, nil
	})
	return changed
}
