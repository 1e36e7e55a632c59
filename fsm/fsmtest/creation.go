package fsmtest

import (
	"reflect"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// NewSettling is for generated code, which calls it in place of [New] if the spec has
// automatic rows. unsettled is construct without those rows.
func NewSettling[M Machine[S, D], S fsm.State, E fsm.Event, D any](definition *fsm.Definition[M, S, E], construct, unsettled func(D) (M, error), facts Facts) Suite[M, S, E, D] {
	s := New(definition, construct, facts)
	s.settings.unsettled = func(data reflect.Value) (fsmimpl.AnyMachine, error) {
		m, err := unsettled(data.Interface().(D))
		return fsmimpl.Box(&m), err
	}
	return s
}

// admits returns the error of starting data that breaks an invariant as it is given.
func (r *run) admits(data reflect.Value) (err error) {
	if r.unsettled != nil {
		_, err = r.unsettled(data)
	} else {
		_, err = r.construct(data)
	}
	return err
}

// create makes a new machine. ok is false if the data is refused. If an automatic row
// fails on data that is not, the fault is the spec's.
func (r *run) create(data reflect.Value) (m machine, ok bool, v *violation) {
	m, err := r.construct(data)
	if err != nil && (r.unsettled == nil || r.admits(data) != nil) {
		return m, false, nil
	}
	if broken := brokenInvariant(err); broken != "" {
		return m, false, violated("invariant "+broken, "no guard keeps an automatic row of a new machine from breaking it")
	} else if err != nil {
		return m, false, violated(movesSettle, "%v", err)
	}
	steps := []fsmimpl.Move{{After: m.boxed}}
	if r.unsettled != nil {
		steps = r.stepsOfCreation(data)
	}
	m.past, v = r.follow("", &fsmimpl.Move{Steps: steps})
	return m, true, v
}

// stepsOfCreation takes them again, since a constructor does not tell them. The first only enters the initial states.
func (r *run) stepsOfCreation(data reflect.Value) []fsmimpl.Move {
	first, _ := r.unsettled(data)
	var move fsmimpl.Move
	if r.plain.Settle(&move, first) != nil || move.Ignored {
		return []fsmimpl.Move{{After: first}}
	}
	steps := move.Steps
	if len(steps) == 0 {
		steps = []fsmimpl.Move{move}
	}
	var rows []rowKey
	for _, step := range steps {
		rows = appendStep(rows, "", step.Row, step.Rows)
	}
	r.took(rows)
	return append([]fsmimpl.Move{{After: first}}, steps...)
}
