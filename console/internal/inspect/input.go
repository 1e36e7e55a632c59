package inspect

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A Control is the way that a value is entered.
type Control string

// The controls.
const (
	Text     Control = "text"
	Number   Control = "number"
	Checkbox Control = "checkbox"
	Select   Control = "select"
	Date     Control = "date"
	Duration Control = "duration"
	JSON     Control = "json"
)

// An Input is the part of a form for one field or argument, or for one member of a struct.
type Input struct {
	// Name has, for a member, the names around it and a dot after each.
	Name    string
	Control Control
	// Type is the Go type, without its package if the spec declares it.
	Type string
	// Options are the values of a Select. Example is the JSON of a zero value, and
	// Enums lists the values of each enum in that.
	Options []string
	Example string
	Enums   []string
	// Optional means that it may be left empty.
	Optional bool
	// Secret means that it is hidden, or has a part that is.
	Secret bool
	// Doc is the spec's text about it, which only the simulator knows.
	Doc string
}

// Typed has the text in each input of a form, by name.
type Typed map[string]string

// inputs returns the form for some fields. A struct has an input for each member.
func (h hiddenNames) inputs(fields []field) []Input {
	var inputs []Input
	for _, f := range fields {
		for _, input := range h.inputsFor(f) {
			input.Secret = input.Secret || h.has(f.Name)
			if input.Secret && input.Control == Checkbox {
				input.Control, input.Options, input.Optional = Select, []string{"true", "false"}, true
			}
			inputs = append(inputs, input)
		}
	}
	return inputs
}

func (h hiddenNames) inputsFor(f field) []Input {
	inputs := h.inputs(formMembers(f.typ))
	for i := range inputs {
		inputs[i].Name = f.Name + "." + inputs[i].Name
	}
	if inputs != nil {
		return inputs
	}
	input := inputFor(f)
	input.Secret = input.Control == JSON && h.mayBeIn(f.typ)
	return []Input{input}
}

// formMembers returns the members of a struct whose JSON is just those, and otherwise nil.
func formMembers(t reflect.Type) []field {
	members := membersOf(t)
	var zero map[string]json.RawMessage
	if members == nil || json.Unmarshal(zeroOf(t), &zero) != nil {
		return nil
	}
	for key := range zero {
		if !slices.ContainsFunc(members, func(member field) bool { return member.Name == key }) {
			return nil
		}
	}
	return members
}

func inputFor(f field) Input {
	t := pointee(f.typ)
	input := Input{Name: f.Name, Control: JSON, Type: cmp.Or(t.Name(), t.String()), Optional: f.Optional || f.Now || t != f.typ}
	self := reflect.PointerTo(t)
	input.Options = fsmimpl.EnumValues(t)
	switch {
	case input.Options != nil:
		input.Control = Select
	case t == timeType:
		input.Control = Date
	case t == durationType:
		input.Control = Duration
	case self.Implements(reflect.TypeFor[json.Unmarshaler]()):
	case t.Kind() == reflect.String || self.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		input.Control = Text
	case t.Kind() == reflect.Bool && t != f.typ:
		input.Control, input.Options = Select, []string{"true", "false"}
	case t.Kind() == reflect.Bool:
		input.Control = Checkbox
	case t.Kind() >= reflect.Int && t.Kind() <= reflect.Float64:
		input.Control = Number
	}
	if input.Control != JSON {
		return input
	}
	input.Example = exampleOf(t)
	for _, inner := range typesIn(t) {
		if values := fsmimpl.EnumValues(inner); values != nil {
			input.Enums = append(input.Enums, inner.Name()+": "+strings.Join(values, ", "))
		}
	}
	return input
}

// exampleOf shows the shape of a type: a list has one zero item.
func exampleOf(t reflect.Type) string {
	example := reflect.New(t)
	switch {
	case t.Kind() == reflect.Map:
		example.Elem().Set(reflect.MakeMap(t))
	case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		example.Elem().Set(reflect.MakeSlice(t, 1, 1))
	}
	raw, err := json.Marshal(example.Interface())
	if err != nil {
		return ""
	}
	return hiddenNames(nil).format(withDurationsAsText(t, raw), "", longValue)
}
