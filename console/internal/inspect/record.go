package inspect

import (
	"encoding/json"
	"slices"
	"time"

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
	event, _ := in.def.Event(name)
	var object map[string]json.RawMessage
	_ = json.Unmarshal(args, &object)
	return Event{name, in.hidden.values(argsOf(event), object, shortValue)}
}

// A Record is one line of a timeline.
type Record struct {
	Version           uint64
	At                time.Time
	Event             Event
	Actor, Reason     string
	Timeout, Override bool
	Path              Path
	// Remark is "ignored" or "held", where that is known.
	Remark string
}

// A Path is the states that a move left and entered.
type Path struct{ Exited, Entered []string }

// longestPath is the most states that a path names on either side.
const longestPath = 12

// NewPath keeps the start and the end of a move with many steps.
func NewPath(exited, entered []string) Path {
	if len(exited) > longestPath {
		exited = append(exited[:longestPath:longestPath], "…")
	}
	if len(entered) > longestPath {
		entered = slices.Concat([]string{"…"}, entered[len(entered)-longestPath:])
	}
	return Path{exited, entered}
}
