package play

import (
	"fmt"
	"strconv"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
)

const testFile = `package %[1]s

import (
	"encoding/json"
	"fmt"
	"testing"
)

func Test%[2]sScenario(t *testing.T) {
	var m %[2]s
	if err := json.Unmarshal([]byte(%[3]s), &m); err != nil {
		t.Fatal(err)
	}
	for i, step := range []struct{ event, args, want string }{%[4]s} {
		event, err := %[2]sMachine.ParseEvent(step.event, []byte(step.args))
		if err == nil {
			err = m.Fire(event)
		}
		if got := fmt.Sprint(%[2]sMachine.Active(m)); err != nil || got != step.want {
			t.Fatalf("step %%d, %%s: in %%s, want %%s; error: %%v", i+1, step.event, got, step.want, err)
		}
	}
}
`

// goTest returns a test file that makes the moves of an outcome, and checks the states after each.
func goTest(n names, outcome inspect.Outcome) string {
	var steps string
	for _, move := range outcome.Moves {
		steps += fmt.Sprintf("\n\t\t{%q, %s, %q},", move.Event.Name, literal(move.Args), fmt.Sprint(move.Leaves))
	}
	if steps != "" {
		steps += "\n\t"
	}
	return fmt.Sprintf(testFile, n.Package, n.Type, literal(outcome.Initial), steps)
}

// literal returns text as a Go string, a raw one if it can be.
func literal(text string) string {
	if strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
