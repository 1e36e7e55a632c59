package fsmtest

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A subject is the definition under test, without its type parameters. Were the
// rest of the package generic, users would compile it again for each machine.
type subject struct {
	name                  string
	machineType, dataType reflect.Type
	fields                []fsmimpl.Field
	// states is indexed by state, and starts with the machine itself.
	states   []fsmimpl.State[uint16]
	declared []fsmimpl.Event[fsm.Event]
	rows     []rowFromState
	earlier  earlierSpecs

	construct    func(data reflect.Value) (machine, error)
	load         func(document []byte) (machine, error)
	apply        func(machine, fsm.Event) (move, error)
	replay       func(machine, fsm.Event) (machine, error)
	marshalEvent func(fsm.Event) (string, json.RawMessage, error)
	parseEvent   func(string, json.RawMessage) (fsm.Event, error)
	// These are called only to see whether they panic.
	available, deadlines func(machine)
	timeouts             func(move)
}

// A machine holds a value of the generated type, and what its methods return.
type machine struct {
	value   any
	state   uint16
	version uint64
	final   bool
	data    reflect.Value
}

// A move holds an fsm.Move in value, and the parts of it that the checks read.
type move struct {
	value   any
	after   machine
	ignored bool
	row     int
}

// A rowFromState is a row of the spec, for one of its events and one leaf state.
type rowFromState struct {
	rowKey
	from   uint16
	guards []string
}

// A rowKey names a row of the spec for one of its events.
type rowKey struct {
	number int
	event  string
}

func newSubject[M Machine[S, D], S fsm.State, E fsm.Event, D any](d *fsm.Definition[M, S, E], construct func(D) (M, error)) *subject {
	wrap := func(m M, err error) (machine, error) {
		return machine{m, uint16(m.State()), m.Version(), m.IsFinal(), reflect.ValueOf(m.Data())}, err
	}
	s := &subject{
		machineType: reflect.TypeFor[M](),
		dataType:    reflect.TypeFor[D](),
		construct:   func(data reflect.Value) (machine, error) { return wrap(construct(data.Interface().(D))) },
		load: func(document []byte) (machine, error) {
			var m M
			err := json.Unmarshal(document, &m)
			return wrap(m, err)
		},
		apply: func(m machine, e fsm.Event) (move, error) {
			made, err := d.Apply(m.value.(M), e.(E))
			if err != nil {
				return move{}, err
			}
			after, _ := wrap(made.After, nil)
			return move{made, after, made.Ignored, made.Row}, nil
		},
		replay:       func(m machine, e fsm.Event) (machine, error) { return wrap(d.Replay(m.value.(M), e.(E))) },
		marshalEvent: func(e fsm.Event) (string, json.RawMessage, error) { return d.MarshalEvent(e.(E)) },
		parseEvent:   func(name string, args json.RawMessage) (fsm.Event, error) { return d.ParseEvent(name, args) },
		available:    func(m machine) { d.Available(m.value.(M)) },
		deadlines:    func(m machine) { d.Deadlines(m.value.(M), time.Time{}) },
		timeouts:     func(made move) { d.Timeouts(made.value.(fsm.Move[M, S, E])) },
	}
	copyTable(s, d)
	s.earlier = copyChanges(d)
	return s
}

func copyTable[M fsm.Machine[S], S fsm.State, E fsm.Event](s *subject, d *fsm.Definition[M, S, E]) {
	table := d.Table()
	s.name, s.fields = table.Name, table.Fields
	for _, state := range table.States {
		s.states = append(s.states, fsmimpl.State[uint16]{Name: state.Name, Parent: uint16(state.Parent), Fields: state.Fields})
	}
	for _, e := range table.Events {
		s.declared = append(s.declared, fsmimpl.Event[fsm.Event]{Name: e.Name, Zero: e.Zero, Args: e.Args})
	}
	for _, r := range d.Rows() {
		s.rows = append(s.rows, rowFromState{rowKey{r.Number, r.Event}, uint16(r.From), r.Guards})
	}
}

func (s *subject) stateName(m machine) string { return s.states[m.state].Name }

func (s *subject) definitionName() string { return s.machineType.Name() + "Machine" }
