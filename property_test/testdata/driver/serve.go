package driver

import (
	"encoding/gob"
	"errors"
	"io"
	"log"
	"os"
	"reflect"
	"time"
)

// A Machine holds the declarations of one generated file. They are used through
// reflection, which is quicker to compile than an instantiation for each.
type Machine struct {
	Definition, New, Restore any
	// States and Events hold constants and zero events by their Go names.
	States, Events map[string]any
}

// Serve answers each Script on standard input with its observations: one for
// the making of the machine and, if that succeeds, one for each event.
func Serve(machines map[string]Machine) {
	in, out := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for {
		var script Script
		if err := in.Decode(&script); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		if err := out.Encode(machines[script.Machine].play(script)); err != nil {
			log.Fatal(err)
		}
	}
}

var noted []int

// Note lets a guard show that it was evaluated.
func Note(id int, holds bool) bool {
	noted = append(noted, id)
	return holds
}

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// A run is a machine part of the way through a script.
type run struct {
	Machine
	def       reflect.Value
	current   reflect.Value // a pointer to the machine
	deadlines reflect.Value
	now       time.Time
}

func (m Machine) play(script Script) []Observation {
	made := m.create(script)
	if len(made) == 2 && !made[1].IsNil() {
		return []Observation{{Verdict: Verdict{Kind: verdictOf(made[1]).Kind}}}
	}
	r := &run{Machine: m, def: reflect.ValueOf(m.Definition), current: pointerTo(made[0]), now: epoch}
	r.deadlines = call(r.def, "Deadlines", made[0], reflect.ValueOf(r.now))[0]
	seen := make([]Observation, 1+len(script.Events))
	seen[0].Verdict.Kind = Accepted
	r.inspect(&seen[0])
	for i, event := range script.Events {
		r.now = r.now.Add(time.Second)
		r.fire(event, &seen[i+1])
		r.inspect(&seen[i+1])
	}
	return seen
}

func (m Machine) create(script Script) []reflect.Value {
	constructor, args := reflect.ValueOf(m.New), []reflect.Value(nil)
	if script.State != "" {
		constructor = reflect.ValueOf(m.Restore)
		args = append(args, reflect.ValueOf(m.States[script.State]), reflect.ValueOf(script.Version))
	}
	if constructor.Type().NumIn() > len(args) {
		args = append(args, build(constructor.Type().In(len(args)), script.Data))
	}
	return constructor.Call(args)
}
