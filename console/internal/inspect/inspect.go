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
	"strings"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// An Inspector reads the machines of one spec.
type Inspector[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	def    *fsm.Definition[M, S, E]
	table  *fsmimpl.Typed[S, E]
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
func New[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], hide []string) *Inspector[M, S, E] {
	var zero M
	return &Inspector[M, S, E]{def, def.Table(), fieldsOf(def.Table().Fields, dataOf(zero).Type()), hide}
}

func dataOf[M any](m M) reflect.Value { return reflect.ValueOf(m).MethodByName("Data").Call(nil)[0] }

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

func argsOf(event *fsmimpl.Event) []field {
	return fieldsOf(event.Args, reflect.TypeOf(event.Zero))
}

// Has reports whether a field, an argument or a member of a struct in those has the name.
func (in *Inspector[M, S, E]) Has(name string) bool {
	fields, seen := slices.Clone(in.fields), map[reflect.Type]bool{}
	for i := range in.table.Events {
		fields = append(fields, argsOf(&in.table.Events[i])...)
	}
	return slices.ContainsFunc(fields, func(f field) bool { return f.Name == name || hasMember(f.typ, name, seen) })
}

func hasMember(t reflect.Type, name string, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return hasMember(t.Elem(), name, seen)
	case reflect.Struct:
		for member := range t.Fields() {
			key, _, _ := strings.Cut(member.Tag.Get("json"), ",")
			// JSON has the members of an embedded struct, and not its name.
			if key == "" && (!member.Anonymous || pointee(member.Type).Kind() != reflect.Struct) {
				key = member.Name
			}
			if key != "" && key == name || hasMember(member.Type, name, seen) {
				return true
			}
		}
	}
	return false
}

// A State is one of a spec's. Its Number is the value of its constant.
type State struct {
	Name        string
	Number      int
	Depth       int
	Leaf, Final bool
}

// States returns every state, in the order of the spec.
func (in *Inspector[M, S, E]) States() []State {
	var states []State
	for _, s := range in.table.AllStates() {
		state := State{Name: s.String(), Number: int(s), Leaf: in.table.IsLeaf(s), Final: s.IsFinal()}
		if parent := in.table.States[s].Parent; parent != 0 {
			state.Depth = states[parent-1].Depth + 1
		}
		states = append(states, state)
	}
	return states
}

// Leaves returns the innermost states that m is in.
func (in *Inspector[M, S, E]) Leaves(m M) []string { return names(in.def.Active(m)) }

// active returns the numbers of all the states that m is in.
func (in *Inspector[M, S, E]) active(m M) []int {
	var numbers []int
	for _, s := range in.table.AllStates() {
		if m.In(s) {
			numbers = append(numbers, int(s))
		}
	}
	return numbers
}

func names[S fsm.State](states []S) []string {
	var list []string
	for _, s := range states {
		list = append(list, s.String())
	}
	return list
}
