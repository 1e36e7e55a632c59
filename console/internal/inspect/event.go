package inspect

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// Inputs returns the form for an event's arguments. Transient ones have no part in it.
func (in *Inspector) Inputs(name string) []Input {
	var inputs []Input
	if event, ok := in.def.Event(name); ok {
		for _, f := range argsOf(event) {
			inputs = append(inputs, inputFor(f))
		}
	}
	return inputs
}

// ParseEvent builds an event from its form. Its errors match fsm.ErrInvalid.
func (in *Inspector) ParseEvent(name string, typed Typed) (e fsmimpl.AnyEvent, err error) {
	event, ok := in.def.Event(name)
	if !ok {
		return e, invalid("the spec has no event %q", Shorten(name, shortValue))
	}
	args := map[string]json.RawMessage{}
	for _, f := range argsOf(event) {
		raw, err := encode(f, typed[f.Name])
		switch input := inputFor(f); {
		case err != nil:
			return e, err
		case raw != nil:
			args[f.Name] = raw
		case f.Optional:
		case input.Optional || input.Control == Checkbox || input.Control == Text:
			args[f.Name], _ = json.Marshal(reflect.New(f.typ).Interface())
		default:
			return e, invalid("%s needs a value", f.Name)
		}
	}
	// With its escapes, Marshal would change the text of a json.RawMessage.
	var object bytes.Buffer
	encoder := json.NewEncoder(&object)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(args); err != nil {
		return e, invalid("%v", err)
	}
	return in.def.ParseEvent(name, object.Bytes())
}

// An Effect is what a change would do to a machine.
type Effect struct {
	Ignored, Deferred bool
	// From and To are the innermost states on either side, and Active is as in [Snapshot], after it.
	From, To []string
	Active   []int
	Changes  []Change
}

// Stays reports whether the states are the same on either side.
func (e Effect) Stays() bool { return slices.Equal(e.From, e.To) }

// A Change is a field that differs. It is nil on the side that does not have it.
type Change struct {
	Name          string
	Before, After *Value
}

// Preview tries e on a copy of m.
func (in *Inspector) Preview(m Machine, e fsmimpl.AnyEvent) (effect Effect, err error) {
	defer rescue(&err)
	var move fsmimpl.Move
	if err := in.def.Apply(&move, m, e); err != nil {
		return effect, err
	}
	effect = in.Compare(m, move.After)
	effect.Ignored, effect.Deferred = move.Ignored, move.Deferred
	return effect, nil
}

// Compare returns the effect of replacing before, which may be zero, with after. It does
// not tell whether a hidden field changes, which would confirm a guess at its value.
func (in *Inspector) Compare(before, after Machine) Effect {
	effect := Effect{From: in.Leaves(before), To: in.Leaves(after), Active: in.active(after)}
	old, _ := save(before)
	now, _ := save(after)
	for _, f := range in.fields {
		// The states already tell of a region's field.
		if in.hidden.has(f.Name) || in.holdsState(f) || in.hidden.alike(old.Data[f.Name], now.Data[f.Name]) {
			continue
		}
		side := func(saved savedMachine) *Value {
			if raw, ok := saved.Data[f.Name]; ok {
				return new(in.hidden.value(f, raw, shortValue))
			}
			return nil
		}
		effect.Changes = append(effect.Changes, Change{f.Name, side(old), side(now)})
	}
	return effect
}
