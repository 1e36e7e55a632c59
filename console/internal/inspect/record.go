package inspect

import (
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A Record is one line of a timeline.
type Record struct {
	Version           uint64
	At                time.Time
	Event             Event
	Actor, Reason     string
	Timeout, Override bool
	Ignored, Held     bool
	Path              Path
	// Failure is the last error of a job that gave up.
	Failure string
	// Steps is set for a move with several.
	Steps []MoveStep
	// Changes is set for an override.
	Changes []Change
}

// A MoveStep is one step of a move. An automatic one has no event.
type MoveStep struct {
	Event string
	Path  Path
}

// A Path is the states that a move left and entered.
type Path struct{ Exited, Entered []string }

// longestPath is the most states that a path names on either side, and the most steps that a move shows.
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

// FewSteps keeps the first steps and the last of many.
func FewSteps(steps []MoveStep) []MoveStep {
	if len(steps) <= longestPath {
		return steps
	}
	return append(steps[:longestPath-2:longestPath-2], MoveStep{Event: "…"}, steps[len(steps)-1])
}

func (in *Inspector) pathOf(move *fsmimpl.Move) Path {
	return NewPath(in.def.Names(move.Exited), in.def.Names(move.Entered))
}

func (in *Inspector) stepsOf(move *fsmimpl.Move) []MoveStep {
	var steps []MoveStep
	for i := range move.Steps {
		step := MoveStep{Path: in.pathOf(&move.Steps[i])}
		if !move.Steps[i].Automatic {
			step.Event = move.Steps[i].Event.EventName()
		}
		steps = append(steps, step)
	}
	return FewSteps(steps)
}

// Changes returns the fields that differ between two stored machines. It has none if today's spec cannot
// load both, since a hidden value may then be under any name.
func (in *Inspector) Changes(before, after string) []Change {
	var sides [2]Saved
	for i, text := range []string{before, after} {
		m, err := in.def.Decode(text)
		if err != nil {
			return nil
		}
		sides[i], _ = Save(m)
	}
	return in.changes(sides[0], sides[1], nil)
}
