package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

// A simulation is a machine with clocks that run only when told to. A copy is a snapshot.
type simulation[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	in        *Inspector[M, S, E]
	machine   M
	deadlines []fsm.Deadline[S]
	now       time.Time
	moves     []Played
}

// start makes the machine, and returns its JSON.
func (s *simulation[M, S, E]) start(construct reflect.Value, typed Typed) (initial string, err error) {
	defer rescue(&err)
	var args []reflect.Value
	if construct.Type().NumIn() > 0 {
		args = []reflect.Value{reflect.New(construct.Type().In(0)).Elem()}
	}
	for _, f := range s.in.startingFields() {
		if err := decode(f, typed[f.Name], args[0].Field(f.index)); err != nil {
			return "", err
		}
	}
	results := construct.Call(args)
	if len(results) > 1 && !results[1].IsNil() {
		return "", results[1].Interface().(error)
	}
	s.machine = results[0].Interface().(M)
	s.deadlines = s.in.def.Deadlines(s.machine, s.now)
	text, err := json.Marshal(s.machine)
	if err != nil {
		return "", err
	}
	return string(text), s.fireDue()
}

func (s *simulation[M, S, E]) take(step Step) (err error) {
	defer rescue(&err)
	if step.Timeout {
		err = s.timeOut(step)
	} else if e, invalid := s.in.ParseEvent(step.Event, step.Args); invalid != nil {
		err = invalid
	} else {
		err = s.fire(e, false)
	}
	if err != nil {
		return err
	}
	return s.fireDue()
}

// timeOut fires one deadline. Time moves on to it only if it is the next, so that the
// author can try any of them without the others getting there first.
func (s *simulation[M, S, E]) timeOut(step Step) error {
	i := slices.IndexFunc(s.deadlines, func(deadline fsm.Deadline[S]) bool {
		d := s.in.deadline(s.machine, deadline)
		return d.State == step.State && d.Event == step.Event
	})
	if i < 0 {
		return fmt.Errorf("no clock is running for the timeout %s", step.Event)
	}
	deadline := s.deadlines[i]
	if i == 0 {
		s.now = deadline.At
	}
	e, _, _ := s.in.def.Due(s.machine, []fsm.Deadline[S]{deadline}, deadline.At)
	s.deadlines = slices.Delete(slices.Clone(s.deadlines), i, i+1)
	return s.fire(e, true)
}

// mostTimeouts is how many may be due in a row.
const mostTimeouts = 100

func (s *simulation[M, S, E]) fireDue() error {
	for range mostTimeouts {
		e, rest, due := s.in.def.Due(s.machine, s.deadlines, s.now)
		if !due {
			return nil
		}
		s.deadlines = rest
		if err := s.fire(e, true); err != nil {
			return err
		}
	}
	return errors.New("its timeouts keep falling due at once")
}

func (s *simulation[M, S, E]) fire(e E, timeout bool) error {
	move, err := s.in.def.Apply(s.machine, e)
	if err != nil {
		return err
	}
	_, args, err := s.in.def.MarshalEvent(e)
	if err != nil {
		return err
	}
	s.machine, s.deadlines = move.After, s.in.def.Reschedule(s.deadlines, move, s.now)
	record := Record{Version: s.machine.Version(), At: s.now, Event: s.in.Event(e), Timeout: timeout, Path: NewPath(names(move.Exited), names(move.Entered))}
	if move.Ignored {
		record.Remark = "ignored"
	} else if move.Deferred {
		record.Remark = "held"
	}
	s.moves = append(s.moves, Played{record, string(args), s.in.Leaves(s.machine)})
	return nil
}
