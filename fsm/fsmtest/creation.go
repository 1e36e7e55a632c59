package fsmtest

import (
	"reflect"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// NewSettling is for generated code, which calls it in place of [New] if the spec has
// automatic rows. unsettled is construct without those rows, and code takes them.
func NewSettling[M Machine[S, D], S fsm.State, E fsm.Event, D any](
	definition *fsm.Definition[M, S, E], construct, unsettled func(D) (M, error), code fsmimpl.Settling[M, E], facts Facts,
) Suite[M, S, E, D] {
	s := New(definition, construct, facts)
	s.settings.creation = &creation{
		admits: func(data reflect.Value) error {
			_, err := unsettled(data.Interface().(D))
			return err
		},
		rows: func(data reflect.Value) (rows []rowKey) {
			var trace fsmimpl.Trace
			m, err := unsettled(data.Interface().(D))
			for steps, picked := 0, -1; err == nil && picked < len(trace.Picks) && steps < fsmimpl.MaxSteps; steps++ {
				picked = len(trace.Picks)
				m, err = code.StepAuto(m, &trace)
			}
			for _, pick := range trace.Picks {
				rows = append(rows, rowKey{number: pick.Row})
			}
			return rows
		},
	}
	return s
}

// A creation tells what a constructor that takes automatic rows does not.
type creation struct {
	// admits returns the error of data that is refused before any row is tried.
	admits func(data reflect.Value) error
	// rows returns those that a new machine takes.
	rows func(data reflect.Value) []rowKey
}

// admits returns the error of starting data that breaks an invariant as it is given.
func (r *run) admits(data reflect.Value) error {
	if r.creation != nil {
		return r.creation.admits(data)
	}
	_, err := r.construct(data)
	return err
}

// create makes a new machine. ok is false if the data is refused. If an automatic row
// fails on data that is not, the fault is the spec's.
func (r *run) create(data reflect.Value) (m machine, ok bool, v *violation) {
	m, err := r.construct(data)
	if r.creation == nil || r.creation.admits(data) != nil {
		return m, err == nil, nil
	}
	if broken := brokenInvariant(err); broken != "" {
		return m, false, violated("invariant "+broken, "no guard keeps an automatic row of a new machine from breaking it")
	} else if err != nil {
		return m, false, violated(movesSettle, "%v", err)
	}
	r.took(r.creation.rows(data))
	return m, true, nil
}
