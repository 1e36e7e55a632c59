package engine

import (
	"cmp"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// maxVersion leaves a new entry room to move within a signed 64-bit column.
const maxVersion = math.MaxInt64 / 2

// maxReasonLength is the most bytes in the reason for a move.
const maxReasonLength = 4096

// FireOptions is store.FireOptions.
type FireOptions struct {
	ID, Actor, Reason string
	Version           *uint64
}

func (o *FireOptions) check() error {
	if *o == (FireOptions{}) {
		return nil
	}
	return cmp.Or(
		request.CheckText("request's ID", o.ID, request.MaxKeyLength),
		request.CheckText("actor", o.Actor, request.MaxKeyLength),
		request.CheckText("reason", o.Reason, maxReasonLength),
	)
}

// An Input is an event's name and the JSON of its arguments, or else no name and
// the JSON of a machine. It is zero unless the engine encodes.
type Input struct{ Name, Args string }

// A Request is an event that a caller fires, checked and as it will be recorded.
type Request[E fsm.Event] struct {
	Event E
	Input
	FireOptions
}

// Request sets r to the request for e.
func (g *Engine[M, S, E]) Request(r *Request[E], e E, options FireOptions) error {
	r.Event, r.FireOptions = e, options
	if err := options.check(); err != nil || !g.Encoded {
		return err
	}
	name, args, err := g.Def.MarshalEvent(e)
	if err == nil && !utf8.Valid(args) {
		err = errNotUTF8
	}
	if err == nil {
		r.Event, err = g.Def.ParseEvent(name, args)
	}
	if err != nil {
		return request.Invalid("the event cannot be recorded: %v", err)
	}
	r.Input = Input{name, string(args)}
	return nil
}

// OverrideRequest is Request for replacing a value with m. It returns m as it will
// be stored, but for its version.
func (g *Engine[M, S, E]) OverrideRequest(r *Request[E], m M, options FireOptions) (M, error) {
	if options.Actor == "" || options.Reason == "" {
		return m, request.Invalid("an override needs an Actor and a Reason")
	}
	value, err := g.Admit(g.withVersion(m, 0))
	r.Args, r.FireOptions = value.JSON, options
	return value.Machine, cmp.Or(options.check(), err)
}

// Repeats returns nil if r is the request that used its ID earlier.
func (g *Engine[M, S, E]) Repeats(r *Request[E], earlier Input) error {
	if earlier == r.Input || g.restated(earlier) == r.Input {
		return nil
	}
	return request.Invalid("the ID %q has been used for another request (%s)", r.ID, cmp.Or(earlier.Name, "an override"))
}

// restated returns a stored input as today's spec would write it, or else as it is.
func (g *Engine[M, S, E]) restated(stored Input) Input {
	var today Request[E]
	if stored.Name != "" {
		if e, err := g.LoadEvent(stored.Name, stored.Args); err == nil && g.Request(&today, e, FireOptions{}) == nil {
			return today.Input
		}
	} else if m, err := g.Decode([]byte(stored.Args)); err == nil {
		if value, err := g.Admit(m); err == nil {
			return Input{Args: value.JSON}
		}
	}
	return stored
}

func (g *Engine[M, S, E]) checkVersion(m *M, r *Request[E]) error {
	if r.Version == nil || *r.Version == (*m).Version() {
		return nil
	}
	return sentinel.Explain(fsm.ErrStale, fmt.Sprintf("store: the %s is at version %d, not %d", g.Def.Name(), (*m).Version(), *r.Version))
}

// A Value is a machine and, if the engine encodes, its JSON form.
type Value[M any] struct {
	Machine M
	JSON    string
}

// Admit checks a machine that is to be stored, and returns it as it will be.
func (g *Engine[M, S, E]) Admit(m M) (Value[M], error) {
	switch {
	case m.State() == 0:
		return Value[M]{}, request.Invalid("the %s is a zero value, not one made by its constructor", g.Def.Name())
	case m.Version() > maxVersion:
		return Value[M]{}, request.Invalid("the %s is at version %d, and the limit is %d", g.Def.Name(), m.Version(), int64(maxVersion))
	}
	encoded, err := g.throughJSON(&m)
	return Value[M]{m, encoded}, err
}

// throughJSON replaces m with what its JSON form decodes to, and returns that form.
func (g *Engine[M, S, E]) throughJSON(m *M) (string, error) {
	if !g.Encoded {
		return "", nil
	}
	encoded, err := g.Encode(*m)
	if err == nil {
		*m, err = g.Decode(encoded)
	}
	if err != nil {
		return "", request.Invalid("the value cannot be stored: %v", err)
	}
	return string(encoded), nil
}
