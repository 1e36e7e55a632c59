package proveimpl

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/claims"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/proveimpl/script"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// A game is the playing of one script.
type game struct {
	*subject
	script.Outcome
	// machines has each that has been reached, in order.
	machines []fsmimpl.AnyMachine
	past     claims.Past
	rows     map[int]bool
	random   *rand.Rand
}

func (s *subject) play(played script.Script, walks int) script.Outcome {
	g := &game{subject: s, rows: map[int]bool{}, random: rand.New(rand.NewPCG(1, 0))}
	data := build(s.dataType, played.Data)
	events := make([]reflect.Value, len(played.Events))
	for i, e := range played.Events {
		events[i] = build(reflect.TypeOf(s.Events[e.Index].Zero), e.Args)
	}
	g.Shown = s.show(data, events)
	g.end(func() error { return g.begin(data) })
	for i, e := range events {
		if g.Ending != script.Accepted {
			g.Ending = script.Derailed
			break
		}
		if i == len(events)-1 {
			g.Before, g.BrokenClaims = g.describe(g.last()), nil
		}
		g.end(func() error { return g.fire(e) })
	}
	if g.Ending == script.Accepted {
		g.After, g.Moves = g.describe(g.last()), g.canMove(g.last())
		g.inspect(g.last())
	}
	for range walks {
		g.walk()
	}
	g.Rows = slices.Sorted(maps.Keys(g.rows))
	return g.Outcome
}

func (g *game) last() fsmimpl.AnyMachine { return g.machines[len(g.machines)-1] }

// errBadData means that the constructor has refused its data, before any automatic row.
var errBadData = errors.New("the starting data is refused")

// end notes how a move ends.
func (g *game) end(move func() error) {
	var err error
	value, panicked := protect(func() { err = move() })
	rejection, _ := errors.AsType[*fsm.Rejection](err)
	broken, _ := errors.AsType[*sentinel.BrokenInvariantError](err)
	switch {
	case panicked:
		g.Ending, g.Detail = script.Panicked, value
	case err == nil:
		g.Ending = script.Accepted
	case errors.Is(err, fsm.ErrUnsettled):
		g.Ending = script.Unsettled
	case broken != nil:
		g.Ending, g.Detail = script.Invariant, broken.Invariant
	case errors.Is(err, fsm.ErrInvariant):
		g.Ending, g.Detail = script.Invariant, rejection.Reason()
	default:
		g.Ending = script.Refused
	}
}

func protect(f func()) (value string, panicked bool) {
	defer func() {
		if p := recover(); p != nil {
			value, panicked = fmt.Sprint(p), true
		}
	}()
	f()
	return "", false
}

// begin makes the machine. The constructor does not tell its steps, so they are taken again.
func (g *game) begin(data reflect.Value) error {
	unsettled, err := g.create(data)
	if err != nil {
		return errBadData
	}
	m, err := g.construct(data)
	if err != nil {
		return err
	}
	g.note(&fsmimpl.Move{After: unsettled})
	var move fsmimpl.Move
	if g.Settle(&move, unsettled) == nil && !move.Ignored {
		g.note(&move)
	}
	g.machines = append(g.machines, m)
	return nil
}

func (g *game) fire(e reflect.Value) error {
	var move fsmimpl.Move
	if err := g.Apply(&move, g.last(), e.Interface().(fsmimpl.AnyEvent)); err != nil {
		return err
	}
	g.note(&move)
	g.machines = append(g.machines, move.After)
	return nil
}

// note follows a move of the script that has been accepted.
func (g *game) note(move *fsmimpl.Move) {
	var broken []int
	g.past, broken = g.claims.Follow(g.past, move)
	g.BrokenClaims = append(g.BrokenClaims, broken...)
	g.noteRows(move)
}

func (g *game) noteRows(move *fsmimpl.Move) {
	g.rows[move.Row] = true
	for _, row := range move.Rows {
		g.rows[row] = true
	}
	for i := range move.Steps {
		g.noteRows(&move.Steps[i])
	}
}

func (g *game) describe(m fsmimpl.AnyMachine) script.Machine {
	return script.Machine{State: int(g.State(m)), Data: read(g.data(m), 0), Name: deep.StateName(g.Definition, m)}
}

func (g *game) inspect(m fsmimpl.AnyMachine) {
	if value, panicked := protect(func() { g.deadlines(m) }); panicked {
		g.PanicsIn, g.Detail = "Deadlines(m, time.Now())", value
	} else if value, panicked := protect(func() { g.available(m) }); panicked {
		g.PanicsIn, g.Detail = "Available(m)", value
	}
}

// try returns the move that an event makes, or nil if it is refused or panics.
func (g *game) try(m fsmimpl.AnyMachine, e reflect.Value) (made *fsmimpl.Move) {
	protect(func() {
		var move fsmimpl.Move
		if g.Apply(&move, m, e.Interface().(fsmimpl.AnyEvent)) == nil {
			made = &move
		}
	})
	return made
}

// canMove tries each event with no arguments, and with some small ones.
func (g *game) canMove(m fsmimpl.AnyMachine) bool {
	const tries = 8
	for _, declared := range g.Events {
		e := reflect.ValueOf(declared.Zero)
		for range 1 + min(tries, tries*e.NumField()) {
			if move := g.try(m, e); move != nil && !move.Ignored && (!move.Deferred || len(move.Steps) > 0) {
				return true
			}
			e = g.small(e.Type(), 0)
		}
	}
	return false
}

// walk fires events with small arguments from one of the machines, or from a new one with small
// data, for the sake of the rows that they take.
func (g *game) walk() {
	const length = 60
	if len(g.machines) == 0 || g.random.IntN(4) == 0 {
		protect(func() { _ = g.begin(g.small(g.dataType, 0)) })
	}
	if len(g.machines) == 0 || len(g.Events) == 0 {
		return
	}
	m := g.machines[g.random.IntN(len(g.machines))]
	for range length {
		move := g.try(m, g.small(reflect.TypeOf(g.Events[g.random.IntN(len(g.Events))].Zero), 0))
		if move == nil {
			continue
		}
		g.noteRows(move)
		if !move.After.IsFinal() {
			m = move.After
		}
	}
}

func (s *subject) show(data reflect.Value, events []reflect.Value) script.Sequence {
	shown := script.Sequence{Data: map[string]json.RawMessage{}, Events: []script.ShownEvent{}, Go: s.printer.Program(s.Table, s.goName, data, events)}
	for i, field := range s.Fields {
		if encoded, err := json.Marshal(data.Field(i).Addr().Interface()); err == nil && !data.Field(i).IsZero() && !field.Transient {
			shown.Data[field.Name] = encoded
		}
	}
	for _, e := range events {
		event := e.Interface().(fsmimpl.AnyEvent)
		args, _ := s.marshal(event) // The arguments are null if JSON cannot hold them.
		shown.Events = append(shown.Events, script.ShownEvent{Event: event.EventName(), Args: args})
	}
	return shown
}
