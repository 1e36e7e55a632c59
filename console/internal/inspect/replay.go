package inspect

import (
	"encoding/json"
	"log"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A Script is all that an author has done in the simulator. It has only what was typed, so
// it can be played again after the spec has changed.
type Script struct {
	Start time.Time
	Data  Typed
	Steps []Step
}

// A Step fires an event or, with Timeout, the deadline of State that has that event.
type Step struct {
	Event   string
	Args    Typed
	Timeout bool
	State   string
}

// An Outcome is where a script leads.
type Outcome struct {
	// Inputs is the form for the starting data, and Initial the JSON of the new machine.
	// That is empty if none could be made.
	Inputs  []Input
	Initial string
	// Applied is the number of steps taken, and Refusal says why the next was not.
	Applied int
	Refusal string
	// Problem is that of the Snapshot.
	Problem  string
	Snapshot Snapshot
	// Now is the simulated time.
	Now   time.Time
	Moves []Played
}

// A Played is a move, with what a test needs to repeat it.
type Played struct {
	Record
	Args   string
	Leaves []string
}

// Main is the program that the simulator builds. It plays the script on standard input, and
// writes the outcome to a file, since a helper may print. construct is the generated New function.
func Main(def *fsmimpl.Definition, construct any, file string) {
	var script Script
	var outcome []byte
	err := json.NewDecoder(os.Stdin).Decode(&script)
	if err == nil {
		outcome, err = json.Marshal(New(def, nil).play(reflect.ValueOf(construct), script))
	}
	if err == nil {
		err = os.WriteFile(file, outcome, 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// play follows a script as far as it applies.
func (in *Inspector) play(construct reflect.Value, script Script) Outcome {
	var outcome Outcome
	for _, f := range in.startingFields() {
		input := inputFor(f)
		input.Optional = true
		outcome.Inputs = append(outcome.Inputs, input)
	}
	run := simulation{in: in, now: script.Start}
	initial, err := run.start(construct, script.Data)
	if err != nil {
		outcome.Refusal = err.Error()
		return outcome
	}
	for _, step := range script.Steps {
		next := run.clone()
		if err := next.take(step); err != nil {
			outcome.Refusal = err.Error()
			break
		}
		run = next
		outcome.Applied++
	}
	outcome.Initial, outcome.Snapshot, outcome.Now, outcome.Moves = initial, in.Snapshot(run.machine, run.clocks.Running), run.now, run.moves
	if err := outcome.Snapshot.Problem; err != nil {
		outcome.Problem = err.Error()
	}
	return outcome
}

// startingFields returns the declared fields that a new machine may have.
func (in *Inspector) startingFields() []field {
	states := in.def.States
	// A parent starts in the states down to its initial one, or in any if it is parallel or a history decides.
	entered, leadsTo := make([]bool, len(states)), make([]uint16, len(states))
	entered[0], leadsTo[0] = true, states[0].Initial
	declared := slices.Clone(states[0].Fields)
	for _, s := range in.def.AllStates() {
		parent := states[s].Parent
		switch target := leadsTo[parent]; {
		case !entered[parent]:
		case target != s && in.def.In(target, s):
			entered[s], leadsTo[s] = true, target
		case target == s || target == 0 || states[parent].Parallel:
			entered[s], leadsTo[s] = true, states[s].Initial
		}
		if entered[s] {
			declared = append(declared, states[s].Fields...)
		}
	}
	return slices.DeleteFunc(slices.Clone(in.fields), func(f field) bool { return in.isMaintained(f) || !slices.Contains(declared, f.Name) })
}

// isMaintained reports whether f is the field of a region, of a history or of the held events.
func (in *Inspector) isMaintained(f field) bool {
	s, err := in.def.ParseState(f.Name)
	return err == nil && in.def.States[in.def.States[s].Parent].Parallel && in.holdsState(f) ||
		f.Name == heldField && in.def.Defers() ||
		slices.ContainsFunc(in.def.Histories, func(h fsmimpl.History) bool { return h.Name == f.Name })
}
