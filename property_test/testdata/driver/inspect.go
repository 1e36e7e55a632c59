package driver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

// inspect records what can be seen of the machine at rest.
func (r *run) inspect(o *Observation) {
	o.Machine = r.snapshot(r.current)
	for _, a := range call(r.def, "Available", r.current.Elem())[0].Interface().([]fsm.Action) {
		o.Available = append(o.Available, Action{a.Event, a.Enabled, a.Reason})
	}
	for _, d := range r.deadlines.Seq2() {
		at := d.FieldByName("At").Interface().(time.Time)
		o.Deadlines = append(o.Deadlines, Clock{Owner: nameOf(d.FieldByName("State")), Time: at.Sub(epoch)})
	}
	if view, ok := r.viewOf(r.current); ok {
		o.View = methodsOf(view)
	}
	if err := r.saveAndReload(o); err != nil {
		o.fault("JSON: %v", err)
	}
}

func version(m reflect.Value) uint64 {
	return call(m, "Version")[0].Uint()
}

func dataOf(m reflect.Value) reflect.Value {
	if !m.MethodByName("Data").IsValid() {
		return reflect.ValueOf(struct{}{})
	}
	return call(m, "Data")[0]
}

func (r *run) snapshot(m reflect.Value) Snapshot {
	s := Snapshot{
		State:   nameOf(call(m, "State")[0]),
		Version: version(m),
		Final:   call(m, "IsFinal")[0].Bool(),
		Data:    fieldsOf(dataOf(m)),
	}
	in := m.MethodByName("In")
	for _, state := range r.States {
		if state := reflect.ValueOf(state); in.Call([]reflect.Value{state})[0].Bool() {
			s.In = append(s.In, nameOf(state))
		}
	}
	slices.Sort(s.In)
	return s
}

// viewOf returns the view of the machine's leaf, if the spec has views.
func (r *run) viewOf(m reflect.Value) (reflect.Value, bool) {
	leaf := call(m, "State")[0].Interface()
	for name, state := range r.States {
		if state == leaf && m.MethodByName("As"+name).IsValid() {
			results := call(m, "As"+name)
			return results[0], results[1].Bool()
		}
	}
	return reflect.Value{}, false
}

func methodsOf(view reflect.Value) View {
	v := View{Getters: Fields{}, Moves: map[string]string{}}
	for method, f := range view.Methods() {
		switch first := method.Type.Out(0); {
		case method.Type.NumOut() == 2:
			v.Moves[method.Name] = first.Name()
		case first == reflect.TypeFor[error]():
			v.Moves[method.Name] = ""
		default:
			v.Getters[method.Name] = valueOf(f.Call(nil)[0])
		}
	}
	return v
}

func (r *run) saveAndReload(o *Observation) error {
	encoded, err := json.Marshal(r.current.Interface())
	if err != nil {
		return err
	}
	var saved struct {
		State   string
		Version uint64
		Data    map[string]any
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&saved); err != nil {
		return err
	}
	o.Saved = Saved{saved.State, saved.Version, map[string]string{}}
	for name, v := range saved.Data {
		if v == nil {
			v = []int{}
		}
		o.Saved.Data[name] = fmt.Sprint(v)
	}
	reloaded := reflect.New(r.current.Type().Elem())
	if err := json.Unmarshal(encoded, reloaded.Interface()); err != nil {
		return err
	}
	o.Reloaded = r.snapshot(reloaded)
	return nil
}
