// Player shows what generated machines write and read. The test generates them beside it.
//
//	player write   prints the machines and the events of random walks
//	player read    loads each value on standard input, and prints it as it is saved again
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"reflect"

	"github.com/fsmkit/fsmkit/fsm"
)

// A value is the JSON of a machine or, as {"event": …, "args": …}, of an event.
type value struct {
	Machine string
	IsEvent bool
	JSON    json.RawMessage
	Error   string
}

type event struct {
	Event string          `json:"event"`
	Args  json.RawMessage `json:"args"`
}

type player struct {
	name  string
	write func(print func(value))
	read  func(value) (json.RawMessage, error)
}

var players []player

func main() {
	out := json.NewEncoder(os.Stdout)
	print := func(v value) {
		if err := out.Encode(v); err != nil {
			log.Fatal(err)
		}
	}
	byName := map[string]player{}
	for _, p := range players {
		if byName[p.name] = p; os.Args[1] == "write" {
			p.write(print)
		}
	}
	for in := json.NewDecoder(os.Stdin); ; {
		var v value
		err := in.Decode(&v)
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		// No schema knows the invariants.
		if v.JSON, err = byName[v.Machine].read(v); err != nil && !errors.Is(err, fsm.ErrInvariant) {
			v.Error = err.Error()
		}
		print(v)
	}
}

func add[M fsm.Machine[S], S fsm.State, E fsm.Event](name string, def *fsm.Definition[M, S, E], constructor any) {
	marshalEvent := func(e E) (json.RawMessage, error) {
		name, args, err := def.MarshalEvent(e)
		if err != nil {
			return nil, err
		}
		return json.Marshal(event{name, args})
	}
	write := func(print func(value)) {
		f := &filler{Rand: rand.New(rand.NewPCG(1, 2))}
		for range 25 {
			made := f.call(constructor)
			if len(made) == 2 && !made[1].IsNil() {
				continue
			}
			m := made[0].Interface().(M)
			for range 12 {
				if saved, err := json.Marshal(m); err == nil {
					print(value{Machine: name, JSON: saved})
					if !f.machine.IsValid() {
						f.machine = reflect.ValueOf(m)
					}
				}
				events := def.Plain().Events
				e := f.make(reflect.TypeOf(events[f.IntN(len(events))].Zero)).Interface().(E)
				if saved, err := marshalEvent(e); err == nil {
					print(value{Machine: name, IsEvent: true, JSON: saved})
					fire(&m, e)
				}
			}
		}
	}
	read := func(v value) (json.RawMessage, error) {
		if !v.IsEvent {
			var m M
			if err := json.Unmarshal(v.JSON, &m); err != nil {
				return nil, err
			}
			return json.Marshal(m)
		}
		var given event
		if err := json.Unmarshal(v.JSON, &given); err != nil {
			return nil, err
		}
		e, err := def.ParseEvent(given.Event, given.Args)
		if err != nil {
			return nil, err
		}
		return marshalEvent(e)
	}
	players = append(players, player{name, write, read})
}

// fire leaves the machine as it is if the event is refused, or if an expression panics.
func fire[M, E any](m *M, e E) {
	defer func() { _ = recover() }()
	_ = any(m).(interface{ Fire(E) error }).Fire(e)
}
