package inspect

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// An Effect is what a change does to a machine.
type Effect struct {
	Ignored, Deferred bool
	// From and To are the innermost states on either side, and Active is as in [Snapshot], after it.
	From, To []string
	Active   []int
	// Exited and Entered are the states whose visits end and begin.
	Exited, Entered []uint16
	Steps           []MoveStep
	// Secrets are the event's hidden arguments.
	Secrets, Changes []Change
	// Ends and Starts are the clocks that stop and start.
	Ends, Starts []Deadline
	// EndsWork and StartsWork are for the console to fill in, which knows the store.
	EndsWork, StartsWork []Work
}

// Work is what each visit to a state has besides its clocks.
type Work struct {
	State         string
	Job, Children bool
}

// Stays reports whether the states are the same on either side.
func (e Effect) Stays() bool { return slices.Equal(e.From, e.To) }

// A Change is a field that differs. It is nil on the side that does not have it.
type Change struct {
	Name          string
	Before, After *Value
	// Hidden stands for both sides of a hidden value: "set", "changed", "cleared" or "empty".
	Hidden string
}

// Preview tries e on a copy of m, which has some running clocks.
func (in *Inspector) Preview(m Machine, clocks []fsmimpl.Clock, e fsmimpl.AnyEvent, now time.Time) (_ Effect, err error) {
	defer fsmimpl.Rescue(&err)
	var move fsmimpl.Move
	if err := in.def.Apply(&move, m, in.def.FillTime(e, now)); err != nil {
		return Effect{}, err
	}
	effect := in.effectOf(&move, clocks, now, nil)
	_, args, _ := in.def.MarshalEvent(e)
	for _, arg := range partsOf(args) {
		for _, secret := range in.hidden.partsIn(arg.key, arg) {
			effect.Secrets = append(effect.Secrets, Change{Name: secret.key, Hidden: hiddenChange(nil, secret.raw)})
		}
	}
	return effect, nil
}

// PreviewOverride returns the effect of replacing before, which is zero if it does not decode.
func (in *Inspector) PreviewOverride(before Machine, clocks []fsmimpl.Clock, override Override, now time.Time) (_ Effect, err error) {
	defer fsmimpl.Rescue(&err)
	move := in.def.Replace(before, in.def.AppendStates(nil, before), override.Machine)
	if in.def.State(before) == 0 {
		move.Before, move.Entered = nil, append([]uint16{0}, move.Entered...)
	}
	return in.effectOf(&move, clocks, now, override.typed), nil
}

func (in *Inspector) effectOf(move *fsmimpl.Move, running []fsmimpl.Clock, now time.Time, typed []string) Effect {
	effect := Effect{
		Ignored: move.Ignored, Deferred: move.Deferred, To: in.Leaves(move.After), Active: in.active(move.After),
		Exited: move.Exited, Entered: move.Entered, Steps: in.stepsOf(move),
	}
	var before Saved
	if move.Before != nil {
		effect.From = in.Leaves(move.Before)
		before, _ = Save(move.Before)
	}
	after, _ := Save(move.After)
	effect.Changes = in.changes(before, after, typed)

	clocks := fsmimpl.Clocks{Running: slices.Clone(running)}
	in.def.Advance(&clocks, move, func() time.Time { return now })
	effect.Ends, effect.Starts = in.deadlinesBut(running, clocks.Running), in.deadlinesBut(clocks.Running, running)
	return effect
}

func (in *Inspector) deadlinesBut(clocks, others []fsmimpl.Clock) []Deadline {
	var deadlines []Deadline
	for _, clock := range clocks {
		if !slices.Contains(others, clock) {
			deadlines = append(deadlines, in.deadline(clock))
		}
	}
	return deadlines
}

// changes compares two machines. A hidden value in one of the fields that were typed counts as
// changed even if it is the same, or a preview would confirm a guess at it.
func (in *Inspector) changes(before, after Saved, typed []string) []Change {
	var changes []Change
	for _, f := range in.fields {
		// The states already tell of a region's field.
		if in.holdsState(f) {
			continue
		}
		old, now := before.Data[f.Name], after.Data[f.Name]
		side := func(raw json.RawMessage) *Value {
			if raw == nil {
				return nil
			}
			return new(in.hidden.value(f, raw, shortValue))
		}
		if !in.hidden.has(f.Name) && !in.hidden.alike(old, now) {
			changes = append(changes, Change{Name: f.Name, Before: side(old), After: side(now)})
		}
		changes = append(changes, in.hidden.changesIn(f.Name, old, now, slices.Contains(typed, f.Name))...)
	}
	return changes
}
