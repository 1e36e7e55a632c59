package inspect

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// indexed leaves out the hidden fields, since a filter would confirm a guess at their values.
func (in *Inspector) indexed() []field {
	return slices.DeleteFunc(slices.Clone(in.fields), func(f field) bool {
		return in.hidden.has(f.Name) || !slices.ContainsFunc(in.def.Indexes, func(index fsmimpl.Index) bool { return index.Name == f.Name })
	})
}

// Indexes returns the form for finding machines by their indexed fields.
func (in *Inspector) Indexes() []Input {
	var inputs []Input
	for _, f := range in.indexed() {
		input := inputFor(f)
		input.Optional = true
		if input.Control == Checkbox {
			input.Control, input.Options = Select, []string{"true", "false"}
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// Matches returns one for each indexed field that typed has. Empty text matches the zero value.
func (in *Inspector) Matches(typed Typed) ([]fsm.Match, error) {
	var matches []fsm.Match
	for _, f := range in.indexed() {
		if text, ok := typed[f.Name]; ok {
			value := reflect.New(f.typ).Elem()
			raw, err := encodeText(f, text)
			if err == nil {
				err = decode(f, raw, value)
			}
			if err != nil {
				return nil, err
			}
			matches = append(matches, fsmimpl.NewMatch(in.def.Name, f.Name, value.Interface()))
		}
	}
	return matches, nil
}

// Indexed returns m's values for [Inspector.Indexes].
func (in *Inspector) Indexed(m Machine) []Value {
	var values []Value
	for _, f := range in.indexed() {
		raw, err := json.Marshal(dataOf(m).Field(f.index).Interface())
		if err != nil {
			raw = []byte(`"(not valid)"`)
		}
		values = append(values, in.hidden.value(f, raw, shortValue))
	}
	return values
}
