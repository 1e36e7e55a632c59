// Package engine works out what an operation does to one stored machine: the
// timeouts that come first, the move, the new deadlines and the encoded forms.
// It holds no state, so each store adds only locking and storage.
//
// It imports only the standard library, fsm and the store's internal packages.
package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// maxVersion leaves a new entry room to move within a signed 64-bit column.
const maxVersion = math.MaxInt64 / 2

// An Engine moves the machines of one spec.
type Engine[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	*fsm.Definition[M, S, E]
	// Encoded sends every value and event through JSON and goes on with what
	// comes back, so that what is recorded is exactly what happened.
	Encoded bool
}

// A Value is a machine and, if the engine encodes, its JSON form.
type Value[M any] struct {
	Machine M
	JSON    []byte
}

// An Input is an event and, if the engine encodes, its JSON form.
type Input[E fsm.Event] struct {
	Event E
	Name  string
	Args  []byte
}

// A Step is a move that is ready to be committed.
type Step[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	Move  fsm.Move[M, S, E]
	Input Input[E]
	// JSON is the form of Move.After, if the engine encodes.
	JSON []byte
	// Deadlines are those that stand after the move. Schedule sets them.
	Deadlines []fsm.Deadline[S]

	started []fsm.Timeout[S, E]
	stopped []S
}

// Admit checks a machine that is to be stored, and returns it as it will be.
func (g Engine[M, S, E]) Admit(m M) (Value[M], error) {
	switch {
	case m.State() == 0:
		return Value[M]{}, request.Invalid("the %s is a zero value, not one made by its constructor", g.Name())
	case m.Version() > maxVersion:
		return Value[M]{}, request.Invalid("the %s is at version %d, and the limit is %d", g.Name(), m.Version(), int64(maxVersion))
	}
	return g.value(m)
}

func (g Engine[M, S, E]) value(m M) (Value[M], error) {
	if !g.Encoded {
		return Value[M]{Machine: m}, nil
	}
	encoded, err := g.encode(m)
	if err == nil {
		m, err = g.Decode(encoded)
	}
	if err != nil {
		return Value[M]{}, request.Invalid("the value cannot be stored: %v", err)
	}
	return Value[M]{m, encoded}, nil
}

// encode calls the machine's own method, because json.Marshal would rewrite
// the bytes of a json.RawMessage within it.
func (g Engine[M, S, E]) encode(m M) ([]byte, error) {
	marshaler, ok := any(m).(json.Marshaler)
	if !ok {
		return nil, fmt.Errorf("%T is not a generated machine", m)
	}
	encoded, err := marshaler.MarshalJSON()
	if err == nil && !utf8.Valid(encoded) {
		return nil, errNotUTF8
	}
	return encoded, err
}

var errNotUTF8 = errors.New("it holds raw JSON that is not UTF-8")

// Decode returns the machine whose JSON form is encoded. That runs the spec's
// invariants on data that an earlier spec wrote, so a panic is an error too.
func (g Engine[M, S, E]) Decode(encoded []byte) (m M, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	unmarshaler, ok := any(&m).(json.Unmarshaler)
	if !ok {
		return m, fmt.Errorf("%T is not a generated machine", m)
	}
	if err := unmarshaler.UnmarshalJSON(encoded); err != nil {
		return m, err
	}
	if m.State() == 0 {
		return m, errors.New("the value is null")
	}
	return m, nil
}

// Input returns e as it will be applied and recorded.
func (g Engine[M, S, E]) Input(e E) (Input[E], error) {
	if !g.Encoded {
		return Input[E]{Event: e}, nil
	}
	name, args, err := g.MarshalEvent(e)
	if err == nil && !utf8.Valid(args) {
		err = errNotUTF8
	}
	if err == nil {
		e, err = g.ParseEvent(name, args)
	}
	if err != nil {
		return Input[E]{}, request.Invalid("the event cannot be recorded: %v", err)
	}
	return Input[E]{e, name, args}, nil
}

// Prepare returns the step that in makes from m, or why there is none. It
// does all that can fail or panic, so that work done by the function given to
// FireIf is not left without its move.
func (g Engine[M, S, E]) Prepare(m M, in Input[E]) (Step[M, S, E], error) {
	move, err := g.Apply(m, in.Event)
	if err != nil || move.Ignored {
		return Step[M, S, E]{Move: move}, err
	}
	after, err := g.value(move.After)
	if err != nil {
		return Step[M, S, E]{}, err
	}
	move.After = after.Machine
	step := Step[M, S, E]{Move: move, Input: in, JSON: after.JSON}
	step.started, step.stopped = g.Timeouts(move)
	return step, nil
}

// Verify says why events, fired on initial, do not give stored, if they do
// not. Like a store, it takes the value through JSON after every move.
func (g Engine[M, S, E]) Verify(initial M, events []E, stored M) (err error) {
	defer rescue(&err)
	m := initial
	for _, e := range events {
		step, err := g.Prepare(m, Input[E]{Event: e})
		if err != nil {
			return fmt.Errorf("its history does not replay past version %d: %w", m.Version(), err)
		}
		m = step.Move.After
	}
	got, gotErr := g.encode(m)
	want, wantErr := g.encode(stored)
	if err := errors.Join(gotErr, wantErr); err != nil {
		return err
	}
	if !bytes.Equal(got, want) {
		return fmt.Errorf("its history replays to %.500s, but the stored value is %.500s", got, want)
	}
	return nil
}

// rescue, when deferred, turns a panic into an error.
func rescue(err *error) {
	if r := recover(); r != nil {
		*err = &fsm.PanicError{Value: r, Stack: debug.Stack()}
	}
}
