package inspect

import (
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
	// tested has the clocks as Definition.Reschedule keeps them, which forgets those that have fired.
	tested []fsmimpl.Clock
	now    time.Time
	// paused means that a clock which is due waits to be told.
	paused bool
	moves  []Played
}

func (s *simulation) clone() simulation {
	other := *s
	other.clocks, other.tested = fsmimpl.Clocks{}, slices.Clone(s.tested)
	other.clocks.Copy(&s.clocks)
	return other
}

// start makes the machine with its constructor.
func (s *simulation) start(script Script) (_ *Start, err error) {
	defer fsmimpl.Rescue(&err)
	construct := reflect.ValueOf(s.in.def.Constructor())
	start := &Start{TakesData: construct.Type().NumIn() > 0, CanFail: construct.Type().NumOut() > 1}
	var args []reflect.Value
	if start.TakesData {
		data := reflect.New(construct.Type().In(0)).Elem()
		args = append(args, data)
		for _, f := range s.in.startingFields() {
			raw, err := encode(f, script.Data)
			if script.JSON != nil {
				raw = script.JSON[f.Name]
			}
			if err == nil {
				err = decode(f, raw, data.Field(f.index))
			}
			if err != nil {
				return nil, err
			}
			if raw != nil {
				start.Data = append(start.Data, [2]string{data.Type().Field(f.index).Name, string(raw)})
			}
		}
	}
	results := construct.Call(args)
	if start.CanFail && !results[1].IsNil() {
		return nil, results[1].Interface().(error)
	}
	s.machine = s.in.def.New()
	reflect.ValueOf(s.machine).Elem().Set(results[0])
	s.in.def.Adopt(&s.clocks, &fsmimpl.Move{After: s.machine}, s.now)
	s.tested = slices.Clone(s.clocks.Running)
	if start.Checkpoint, err = s.checkpoint(); err != nil {
		return nil, err
	}
	return start, s.fireDue()
}

func (s *simulation) checkpoint() (Checkpoint, error) {
	text, err := s.in.def.Encode(s.machine)
	return Checkpoint{Machine: text, Deadlines: s.in.deadlinesBut(s.tested, nil)}, err
}

// rowsFor returns the indexes of the rows that the machine has for an event.
func (s *simulation) rowsFor(event string) []int {
	var rows []int
	for _, leaf := range s.in.def.Leaves(s.machine) {
		for _, row := range s.in.def.Rows(leaf, event) {
			rows = append(rows, row.Number-1)
		}
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

func (s *simulation) take(step Step) (err error) {
	defer fsmimpl.Rescue(&err)
	if step.Timeout {
		err = s.timeOut(step)
	} else {
		err = s.send(step)
	}
	if err != nil {
		return err
	}
	return s.fireDue()
}

func (s *simulation) send(step Step) error {
	if step.JSON != nil {
		e, err := s.in.def.ParseEvent(step.Event, step.JSON)
		if err != nil {
			return err
		}
		return s.fire(e, time.Time{})
	}
	e, err := s.in.ParseEvent(step.Event, step.Args)
	if err != nil {
		return err
	}
	return s.fire(s.in.def.FillTime(e, s.now), time.Time{})
}

// timeOut fires one deadline. Time moves on to it only if it is the next, so that the
// author can try any of them without the others getting there first.
func (s *simulation) timeOut(step Step) error {
	owner, _ := s.in.def.ParseState(step.State) // zero is the machine itself
	timeout := s.in.def.TimeoutOf(owner, step.Event)
	i := slices.IndexFunc(s.clocks.Running, func(clock fsmimpl.Clock) bool { return clock.Timeout == timeout })
	if i < 0 {
		return fmt.Errorf("no clock is running for the timeout %s", step.Event)
	}
	running := s.clocks.Running
	if i == 0 && running[0].At.After(s.now) {
		s.now = running[0].At
	}
	running[0], running[i] = running[i], running[0]
	return s.fireFirstClock()
}

func (s *simulation) fireFirstClock() error {
	timeout, due := s.clocks.Running[0].Timeout, s.clocks.Running[0].At
	s.tested = slices.DeleteFunc(s.tested, func(clock fsmimpl.Clock) bool { return clock.Timeout == timeout })
	s.in.def.Spend(&s.clocks, s.machine)
	s.clocks.Sort()
	return s.fire(s.in.def.FillTime(timeout.Zero, s.now), due)
}

// mostTimeouts is how many may be due in a row.
const mostTimeouts = 100

func (s *simulation) fireDue() error {
	for range mostTimeouts {
		if s.paused || len(s.clocks.Running) == 0 || s.clocks.Running[0].At.After(s.now) {
			return nil
		}
		if err := s.fireFirstClock(); err != nil {
			return err
		}
	}
	return errors.New("its timeouts keep falling due at once")
}

// fire makes a move. due is zero unless a timeout fires it.
func (s *simulation) fire(e fsmimpl.AnyEvent, due time.Time) error {
	var move fsmimpl.Move
	if err := s.in.def.Apply(&move, s.machine, e); err != nil {
		return err
	}
	_, args, err := s.in.def.MarshalEvent(e)
	if err != nil {
		return err
	}
	s.machine = move.After
	tested, now := fsmimpl.Clocks{Running: s.tested}, func() time.Time { return s.now }
	s.in.def.Advance(&s.clocks, &move, now)
	s.in.def.Advance(&tested, &move, now)
	s.tested = tested.Running
	record := Record{
		Version: s.machine.Version(), At: s.now, Event: s.in.Event(e), Timeout: !due.IsZero(),
		Ignored: move.Ignored, Held: move.Deferred, Path: s.in.pathOf(&move), Steps: s.in.stepsOf(&move),
	}
	checkpoint, err := s.checkpoint()
	s.moves = append(s.moves, Played{record, string(args), due, checkpoint})
	return err
}
