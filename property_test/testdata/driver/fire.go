package driver

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime"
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
	for kind, sentinel := range map[string]error{Illegal: fsm.ErrIllegal, Guard: fsm.ErrGuard, Invariant: fsm.ErrInvariant} {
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

// attempt calls a method whose last result is an error or, for Can, a bool.
func attempt(receiver reflect.Value, method string, args ...reflect.Value) (results []reflect.Value, v Verdict) {
	defer func() {
		if p := recover(); p != nil {
			if err, ok := p.(runtime.Error); !ok || !strings.Contains(err.Error(), "divide by zero") {
				panic(p)
			}
			v = Verdict{Kind: Panicked}
		}
	}()
	results = call(receiver, method, args...)
	if last := results[len(results)-1]; last.Kind() != reflect.Bool {
		v = verdictOf(last)
	}
	return results, v
}

// fire makes the move with Fire, and in every other way on copies.
func (r *run) fire(event Event, o *Observation) {
	e := build(reflect.TypeOf(r.Events[event.Name]), event.Args)
	before := pointerTo(r.current.Elem()).Elem()
	shared := arrays(dataOf(before), e)

	noted = nil
	_, o.Verdict = attempt(r.current, "Fire", e)
	o.Noted, noted = noted, nil

	var args []reflect.Value
	for _, arg := range e.Fields() {
		args = append(args, arg)
	}
	byPointer, byMethod := pointerTo(before), pointerTo(before)
	_, v := attempt(byPointer, "Fire", pointerTo(e))
	r.agree(o, "a pointer to the event", v, byPointer.Elem())
	_, v = attempt(byMethod, event.Name, args...)
	r.agree(o, "the method", v, byMethod.Elem())
	r.fireOnView(o, before, event.Name, args)
	r.apply(o, before, e)
	if can, v := attempt(before, "Can", e); v.Kind != Panicked && can[0].Bool() != (o.Verdict.Kind == Accepted) {
		o.fault("Can returns %v", can[0])
	}
	r.reparse(o, e)
	if !slices.Equal(shared, arrays(dataOf(before), e)) {
		o.fault("the move wrote into an array that the event or a copy of the machine shares")
	}
}

// agree notes a fault unless another way of moving ended as Fire did.
func (r *run) agree(o *Observation, way string, v Verdict, after reflect.Value) {
	if !reflect.DeepEqual(v, o.Verdict) || !reflect.DeepEqual(after.Interface(), r.current.Elem().Interface()) {
		o.fault("%s gives %+v and %+v", way, v, r.snapshot(after))
	}
}

func (r *run) fireOnView(o *Observation, before reflect.Value, method string, args []reflect.Value) {
	m := pointerTo(before)
	view, ok := r.viewOf(m)
	if !ok || !view.MethodByName(method).IsValid() {
		return
	}
	results, v := attempt(view, method, args...)
	r.agree(o, "the view", v, m.Elem())
	if v.Kind == Accepted && len(results) == 2 {
		if next, _ := r.viewOf(m); !reflect.DeepEqual(results[0].Interface(), next.Interface()) {
			o.fault("the view's move returns %+v, not %+v", results[0], next)
		}
	}
	if version(m) != version(before) {
		if _, again := attempt(view, method, args...); again.Kind != fsm.ErrStale.Error() {
			o.fault("a stale view gives %+v", again)
		}
		r.agree(o, "a stale view", v, m.Elem())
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
	o.Row, o.Ignored = int(move.FieldByName("Row").Int()), move.FieldByName("Ignored").Bool()
	o.Exited, o.Entered = namesOf(move.FieldByName("Exited")), namesOf(move.FieldByName("Entered"))

	clocks := call(r.def, "Timeouts", move)
	for _, t := range clocks[0].Seq2() {
		o.Started = append(o.Started, Clock{
			Owner: nameOf(t.FieldByName("State")),
			Time:  time.Duration(t.FieldByName("After").Int()),
			Event: t.FieldByName("Event").Interface().(fsm.Event).EventName(),
		})
	}
	slices.SortFunc(o.Started, func(a, b Clock) int { return cmp.Compare(a.Owner, b.Owner) })
	o.Stopped = slices.Sorted(slices.Values(namesOf(clocks[1])))
	r.deadlines = call(r.def, "Reschedule", r.deadlines, move, reflect.ValueOf(r.now))[0]
}

func (r *run) reparse(o *Observation, e reflect.Value) {
	encoded := call(r.def, "MarshalEvent", e)
	parsed := call(r.def, "ParseEvent", encoded[0], encoded[1])
	if !encoded[2].IsNil() || !parsed[1].IsNil() || !reflect.DeepEqual(parsed[0].Interface(), e.Interface()) {
		o.fault("the event %+v is encoded as %s (%v) and parsed as %+v (%v)", e, encoded[1], encoded[2], parsed[0], parsed[1])
	}
}
