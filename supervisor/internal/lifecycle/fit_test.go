package lifecycle

import (
	"slices"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/internal/testkit/life"
)

// Each case edits the table of a copy that fits, which saves generating a machine for it.
func TestWhatACopyLacksIsNamed(t *testing.T) {
	fits := life.TaskMachine.Plain()
	field := func(table *fsmimpl.Table, name string) *fsmimpl.Field {
		return &table.Fields[slices.Index(namesOf(fits.Fields), name)]
	}
	event := func(table *fsmimpl.Table, name string) *fsmimpl.Event {
		return &table.Events[slices.IndexFunc(table.Events, func(e fsmimpl.Event) bool { return e.Name == name })]
	}
	rename := func(table *fsmimpl.Table, from, to string) {
		field(table, from).Name = to
		table.States[0].Fields = append(slices.Clone(table.States[0].Fields), to)
	}
	for want, edit := range map[string]func(*fsmimpl.Table){
		`there is no state "cancelling"`:                              func(t *fsmimpl.Table) { t.States[life.TaskStateCancelling].Name = "stopping" },
		`"paused" is outside the six of tasks.yaml; put it inside`:    func(t *fsmimpl.Table) { t.States[life.TaskStatePaused].Parent = 0 },
		`the state "faulted" must have final: true`:                   func(t *fsmimpl.Table) { t.States[life.TaskStateFaulted].Final = false },
		`there is no event "launch"`:                                  func(t *fsmimpl.Table) { event(t, "launch").Name = "begin" },
		`event "launch": the argument "token" is missing`:             func(t *fsmimpl.Table) { event(t, "launch").Args = []fsmimpl.Field{{Name: "id"}} },
		`event "launch": the argument "id" must be optional`:          func(t *fsmimpl.Table) { event(t, "launch").Args = []fsmimpl.Field{{Name: "id"}} },
		`the field "grace" is missing`:                                func(t *fsmimpl.Table) { rename(t, "grace", "mercy") },
		`"grace" has the type string, and must have time.Duration`:    func(t *fsmimpl.Table) { rename(t, "message", "grace") },
		`the field "intent": the member "payload" is missing`:         func(t *fsmimpl.Table) { rename(t, "intent", "aim"); rename(t, "fault", "intent") },
		`the field "result" cannot be transient`:                      func(t *fsmimpl.Table) { field(t, "result").Transient = true },
		`the field "result" must be declared where tasks.yaml has it`: func(t *fsmimpl.Table) { t.States[life.TaskStateCompleted].Fields = nil },
		`the field "action" needs index: true`:                        func(t *fsmimpl.Table) { t.Indexes = nil },
		`add attempt: int to the machine's data`: func(t *fsmimpl.Table) {
			t.States[0].Fields = slices.DeleteFunc(slices.Clone(t.States[0].Fields), func(name string) bool { return name == "attempt" })
			rename(t, "attempt", "tries")
		},
	} {
		table := &fsmimpl.Table{
			Name: fits.Name, Fields: slices.Clone(fits.Fields), States: slices.Clone(fits.States), Events: slices.Clone(fits.Events),
			Transitions: fits.Transitions, Indexes: fits.Indexes,
		}
		edit(table)
		if _, err := Edited(&fsmimpl.Definition{Table: table, Machines: fits.Machines}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
