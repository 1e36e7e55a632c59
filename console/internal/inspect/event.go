package inspect

import (
	"encoding/json"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// An Event is one that was fired, with its arguments.
type Event struct {
	Name string
	Args []Value
}

// Event describes e. It leaves out arguments that do not encode.
func (in *Inspector) Event(e fsmimpl.AnyEvent) Event {
	_, args, _ := in.def.MarshalEvent(e)
	return in.describeEvent(e.EventName(), args)
}

func (in *Inspector) describeEvent(name string, args json.RawMessage) Event {
	return Event{name, in.hidden.values(in.argsOf(name), objectOf(args), shortValue)}
}

// objectOf returns the members of a JSON object, and for anything else nil.
func objectOf(raw json.RawMessage) map[string]json.RawMessage {
	var object map[string]json.RawMessage
	_ = json.Unmarshal(raw, &object)
	return object
}

// Inputs returns the form for an event's arguments. Transient ones have no part in it.
func (in *Inspector) Inputs(event string) []Input { return in.hidden.inputs(in.argsOf(event)) }

// ParseEvent builds an event from its form. Its errors match fsm.ErrInvalid.
func (in *Inspector) ParseEvent(name string, typed Typed) (fsmimpl.AnyEvent, error) {
	var args []part
	for _, f := range in.argsOf(name) {
		raw, err := encode(f, typed)
		input := inputFor(f)
		switch {
		case err != nil:
			return nil, err
		case raw != nil:
			args = append(args, part{f.Name, raw})
		case f.Optional || f.Now:
		case input.Optional || input.Control == Checkbox || input.Control == Text || formMembers(f.typ) != nil:
			args = append(args, part{f.Name, zeroOf(f.typ)})
		default:
			return nil, invalid("%s needs a value", f.Name)
		}
	}
	return in.def.ParseEvent(name, join(args, true))
}
