package driver

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

func (o *Observation) fault(format string, args ...any) {
	o.Faults = append(o.Faults, fmt.Sprintf(format, args...))
}

func verdictOf(result reflect.Value) Verdict {
	if result.IsNil() {
		return Verdict{Kind: Accepted}
	}
	err := result.Interface().(error)
	var v Verdict
	for kind, sentinel := range map[string]error{Illegal: fsm.ErrIllegal, Guard: fsm.ErrGuard, Invariant: fsm.ErrInvariant, Unsettled: fsm.ErrUnsettled} {
		if errors.Is(err, sentinel) {
			v.Kind += kind
		}
	}
	v.Kind = cmp.Or(v.Kind, err.Error())
	if r, ok := errors.AsType[*fsm.Rejection](err); ok {
		v.Machine, v.State, v.Event, v.Reason, v.Allowed = r.Machine(), r.State(), r.Event(), r.Reason(), r.Allowed()
	}
	return v
}

// attempt is call, and gives the verdict of its last result if that is an error.
func attempt(receiver reflect.Value, method string, args ...reflect.Value) (results []reflect.Value, v Verdict) {
	defer func() {
		if p := recover(); p != nil {
			v = Verdict{Kind: fmt.Sprintf("%v\n%s", p, debug.Stack())}
			if err, ok := p.(runtime.Error); ok && strings.Contains(err.Error(), "divide by zero") {
				v.Kind = Panicked
			}
		}
	}()
	results = call(receiver, method, args...)
	if last := results[len(results)-1]; last.Type() == reflect.TypeFor[error]() {
		return results, verdictOf(last)
	}
	return results, Verdict{Kind: Accepted}
}

func (r *run) fireTimeout(o *Observation) {
	due := call(r.def, "Due", r.current.Elem(), r.deadlines, reflect.ValueOf(r.now))
	if r.deadlines = due[1]; due[2].Bool() {
		r.fire(o, due[0].Elem())
	}
}

// fire makes the move with Fire, and in every other way on copies.
func (r *run) fire(o *Observation, e reflect.Value) {
	before := pointerTo(r.current.Elem()).Elem()
	shared := memory(memory(nil, before), e)

	noted = nil
	_, o.Verdict = attempt(r.current, "Fire", e)
	o.Noted = Notes(noted, o.Verdict.Kind, r.Statechart)
	if o.Verdict.Kind != Accepted && !reflect.DeepEqual(before.Interface(), r.current.Elem().Interface()) {
		o.fault("the refused move changed the machine")
	}

	var args []reflect.Value
	for _, arg := range e.Fields() {
		args = append(args, arg)
	}
	method := strings.TrimPrefix(e.Type().Name(), before.Type().Name()+"Event")
	byPointer, byMethod := pointerTo(before), pointerTo(before)
	_, v := attempt(byPointer, "Fire", pointerTo(e))
	r.agree(o, "a pointer to the event", v, byPointer.Elem())
	_, v = attempt(byMethod, method, args...)
	r.agree(o, "the method", v, byMethod.Elem())
	r.fireOnViews(o, before, method, args)
	r.apply(o, before, e)
	if can, v := attempt(before, "Can", e); v.Kind == Accepted && can[0].Bool() != (o.Verdict.Kind == Accepted) {
		o.fault("Can returns %v", can[0])
	}
	r.reparse(o, e)
	if !bytes.Equal(shared, memory(memory(nil, before), e)) {
		o.fault("the move wrote into memory that the event or a copy of the machine shares")
	}
}

// agree notes a fault unless another way of moving ended as Fire did.
func (r *run) agree(o *Observation, way string, v Verdict, after reflect.Value) {
	if !reflect.DeepEqual(v, o.Verdict) || !reflect.DeepEqual(after.Interface(), r.current.Elem().Interface()) {
		o.fault("%s gives %+v and %+v", way, v, r.snapshot(after))
	}
}

// apply records what only a Move tells, and moves the deadlines on.
func (r *run) apply(o *Observation, before, e reflect.Value) {
	results, v := attempt(r.def, "Apply", before, e)
	if v.Kind != Accepted {
		r.agree(o, "Apply", v, before)
		return
	}
	move := results[0]
	r.agree(o, "Apply", v, move.FieldByName("After"))
	if !reflect.DeepEqual(move.FieldByName("Before").Interface(), before.Interface()) ||
		!reflect.DeepEqual(move.FieldByName("Event").Interface(), e.Interface()) {
		o.fault("the move has the wrong Before or Event: %+v", move)
	}
	o.Effect = effectOf(move)
	r.followSteps(o, move)

	clocks := call(r.def, "Timeouts", move)
	for _, t := range clocks[0].Seq2() {
		clock := Clock{
			Owner: nameOf(t.FieldByName("State")),
			Name:  t.FieldByName("Name").String(),
			Time:  time.Duration(t.FieldByName("After").Int()),
			Event: t.FieldByName("Event").Interface().(fsm.Event).EventName(),
		}
		if at := t.FieldByName("At").Interface().(time.Time); !at.IsZero() {
			clock.Time, clock.At = clock.Time+at.Sub(epoch), true
		}
		o.Started = append(o.Started, clock)
	}
	slices.SortFunc(o.Started, ByOwner)
	o.Stopped = slices.Sorted(slices.Values(namesOf(clocks[1])))
	r.deadlines = call(r.def, "Reschedule", r.deadlines, move, reflect.ValueOf(r.now))[0]
}

func effectOf(move reflect.Value) Effect {
	return Effect{
		Row: int(move.FieldByName("Row").Int()), Rows: move.FieldByName("Rows").Interface().([]int),
		Ignored: move.FieldByName("Ignored").Bool(), Deferred: move.FieldByName("Deferred").Bool(), Automatic: move.FieldByName("Automatic").Bool(),
		Exited: namesOf(move.FieldByName("Exited")), Entered: namesOf(move.FieldByName("Entered")),
	}
}

// followSteps records the steps, which must lead from the move's Before to its After.
func (r *run) followSteps(o *Observation, move reflect.Value) {
	reached := move.FieldByName("Before")
	for i, step := range move.FieldByName("Steps").Seq2() {
		if !reflect.DeepEqual(step.FieldByName("Before").Interface(), reached.Interface()) {
			o.fault("step %v does not begin where the one before ended", i)
		}
		if reached = step.FieldByName("After"); version(reached) != version(r.current) {
			o.fault("step %v ends at version %d", i, version(reached))
		}
		o.Steps = append(o.Steps, Step{step.FieldByName("Event").Interface().(fsm.Event).EventName(), effectOf(step), r.snapshot(reached)})
	}
	if len(o.Steps) > 0 && !reflect.DeepEqual(move.FieldByName("After").Interface(), reached.Interface()) {
		o.fault("the last step does not end where the move does")
	}
}

func (r *run) reparse(o *Observation, e reflect.Value) {
	encoded := call(r.def, "MarshalEvent", e)
	parsed := call(r.def, "ParseEvent", encoded[0], encoded[1])
	if !encoded[2].IsNil() || !parsed[1].IsNil() || !reflect.DeepEqual(parsed[0].Interface(), e.Interface()) {
		o.fault("the event %+v is encoded as %s (%v) and parsed as %+v (%v)", e, encoded[1], encoded[2], parsed[0], parsed[1])
	}
}
