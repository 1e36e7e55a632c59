package driver

import (
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
)

// viewsOf returns the views that can be taken of m, by the Go names of their states.
func (r *run) viewsOf(m reflect.Value) map[string]reflect.Value {
	views := map[string]reflect.Value{}
	for name := range r.States {
		if _, ok := methodsOf(m)["As"+name]; !ok {
			return nil
		}
		if results := call(m, "As"+name); results[1].Bool() {
			views[name] = results[0]
		}
	}
	return views
}

// inspectViews checks that the active states have views, which show the machine's data.
func (r *run) inspectViews(o *Observation) {
	var states []string
	data := dataOf(r.current)
	for name, view := range r.viewsOf(r.current) {
		state := nameOf(reflect.ValueOf(r.States[name]))
		states = append(states, state)
		moves := map[string]string{}
		for _, method := range methodsOf(view) {
			switch first := method.Type.Out(0); {
			case method.Type.NumOut() == 2:
				moves[method.Name] = first.Name()
			case first == reflect.TypeFor[error]():
				moves[method.Name] = ""
			case !reflect.DeepEqual(call(view, method.Name)[0].Interface(), data.FieldByName(method.Name).Interface()):
				o.fault("the view of %s has the wrong %s", state, method.Name)
			}
		}
		if state != o.Machine.State || r.Statechart {
			continue
		}
		o.ViewMoves = moves
		for field := range o.Machine.Data {
			if _, ok := methodsOf(view)[field]; !ok {
				o.fault("the view of %s lacks %s", state, field)
			}
		}
	}
	if slices.Sort(states); states != nil && !slices.Equal(states, o.Machine.In) {
		o.fault("there are views of %q", states)
	}
}

// fireOnViews makes the move on each view that has it.
func (r *run) fireOnViews(o *Observation, before reflect.Value, method string, args []reflect.Value) {
	m := pointerTo(before)
	for name, view := range r.viewsOf(m) {
		// A region's field has the event's name in a view that lacks the event.
		if found, ok := methodsOf(view)[method]; !ok || found.Type.Out(found.Type.NumOut()-1) != reflect.TypeFor[error]() {
			continue
		}
		m.Elem().Set(before)
		results, v := attempt(view, method, args...)
		r.agree(o, "the view of "+name, v, m.Elem())
		if v.Kind == Accepted && len(results) == 2 && !r.isViewOf(m, results[0]) {
			o.fault("the move of the view of %s returns %+v", name, results[0])
		}
		if version(m) != version(before) {
			if _, again := attempt(view, method, args...); again.Kind != fsm.ErrStale.Error() {
				o.fault("a stale view gives %+v", again)
			}
			r.agree(o, "a stale view", v, m.Elem())
		}
	}
}

func (r *run) isViewOf(m, view reflect.Value) bool {
	for _, other := range r.viewsOf(m) {
		if reflect.DeepEqual(view.Interface(), other.Interface()) {
			return true
		}
	}
	return false
}
