package mcptask

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/fsmkit/fsmkit/examples/internal/pairs"
)

func newTask(t *testing.T) Task {
	t.Helper()
	task, err := NewTask(TaskData{})
	if err != nil {
		t.Fatal(err)
	}
	return task
}

func TestEveryPairMatchesTheTable(t *testing.T) {
	pairs.Test(t, "testdata/table.tsv", TaskMachine, newTask(t), []TaskEvent{
		TaskEventAsk{Keys: []string{"name"}},
		TaskEventAnswer{Key: "name"}, TaskEventAnswer{Key: "never asked"},
		TaskEventComplete{Result: json.RawMessage(`{}`)},
		TaskEventFail{Code: -32603, Message: "internal error"},
	})
}

func TestAnswersMayComeOneAtATime(t *testing.T) {
	task := newTask(t)
	if err := task.Ask([]string{"name", "age"}); err != nil {
		t.Fatal(err)
	}
	asked := task
	steps := []struct {
		key   string
		state TaskState
		open  []string
	}{
		{"name", TaskStateInputRequired, []string{"age"}},
		{"name", TaskStateInputRequired, []string{"age"}},
		{"age", TaskStateWorking, nil},
	}
	for _, step := range steps {
		if err := task.Answer(step.key); err != nil || task.State() != step.state || !slices.Equal(task.Data().Keys, step.open) {
			t.Fatalf("after %s: %s with %v open, error %v; want %s with %v", step.key, task.State(), task.Data().Keys, err, step.state, step.open)
		}
	}
	if keys := asked.Data().Keys; !slices.Equal(keys, []string{"name", "age"}) {
		t.Errorf("an earlier copy now has %v open", keys)
	}
}
