package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"

	"github.com/fsmkit/fsmkit/fsm"
)

// values are tried for every argument. ParseEvent refuses those of another type.
var values = []string{
	`0`, `1`, `7`, `200`, `"x"`, `"red"`, `"green"`,
	`{"size":1,"tint":"red"}`, `{"size":2,"tint":"green"}`, `{"size":3,"tint":"blue"}`,
}

const depth = 4

type record struct {
	name string
	args json.RawMessage
}

// try prints "ok", or the first thing that the old machine can store and the
// new one cannot load or replay.
func try[A fsm.Machine[SA], SA fsm.State, EA fsm.Event, B fsm.Machine[SB], SB fsm.State, EB fsm.Event](
	older *fsm.Definition[A, SA, EA], newer *fsm.Definition[B, SB, EB], newOlder, newNewer any,
) {
	events := allEvents(older)
	var explore func(m A, history []record) error
	explore = func(m A, history []record) error {
		if err := verify(newer, construct[B](newNewer), history, must(json.Marshal(m))); err != nil || len(history) == depth {
			return err
		}
		for _, event := range events {
			if move, err := older.Apply(m, event); err == nil && !move.Ignored {
				name, args, _ := older.MarshalEvent(event)
				if err := explore(move.After, append(history, record{name, args})); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if err := explore(construct[A](newOlder), nil); err != nil {
		fmt.Println(err)
	} else {
		fmt.Println("ok")
	}
}

func verify[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], m M, history []record, stored []byte) error {
	var loaded M
	if err := json.Unmarshal(stored, &loaded); err != nil {
		return err
	}
	for _, r := range history {
		event, err := def.ParseEvent(r.name, r.args)
		if err != nil {
			return err
		}
		if m, err = def.Replay(m, event); err != nil {
			return err
		}
	}
	if got, want := must(json.Marshal(m)), must(json.Marshal(loaded)); !bytes.Equal(got, want) {
		return fmt.Errorf("replays to %s, not %s", got, want)
	}
	return nil
}

func allEvents[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E]) []E {
	var events []E
	for _, event := range def.Table().Events {
		choices := []map[string]json.RawMessage{{}}
		for _, arg := range event.Args {
			var longer []map[string]json.RawMessage
			for _, choice := range choices {
				for _, value := range values {
					choice = maps.Clone(choice)
					choice[arg.Name] = json.RawMessage(value)
					longer = append(longer, choice)
				}
			}
			choices = longer
		}
		before := len(events)
		for _, choice := range choices {
			if e, err := def.ParseEvent(event.Name, must(json.Marshal(choice))); err == nil {
				events = append(events, e)
			}
		}
		if len(events) == before {
			panic("no values fit the arguments of " + event.Name)
		}
	}
	return events
}

// construct calls either form of a machine's constructor, with zero data.
func construct[M any](constructor any) M {
	f := reflect.ValueOf(constructor)
	var args []reflect.Value
	for in := range f.Type().Ins() {
		args = append(args, reflect.Zero(in))
	}
	return f.Call(args)[0].Interface().(M)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
