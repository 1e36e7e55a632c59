// Package inspect turns the machines of any spec into plain data for pages to show, and
// what was typed into forms back into events and machines. Nothing that it returns has a
// hidden field's value, or grows with the size of a value.
//
// The simulator compiles this package's source into the user's module, so it imports only
// the standard library, fsm and fsmimpl.
package inspect

import (
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A Machine is a pointer to a generated one.
type Machine = fsmimpl.AnyMachine

// An Inspector reads the machines of one spec.
type Inspector struct {
	def    *fsmimpl.Definition
	fields []field
	hidden hiddenNames
}

// A field is a member of the machine's data or of an event.
type field struct {
	fsmimpl.Field
	index int
	typ   reflect.Type
}

// New returns the inspector of def, which hides whatever has one of the names in hide.
func New(def *fsmimpl.Definition, hide []string) *Inspector {
	return &Inspector{def, fieldsOf(def.Fields, dataOf(def.New()).Type()), hide}
}

func dataOf(m Machine) reflect.Value { return reflect.ValueOf(m).MethodByName("Data").Call(nil)[0] }

// fieldsOf returns the members of a generated struct that are saved.
func fieldsOf(described []fsmimpl.Field, holder reflect.Type) []field {
	var fields []field
	for i, f := range described {
		if !f.Transient {
			fields = append(fields, field{f, i, holder.Field(i).Type})
		}
	}
	return fields
}

// argsOf returns the arguments of the event with that name or former name.
func (in *Inspector) argsOf(name string) []field {
	event, ok := in.def.Event(name)
	if !ok {
		return nil
	}
	return fieldsOf(event.Args, reflect.TypeOf(event.Zero))
}

// Has reports whether a field, an argument or a member of a struct in those has the name.
func (in *Inspector) Has(name string) bool {
	fields := slices.Clone(in.fields)
	for _, event := range in.def.Events {
		fields = append(fields, in.argsOf(event.Name)...)
	}
	return slices.ContainsFunc(fields, func(f field) bool { return f.Name == name || hasMember(f.typ, name) })
}

// A State is one of a spec's. Its Number is the value of its constant.
type State struct {
	Name        string
	Number      int
	Depth       int
	Leaf, Final bool
}

// States returns every state, in the order of the spec.
func (in *Inspector) States() []State {
	var states []State
	for _, s := range in.def.AllStates() {
		state := State{Name: in.def.StateName(s), Number: int(s), Leaf: in.def.IsLeaf(s), Final: in.def.States[s].Final}
		if parent := in.def.States[s].Parent; parent != 0 {
			state.Depth = states[parent-1].Depth + 1
		}
		states = append(states, state)
	}
	return states
}

// Leaves returns the innermost states that m is in.
func (in *Inspector) Leaves(m Machine) []string { return in.def.Names(in.def.Leaves(m)) }

// active returns the numbers of all the states that m is in.
func (in *Inspector) active(m Machine) []int {
	var numbers []int
	for _, s := range in.def.AppendStates(nil, m) {
		numbers = append(numbers, int(s))
	}
	return numbers
}

// holdsState reports whether f is the field of a region.
func (in *Inspector) holdsState(f field) bool {
	s, err := in.def.ParseState(f.Name)
	return err == nil && in.def.States[in.def.States[s].Parent].Parallel && f.typ == reflect.ValueOf(in.def.New()).MethodByName("State").Type().Out(0)
}
