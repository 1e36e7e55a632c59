// This plays scripts on machines, and prints what becomes of them.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

type machine struct{ definition, create any }

type script struct {
	Machine string
	Data    json.RawMessage
	Events  []struct {
		Name string
		Args json.RawMessage
	}
}

func main() {
	for in := json.NewDecoder(os.Stdin); ; {
		var s script
		if err := in.Decode(&s); err == io.EOF {
			return
		}
		check(json.NewEncoder(os.Stdout).Encode(play(machines[s.Machine], s)))
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// call returns the first result of a function, and its error or its panic.
func call(f reflect.Value, args ...any) (result reflect.Value, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	var in []reflect.Value
	for _, arg := range args {
		in = append(in, reflect.ValueOf(arg))
	}
	out := f.Call(in)
	err, _ = out[len(out)-1].Interface().(error)
	return out[0], err
}

func verdict(err error) string {
	if refusal, ok := errors.AsType[*fsm.Rejection](err); ok {
		return fmt.Sprint("refused: ", errors.Is(err, fsm.ErrIllegal), errors.Is(err, fsm.ErrGuard), errors.Is(err, fsm.ErrInvariant), refusal.Reason())
	}
	return "failed"
}

func play(m machine, s script) (seen []string) {
	definition, create := reflect.ValueOf(m.definition), reflect.ValueOf(m.create)
	var args []any
	if create.Type().NumIn() > 0 {
		data := reflect.New(create.Type().In(0))
		check(json.Unmarshal(s.Data, data.Interface()))
		args = append(args, data.Elem().Interface())
	}
	current, err := call(create, args...)
	if err != nil {
		return []string{"not created"}
	}
	describe := func() {
		saved, err := json.Marshal(current.Interface())
		check(err)
		deadlines, _ := call(definition.MethodByName("Deadlines"), current.Interface(), time.Unix(0, 0).UTC())
		var times []any
		for i := 0; deadlines.IsValid() && i < deadlines.Len(); i++ {
			times = append(times, deadlines.Index(i).FieldByName("At"))
		}
		seen = append(seen, fmt.Sprintf("%s %v", saved, times))
	}
	describe()
	for _, e := range s.Events {
		event, err := call(definition.MethodByName("ParseEvent"), e.Name, e.Args)
		check(err)
		move, err := call(definition.MethodByName("Apply"), current.Interface(), event.Interface())
		if err != nil {
			seen = append(seen, verdict(err))
			continue
		}
		current = move.FieldByName("After")
		seen = append(seen, fmt.Sprint(move.FieldByName("Exited"), move.FieldByName("Entered")))
		describe()
	}
	return seen
}
