package supervisor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
)

// A Task is a copy of a task at one moment.
type Task struct {
	// ID is 128 random bits as 32 lower-case hex digits, which are safe in a
	// URL or a header.
	ID        string
	Namespace string
	Action    string
	// State is the machine's own. Callers outside are shown [Task.Status].
	State generated.TaskState
	// Version grows with every change.
	Version     uint64
	Cancellable bool

	// Objective and Payload are set while the task is runnable, for
	// [Options.Admit], and in [Run.Task].
	Objective string
	Payload   json.RawMessage

	// Progress is the work done, in thousandths, if ProgressKnown.
	Progress      int
	ProgressKnown bool
	// Message is the last that the handler gave. See also [Task.StatusMessage].
	Message string

	// Questions are those that are open, by key, and InputState is the string
	// that was given with them. See [Run.Ask].
	Questions  map[string]json.RawMessage
	InputState string

	// Result is set once the task is completed, and Fault once it is faulted.
	Result json.RawMessage
	Fault  *Fault

	// Updated is the time of the last change, which may be the renewal of a
	// lease. Finished is zero while the task is live. All three are in UTC.
	Created, Updated, Finished time.Time
	// Retention, TTL and PollInterval are the [Request]'s, or the defaults.
	Retention, TTL, PollInterval time.Duration
}

// Key returns the task's key in its store, for the events and fields of a spec of your own.
func (t Task) Key() store.Key { return store.Key{Namespace: t.Namespace, ID: t.ID} }

func snapshot(e entry) Task {
	data := e.Machine.Data()
	t := Task{
		ID:            e.Key.ID,
		Namespace:     e.Key.Namespace,
		Action:        data.Action,
		State:         e.Machine.State(),
		Version:       e.Machine.Version(),
		Cancellable:   data.Cancellable,
		Progress:      data.Progress,
		ProgressKnown: data.ProgressKnown,
		Message:       data.Message,
		Questions:     openQuestions(data),
		Created:       e.Created,
		Updated:       e.Updated,
		Finished:      e.Finished,
		Retention:     e.Retention,
		TTL:           cmp.Or(data.TTL, Forever),
		PollInterval:  data.PollInterval,
	}
	t.setIntent(data.Intent)
	switch {
	case t.Questions != nil:
		t.InputState = data.InputState
	case t.State == generated.TaskStateCompleted:
		t.Result = copyJSON(data.Result)
	case t.State == generated.TaskStateFaulted:
		t.Fault = faultOf(data.Fault)
	}
	return t
}

func (t *Task) setIntent(intent generated.Intent) {
	t.Objective = intent.Objective
	// No payload comes back from JSON as null.
	if string(intent.Payload) != null {
		t.Payload = bytes.Clone(intent.Payload)
	}
}

// openQuestions returns a copy of the questions that have no answer, or nil.
func openQuestions(data generated.TaskData) map[string]json.RawMessage {
	if allAnswered(data) {
		return nil
	}
	open := make(map[string]json.RawMessage, len(data.Questions))
	for key, question := range data.Questions {
		open[key] = copyJSON(question)
	}
	for _, answer := range data.Answers {
		delete(open, answer.Key)
	}
	return open
}
