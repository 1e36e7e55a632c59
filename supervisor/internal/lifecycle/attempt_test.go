package lifecycle

import (
	"slices"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/internal/testkit/life"
)

// An operator can fire fail while the handler is running.
func TestAttemptsAreToldApartIfOnlyFailLeadsBack(t *testing.T) {
	fits := life.TaskMachine.Plain()
	rows := slices.DeleteFunc(slices.Clone(fits.Transitions), func(row fsmimpl.Transition) bool { return slices.Contains(row.Events, "restart") })
	table := &fsmimpl.Table{Name: fits.Name, Fields: fits.Fields, States: slices.Clone(fits.States), Events: fits.Events, Transitions: rows, Indexes: fits.Indexes}
	f, err := fitOf(&fsmimpl.Definition{Table: table, Machines: fits.Machines})
	if err != nil || f.attempt < 0 {
		t.Errorf("the field attempt is at %d: %v", f.attempt, err)
	}
}
