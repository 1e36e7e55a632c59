package driver

import (
	"reflect"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

// inspect records what can be seen of the machine at rest.
func (r *run) inspect(o *Observation) {
	o.Machine, o.Version = r.snapshot(r.current.Elem()), version(r.current)
	for _, a := range call(r.def, "Available", r.current.Elem())[0].Interface().([]fsm.Action) {
		o.Available = append(o.Available, Action{a.Event, a.Enabled, a.Reason})
	}
	for _, d := range r.deadlines.Seq2() {
		// A date that has fired is no clock. It shows in what a history state later starts.
		if !d.FieldByName("Fired").IsZero() {
			continue
		}
		at := d.FieldByName("At").Interface().(time.Time)
		o.Deadlines = append(o.Deadlines, Clock{Owner: nameOf(d.FieldByName("State")), Name: d.FieldByName("Name").String(), Time: at.Sub(epoch)})
	}
	r.inspectViews(o)
	if err := r.inspectJSON(o); err != nil {
		o.fault("JSON: %v", err)
	}
}

func version(m reflect.Value) uint64 {
	return call(m, "Version")[0].Uint()
}

func dataOf(m reflect.Value) reflect.Value {
	if _, ok := methodsOf(m)["Data"]; ok {
		return call(m, "Data")[0]
	}
	return reflect.ValueOf(struct{}{})
}

func (r *run) snapshot(m reflect.Value) Snapshot {
	s := Snapshot{
		State:  nameOf(call(m, "State")[0]),
		Final:  call(m, "IsFinal")[0].Bool(),
		Active: namesOf(call(r.def, "Active", m)[0]),
		Data:   r.fieldsOf(dataOf(m)),
	}
	for _, state := range r.States {
		if state := reflect.ValueOf(state); call(m, "In", state)[0].Bool() {
			s.In = append(s.In, nameOf(state))
		}
	}
	slices.Sort(s.In)
	return s
}
