package inspect

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A Script is all that an author has done in the simulator. It has only what was typed, so
// it can be played again after the spec has changed.
type Script struct {
	Start time.Time
	// Data is the starting data, unless JSON has that.
	Data  Typed
	JSON  map[string]json.RawMessage
	Steps []Step
	// Title names the counterexample that it came from. A proof has no clocks, so then none fires by itself.
	Title string
}

// A Step fires an event or, with Timeout, the deadline of State that has that event.
type Step struct {
	Event string
	// Args has the arguments, unless JSON does.
	Args    Typed
	JSON    json.RawMessage `json:",omitzero"`
	Timeout bool
	State   string
}

// An Outcome is where a script leads.
type Outcome struct {
	// Inputs and Data are the form for the starting data, and Start is nil if no machine could be made of that.
	Inputs []Input
	Data   Typed
	Start  *Start
	// Applied is the number of steps taken, and Refusal says why the next was not.
	Applied int
	Refusal string
	// Rows has, if that was a panic, the indexes of the rows for its event.
	Rows []int
	// Problem is that of the Snapshot.
	Problem  string
	Snapshot Snapshot
	// Now is the simulated time.
	Now   time.Time
	Moves []Played
}

// A Start is a call of the constructor, for a test to repeat.
type Start struct {
	// TakesData and CanFail describe the function.
	TakesData, CanFail bool
	// Data has the JSON of each field that is set, by its Go name.
	Data [][2]string
	Checkpoint
}

// A Played is a move, with what a test needs to repeat it.
type Played struct {
	Record
	Args string
	// Due is, for a timeout, when it was due.
	Due time.Time
	Checkpoint
}

// A Checkpoint is what a test expects: the machine's JSON, and each deadline's event and time.
type Checkpoint struct {
	Machine   string
	Deadlines []Deadline
}

// Main is the program that the simulator builds. It plays the script on standard input, and
// writes the outcome to a file, since a helper may print.
func Main(def *fsmimpl.Definition, file string) {
	var script Script
	var outcome []byte
	err := json.NewDecoder(os.Stdin).Decode(&script)
	if err == nil {
		outcome, err = json.Marshal(New(def, nil).play(script))
	}
	if err == nil {
		err = os.WriteFile(file, outcome, 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// play follows a script as far as it applies.
func (in *Inspector) play(script Script) Outcome {
	outcome := Outcome{Inputs: in.hidden.inputs(in.startingFields()), Data: script.Data}
	for i := range outcome.Inputs {
		outcome.Inputs[i].Optional = true
	}
	if script.JSON != nil {
		outcome.Data = typedOf(in.startingFields(), script.JSON)
	}
	run := simulation{in: in, now: script.Start, paused: script.Title != ""}
	start, err := run.start(script)
	if err != nil {
		outcome.Refusal = err.Error()
		return outcome
	}
	for _, step := range script.Steps {
		next := run.clone()
		if err := next.take(step); err != nil {
			outcome.Refusal = err.Error()
			if errors.As(err, new(*fsmimpl.PanicError)) {
				outcome.Rows = run.rowsFor(step.Event)
			}
			break
		}
		run = next
		outcome.Applied++
	}
	outcome.Start, outcome.Snapshot, outcome.Now, outcome.Moves = start, in.Snapshot(run.machine, run.clocks.Running), run.now, run.moves
	if err := outcome.Snapshot.Problem; err != nil {
		outcome.Problem = err.Error()
	}
	return outcome
}
