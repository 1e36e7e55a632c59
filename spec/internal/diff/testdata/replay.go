package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// values are tried for every argument. ParseEvent refuses those of another type.
var values = []string{
	`0`, `1`, `7`, `200`, `"x"`, `"red"`, `"green"`, `"blue"`,
	`{"size":1,"tint":"red"}`, `{"size":2,"tint":"green"}`, `{"size":3,"tint":"blue"}`, `{"tint":"red"}`,
}

const depth = 4

// A side is the generated code of one spec. It is used through reflection, which is far
// quicker to compile than an instantiation for each.
type side struct{ definition, constructor any }

func sidesOf(lists ...[][2]any) (sides []side) {
	for _, s := range slices.Concat(lists...) {
		sides = append(sides, side{s[0], s[1]})
	}
	return sides
}

type record struct {
	name string
	args json.RawMessage
}

// try prints the first failure of each kind, as a JSON object.
func try(older, newer side) {
	failures := map[string]string{}
	note := func(kind string, err error) {
		if err != nil && failures[kind] == "" {
			failures[kind] = err.Error()
		}
	}
	defer func() {
		if r := recover(); r != nil {
			failures["panic"] = fmt.Sprint(r)
		}
		fmt.Println(encode(reflect.ValueOf(failures)))
	}()
	first := encode(older.create())
	older.explore(func(stored string, history []record) {
		loaded, err := newer.load(stored)
		if note("values", err); err == nil {
			note("histories", newer.replay(first, history, loaded))
			note("rolling", older.loadsWhole(encode(loaded), stored))
		}
	})
	if m, err := newer.load(first); err == nil && fmt.Sprint(newer.call("Active", m)[0]) != fmt.Sprint(newer.call("Active", newer.create())[0]) {
		note("histories", fmt.Errorf("a new machine is not %s", first))
	}
	newer.explore(func(stored string, _ []record) {
		loaded, err := older.load(stored)
		if note("rolling", err); err == nil {
			note("rolling", newer.loadsWhole(encode(loaded), stored))
		}
	})
}

// explore visits each machine that a few events lead to, once for each way there.
func (s side) explore(visit func(stored string, history []record)) {
	records, events := s.events()
	var from func(m reflect.Value, history []record)
	from = func(m reflect.Value, history []record) {
		stored, err := json.Marshal(m.Interface())
		if err != nil {
			return // A store refuses a move whose result it cannot save.
		}
		if visit(string(stored), history); len(history) == depth {
			return
		}
		for i, event := range events {
			if move := s.call("Apply", m, event); move[1].IsNil() && !move[0].FieldByName("Ignored").Bool() {
				from(move[0].FieldByName("After"), append(slices.Clip(history), records[i]))
			}
		}
	}
	from(s.create(), nil)
}

func (s side) replay(first string, history []record, want reflect.Value) error {
	m, err := s.load(first)
	if err != nil {
		return err
	}
	for _, r := range history {
		event := s.call("LoadEvent", reflect.ValueOf(r.name), reflect.ValueOf(r.args))
		if !event[1].IsNil() {
			return event[1].Interface().(error)
		}
		move := s.call("Apply", m, event[0])
		if !move[1].IsNil() {
			return move[1].Interface().(error)
		}
		m = move[0].FieldByName("After")
	}
	if encode(m) != encode(want) {
		return fmt.Errorf("replays to %s, not %s", encode(m), encode(want))
	}
	return nil
}

// loadsWhole checks what the other spec has made of a machine that this one stored.
func (s side) loadsWhole(saved, stored string) error {
	m, err := s.load(saved)
	if err == nil && encode(m) != stored {
		return fmt.Errorf("%s comes back as %s", stored, encode(m))
	}
	return err
}

func (s side) events() (records []record, events []reflect.Value) {
	for _, event := range s.call("Plain")[0].Elem().FieldByName("Table").Elem().FieldByName("Events").Seq2() {
		name, choices := event.FieldByName("Name"), []map[string]json.RawMessage{{}}
		for arg := range event.FieldByName("Zero").Elem().Type().Fields() {
			var longer []map[string]json.RawMessage
			for _, choice := range choices {
				for _, value := range values {
					choice = maps.Clone(choice)
					choice[event.FieldByName("Args").Index(arg.Index[0]).FieldByName("Name").String()] = json.RawMessage(value)
					longer = append(longer, choice)
				}
			}
			choices = longer
		}
		before := len(events)
		for _, choice := range choices {
			if parsed := s.call("ParseEvent", name, reflect.ValueOf(json.RawMessage(encode(reflect.ValueOf(choice))))); parsed[1].IsNil() {
				records = append(records, record{name.String(), s.call("MarshalEvent", parsed[0])[1].Bytes()})
				events = append(events, parsed[0])
			}
		}
		if len(events) == before {
			panic("no values fit the arguments of " + name.String())
		}
	}
	return records, events
}

func (s side) call(method string, args ...reflect.Value) []reflect.Value {
	return reflect.ValueOf(s.definition).MethodByName(method).Call(args)
}

// create calls either form of a machine's constructor, with zero data or, if an invariant
// refuses that, with every text set.
func (s side) create() reflect.Value {
	f := reflect.ValueOf(s.constructor)
	if f.Type().NumIn() == 0 {
		return f.Call(nil)[0]
	}
	data := reflect.New(f.Type().In(0)).Elem()
	if made := f.Call([]reflect.Value{data}); len(made) == 1 || made[1].IsNil() {
		return made[0]
	}
	for _, field := range data.Fields() {
		if field.Kind() == reflect.String {
			field.SetString("x")
		}
	}
	return f.Call([]reflect.Value{data})[0]
}

func (s side) load(stored string) (reflect.Value, error) {
	m := reflect.New(reflect.TypeOf(s.constructor).Out(0))
	return m.Elem(), json.Unmarshal([]byte(stored), m.Interface())
}

func encode(v reflect.Value) string {
	encoded, err := json.Marshal(v.Interface())
	if err != nil {
		panic(err)
	}
	return string(encoded)
}
