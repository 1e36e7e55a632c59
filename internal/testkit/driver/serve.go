package driver

import (
	"encoding/gob"
	"errors"
	"io"
	"log"
	"os"
	"reflect"
	"slices"
	"time"
)

// A Machine holds the declarations of one generated file. They are used through
// reflection, which is quicker to compile than an instantiation for each.
type Machine struct {
	Definition, New, Restore any
	// States and Events hold constants and zero events by their Go names.
	States, Events map[string]any
	// Histories has the Go names of the histories.
	Histories []string
	// Renamed lists the names that have a [Former] one.
	Renamed []string
	// Statechart is for a spec that may have their keys. Its observations have no ViewMoves.
	Statechart bool
}

// Serve answers each Script on standard input with its observations: one for
// the making of the machine and, if that succeeds, one for each call.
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

// Notes returns what can be compared of the calls of Note in a move. A statechart's regions
// evaluate their guards in no promised order, so that is only which were made, and nothing
// if the move broke off.
func Notes(ids []int, verdict string, statechart bool) []int {
	switch {
	case !statechart:
		return ids
	case verdict == Panicked || verdict == Unsettled:
		return nil
	default:
		return slices.Compact(slices.Sorted(slices.Values(ids)))
	}
}

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// Instant returns the time so many seconds into a script, or for 0 the zero time.
func Instant(seconds int) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return epoch.Add(time.Duration(seconds) * time.Second)
}

// A run is a machine part of the way through a script.
type run struct {
	Machine
	def       reflect.Value
	current   reflect.Value // a pointer to the machine
	deadlines reflect.Value
	now       time.Time
}

func (m Machine) play(script Script) []Observation {
	seen := make([]Observation, 1+len(script.Calls))
	made, verdict := m.create(script)
	if seen[0].Verdict.Kind = verdict.Kind; verdict.Kind != Accepted {
		return seen
	}
	r := &run{Machine: m, def: reflect.ValueOf(m.Definition), current: pointerTo(made), now: epoch}
	r.deadlines = call(r.def, "Deadlines", made, reflect.ValueOf(r.now))[0]
	r.inspect(&seen[0])
	for i, c := range script.Calls {
		o := &seen[i+1]
		r.now = r.now.Add(time.Second)
		switch {
		case c.Reload:
			r.reload(o)
		case c.Timeout:
			r.fireTimeout(o)
		default:
			r.fire(o, m.build(reflect.TypeOf(r.Events[c.Event]), c.Args))
		}
		r.inspect(o)
	}
	return seen
}

func (m Machine) create(script Script) (reflect.Value, Verdict) {
	constructor, args := reflect.ValueOf(m.New), []reflect.Value(nil)
	if script.State != "" {
		constructor = reflect.ValueOf(m.Restore)
		args = append(args, reflect.ValueOf(m.States[script.State]), reflect.ValueOf(script.Version))
	}
	if constructor.Type().NumIn() > len(args) {
		args = append(args, m.build(constructor.Type().In(len(args)), script.Data))
	}
	return construct(constructor, args...)
}

// construct calls New or Restore, passing over the data if the spec has none.
func construct(constructor reflect.Value, args ...reflect.Value) (made reflect.Value, v Verdict) {
	results, v := attempt(constructor, "", args[:constructor.Type().NumIn()]...)
	if v.Kind != Accepted {
		return reflect.Value{}, v
	}
	return results[0], v
}
