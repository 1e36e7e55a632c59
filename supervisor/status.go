package supervisor

import (
	"encoding/json"

	"github.com/fsmkit/fsmkit/generated"
)

// A Status is what callers outside are told of a task's state. The values are
// those of the Model Context Protocol.
type Status string

// The statuses. A task that is cancelling is still working.
const (
	StatusWorking       Status = "working"
	StatusInputRequired Status = "input_required"
	StatusCompleted     Status = "completed"
	StatusFailed        Status = "failed"
	StatusCancelled     Status = "cancelled"
)

// Status computes the task's outward status.
func (t Task) Status() Status {
	switch {
	case t.State == generated.TaskStateCompleted:
		return StatusCompleted
	case t.Fault != nil && t.Fault.Kind == generated.FaultKindCancelled:
		return StatusCancelled
	case t.Fault != nil:
		return StatusFailed
	case len(t.Questions) > 0:
		return StatusInputRequired
	default:
		return StatusWorking
	}
}

// StatusMessage returns the text to show beside [Task.Status]: the fault's
// message if the task has failed, and otherwise the handler's. For a live task
// that is not cancellable, it adds that cancelling will not stop it.
func (t Task) StatusMessage() string {
	const warning = "cancelling will not stop this task"
	switch {
	case t.Status() == StatusFailed:
		return t.Fault.Message
	case t.Cancellable || t.State.IsFinal():
		return t.Message
	case t.Message == "":
		return warning
	default:
		return t.Message + " (" + warning + ")"
	}
}

// A Summary is the compact form of a task, to send as JSON to those who poll.
type Summary struct {
	ID     string `json:"id"`
	Action string `json:"action"`
	Status Status `json:"status"`
	// Progress is nil, and null in JSON, while it is unknown.
	Progress *int `json:"progress"`
	// Message is [Task.StatusMessage].
	Message    string                     `json:"message,omitempty"`
	Questions  map[string]json.RawMessage `json:"questions,omitempty"`
	InputState string                     `json:"input_state,omitempty"`
	Result     json.RawMessage            `json:"result,omitempty"`
	Fault      *Fault                     `json:"fault,omitempty"`
	// PollMillis is the poll interval, rounded up, while the task is live.
	PollMillis int64 `json:"poll_ms,omitempty"`
}

// Summary returns the compact form of t. It shares t's slices and maps.
func (t Task) Summary() Summary {
	s := Summary{
		ID:         t.ID,
		Action:     t.Action,
		Status:     t.Status(),
		Message:    t.StatusMessage(),
		Questions:  t.Questions,
		InputState: t.InputState,
		Result:     t.Result,
		Fault:      t.Fault,
	}
	if t.ProgressKnown {
		s.Progress = new(t.Progress)
	}
	if !t.State.IsFinal() && t.PollInterval > 0 {
		s.PollMillis = (t.PollInterval - 1).Milliseconds() + 1
	}
	return s
}
