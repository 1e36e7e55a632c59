package fsmtest

import (
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/claims"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
)

// A subject is the definition under test, without its type parameters. Were the
// rest of the package generic, users would compile it again for each machine.
type subject struct {
	name                  string
	plain                 *fsmimpl.Definition
	machineType, dataType reflect.Type
	fields                []fsmimpl.Field
	// states is indexed by state, and starts with the machine itself.
	states   []fsmimpl.State
	declared []fsmimpl.Event
	rows     []rowFromState
	earlier  earlierSpecs
	// timed has the events of the timeouts.
	timed map[string]bool
	// own is how many of the first fields the spec declares for the machine itself.
	own int
	// These are whether the spec has a parallel state, an automatic row and one that defers.
	regions, automatic, defers bool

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
	value any
	// boxed points to the same.
	boxed fsmimpl.AnyMachine
	// past is what the claims remember of the way to it.
	past  claims.Past
	state uint16
	// leaves has the active ones.
	leaves  []uint16
	version uint64
	final   bool
	data    reflect.Value
}

// A move holds an fsm.Move in value, and the parts of it that the checks read.
type move struct {
	value   any
	after   machine
	ignored bool
	// rows has those of all its steps.
	rows []rowKey
}

// A rowFromState is a row of the spec, for one of its events and one leaf state. An
// automatic row is from a state as it is written, or from zero for any.
type rowFromState struct {
	rowKey
	from   uint16
	done   bool
	guards []string
}

// A rowKey names a row of the spec for one of its events, which is empty for an automatic row.
type rowKey struct {
	number int
	event  string
}

func newSubject[M Machine[S, D], S fsm.State, E fsm.Event, D any](d *fsm.Definition[M, S, E], construct func(D) (M, error)) *subject {
	wrap := func(m M, err error) (machine, error) {
		active := d.Active(m)
		leaves := make([]uint16, len(active))
		for i, leaf := range active {
			leaves[i] = uint16(leaf)
		}
		return machine{m, fsmimpl.Box(&m), "", uint16(m.State()), leaves, m.Version(), m.IsFinal(), reflect.ValueOf(m.Data())}, err
	}
	s := &subject{
		plain:       d.Plain(),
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
			return move{made, after, made.Ignored, appendRows(nil, &made)}, nil
		},
		replay:       func(m machine, e fsm.Event) (machine, error) { return wrap(d.Replay(m.value.(M), e.(E))) },
		marshalEvent: func(e fsm.Event) (string, json.RawMessage, error) { return d.MarshalEvent(e.(E)) },
		parseEvent:   func(name string, args json.RawMessage) (fsm.Event, error) { return d.ParseEvent(name, args) },
		available:    func(m machine) { d.Available(m.value.(M)) },
		deadlines:    func(m machine) { d.Deadlines(m.value.(M), time.Time{}) },
		timeouts:     func(made move) { d.Timeouts(made.value.(fsm.Move[M, S, E])) },
	}
	s.describe(d.Plain().Table)
	s.earlier = copyChanges(d)
	return s
}

// appendRows appends the rows that a move or a step took.
func appendRows[M fsm.Machine[S], S fsm.State, E fsm.Event](rows []rowKey, made *fsm.Move[M, S, E]) []rowKey {
	if len(made.Steps) > 0 {
		for i := range made.Steps {
			rows = appendRows(rows, &made.Steps[i])
		}
		return rows
	}
	event := made.Event.EventName()
	if made.Automatic {
		event = ""
	}
	return appendStep(rows, event, made.Row, made.Rows)
}

// appendStep appends the one row of a step or, if regions took several, all of those.
func appendStep(rows []rowKey, event string, one int, several []int) []rowKey {
	if len(several) == 0 {
		return append(rows, rowKey{one, event})
	}
	for _, number := range several {
		rows = append(rows, rowKey{number, event})
	}
	return rows
}

func (s *subject) describe(table *fsmimpl.Table) {
	s.name, s.fields, s.regions, s.timed = table.Name, table.Fields, table.HasRegions(), map[string]bool{}
	s.states, s.declared = table.States, table.Events
	for _, state := range table.States {
		for _, timeout := range state.Timeouts {
			s.timed[timeout.Event] = true
		}
	}
	s.own = len(table.States[0].Fields) - len(table.Histories)
	s.defers = table.Defers()
	if s.defers {
		s.own--
	}
	for leaf, row := range table.AllRows() {
		from := leaf
		if row.Event == "" {
			s.automatic, from = true, 0
			if i := slices.IndexFunc(row.From, func(from uint16) bool { return table.In(leaf, from) }); i >= 0 {
				from = row.From[i]
			}
		}
		var guards []string
		for _, guard := range row.Guards {
			guards = append(guards, guard.If)
		}
		s.rows = append(s.rows, rowFromState{rowKey{row.Number, row.Event}, from, row.Done, guards})
	}
}

func (s *subject) stateName(m machine) string { return deep.StateName(s.plain, m.boxed) }

// inSameStates reports whether the same states are active in both machines.
func (m machine) inSameStates(other machine) bool { return slices.Equal(m.leaves, other.leaves) }

func (s *subject) definitionName() string { return s.machineType.Name() + "Machine" }
