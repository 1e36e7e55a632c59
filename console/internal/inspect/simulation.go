package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A simulation is a machine with clocks that run only when told to.
type simulation struct {
	in      *Inspector
	machine Machine
	clocks  fsmimpl.Clocks
	now     time.Time
	moves   []Played
}

func (s *simulation) clone() simulation {
	other := *s
	other.clocks = fsmimpl.Clocks{}
	other.clocks.Copy(&s.clocks)
	return other
}

// start makes the machine, and returns its JSON.
func (s *simulation) start(construct reflect.Value, typed Typed) (initial string, err error) {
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
	s.machine = s.in.def.New()
	reflect.ValueOf(s.machine).Elem().Set(results[0])
	s.in.def.Adopt(&s.clocks, &fsmimpl.Move{After: s.machine}, s.now)
	text, err := json.Marshal(s.machine)
	if err != nil {
		return "", err
	}
	return string(text), s.fireDue()
}

func (s *simulation) take(step Step) (err error) {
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
func (s *simulation) timeOut(step Step) error {
	i := slices.IndexFunc(s.clocks.Running, func(clock fsmimpl.Clock) bool {
		d := s.in.deadline(clock)
		return d.State == step.State && d.Event == step.Event
	})
	if i < 0 {
		return fmt.Errorf("no clock is running for the timeout %s", step.Event)
	}
	running := s.clocks.Running
	if i == 0 {
		s.now = running[0].At
	}
	running[0], running[i] = running[i], running[0]
	return s.fireFirstClock()
}

func (s *simulation) fireFirstClock() error {
	e := s.clocks.Running[0].Timeout.Zero
	s.in.def.Spend(&s.clocks, s.machine)
	s.clocks.Sort()
	return s.fire(e, true)
}

// mostTimeouts is how many may be due in a row.
const mostTimeouts = 100

func (s *simulation) fireDue() error {
	for range mostTimeouts {
		if len(s.clocks.Running) == 0 || s.clocks.Running[0].At.After(s.now) {
			return nil
		}
		if err := s.fireFirstClock(); err != nil {
			return err
		}
	}
	return errors.New("its timeouts keep falling due at once")
}

func (s *simulation) fire(e fsmimpl.AnyEvent, timeout bool) error {
	e = s.in.def.FillTime(e, s.now)
	var move fsmimpl.Move
	if err := s.in.def.Apply(&move, s.machine, e); err != nil {
		return err
	}
	_, args, err := s.in.def.MarshalEvent(e)
	if err != nil {
		return err
	}
	s.machine = move.After
	s.in.def.Advance(&s.clocks, &move, func() time.Time { return s.now })
	record := Record{Version: s.machine.Version(), At: s.now, Event: s.in.Event(e), Timeout: timeout, Path: NewPath(s.in.def.Names(move.Exited), s.in.def.Names(move.Entered))}
	if move.Ignored {
		record.Remark = "ignored"
	} else if move.Deferred {
		record.Remark = "held"
	}
	s.moves = append(s.moves, Played{record, string(args), s.in.Leaves(s.machine)})
	return nil
}
