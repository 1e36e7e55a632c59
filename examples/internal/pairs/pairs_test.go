package pairs

import (
	"os"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/examples/published/kafka"
)

// Each case spoils a table that the machine is known to match.
func TestEveryKindOfDifferenceIsFound(t *testing.T) {
	good, err := os.ReadFile("../../published/kafka/testdata/table.tsv")
	if err != nil {
		t.Fatal(err)
	}
	const row = "running\tto_suspended\tsuspended"
	tests := []struct{ name, old, new, want string }{
		{"another target", row, "running to_suspended closed", "to_suspended in running: got [suspended], want [closed]"},
		{"a move that the table lacks", row, "", "to_suspended in running: got [suspended], want []"},
		{"a move that the machine lacks", row, row + "\nrunning to_closed closed", "to_closed in running: got [], want [closed]"},
		{"a second outcome", row, row + "\nrunning to_suspended closed", "want [closed suspended]"},
		{"an event that the table lacks", "closed\tto_created\tcreated", "", "events: got [to_closed to_created"},
		{"an event that the machine lacks", row, row + "\nrunning crash closed", "crash"},
		{"a state that the machine lacks", row, row + "\nlimbo to_closed closed", "states reached"},
		{"another initial state", "initial: created", "initial: running", "initial state: got [created]"},
		{"another final state", "terminal:", "terminal: closed", "closed: IsFinal is false"},
		{"a short row", row, "running to_suspended", "want from, event and to"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			spoilt := strings.Replace(string(good), test.old, test.new, 1)
			err := compare(spoilt, kafka.TaskMachine, kafka.NewTask(), nil)
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want an error with %q", err, test.want)
			}
		})
	}
}
