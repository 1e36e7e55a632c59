// Package xstate_test holds the generated code of random charts to XState 5.
//
//	go test ./xstate -specs 1000 -timeout 0   # many more
//	go test ./xstate -specs 1 -first-spec 713 # one again
package xstate_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fsmkit/fsmkit/integration/internal/tools"
	"github.com/fsmkit/fsmkit/internal/testkit/driver"
	"github.com/fsmkit/fsmkit/internal/testkit/randomspec"
	_ "github.com/fsmkit/fsmkit/internal/testkit/seeded"
	"github.com/fsmkit/fsmkit/spec"
)

// The walks leave out the events on which XState is known to do something else. play.js
// makes up for three more differences. Charts have no data, timeouts, "any" or held events.
var differences = []randomspec.Feature{
	// XState tries a parent's rows only if no state inside it has picked one. In SCXML each
	// leaf picks for itself.
	randomspec.OuterRowBesideInner,
	// For a row between regions XState leaves only what is inside the parallel state. SCXML
	// leaves that too, which makes a record, and any parallel state directly around it.
	randomspec.WideRestart,
	// XState settles a conflict between eventless transitions by the order in which their
	// regions last moved, and SCXML by the order of the file.
	randomspec.AutomaticConflict,
	// XState takes the second history for an active state.
	randomspec.HistoryToHistory,
	// Here it is fsmkit that departs. SCXML and XState work out what a row leaves from the
	// states in the record, and fsmkit from the history's own place.
	randomspec.HistoryFromInside,
	// SCXML does not end, XState stops or throws, and fsmkit refuses the move.
	driver.Unsettled,
}

const batchSize = 30

func TestGeneratedCodeAgreesWithXState(t *testing.T) {
	tools.NeedNode(t)
	xstate := startXState(t)
	var tallies []randomspec.Tally
	for numbers := range slices.Chunk(randomspec.Numbers(batchSize), batchSize) {
		t.Run(fmt.Sprint("from", numbers[0]), func(t *testing.T) {
			var machines []*randomspec.Machine
			for _, number := range numbers {
				machines = append(machines, randomspec.Draw(number, randomspec.Structure))
			}
			batch := randomspec.StartBatch(t, machines, spec.Parse)
			for _, m := range machines {
				spec := string(m.YAML())
				tallies = append(tallies, m.CheckWalks(t, differences, func(t *rapid.T, w randomspec.Walk) {
					compare(t, batch.Play(t, w.Script), xstate, spec, w.Script)
				}))
			}
		})
	}
	if len(tallies) >= batchSize && !t.Failed() {
		randomspec.RequireFeatures(t, randomspec.Structure, tallies)
	}
}

func compare(t *rapid.T, got []driver.Observation, xstate player, spec string, script driver.Script) {
	// A call that reloads the machine from JSON has no event, and moves XState nowhere.
	var events []string
	for _, c := range script.Calls {
		events = append(events, strings.ToLower(c.Event))
	}
	for i, want := range xstate.play(t, spec, events) {
		if !slices.Equal(got[i].Machine.In, want) {
			t.Fatalf("after %q the machine is in %v, and XState in %v", events[:i], got[i].Machine.In, want)
		}
	}
}

// A player is a running play.js.
type player struct {
	requests *json.Encoder
	answers  *json.Decoder
}

func startXState(t *testing.T) player {
	cmd := exec.Command("node", "play.js")
	cmd.Stderr = os.Stderr
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		must(t, stdin.Close())
		must(t, cmd.Wait())
	})
	return player{json.NewEncoder(stdin), json.NewDecoder(stdout)}
}

// play returns the active states, sorted, at the start and after each event.
func (p player) play(t rapid.TB, spec string, events []string) [][]string {
	must(t, p.requests.Encode(struct {
		Spec   string   `json:"spec"`
		Events []string `json:"events"`
	}{spec, events}))
	var answer struct {
		Active [][]string
		Error  string
	}
	must(t, p.answers.Decode(&answer))
	if len(answer.Active) != 1+len(events) {
		t.Fatalf("XState failed on %q: %s", events, answer.Error)
	}
	return answer.Active
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
