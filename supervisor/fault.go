package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/fsmkit/fsmkit/generated"
)

// A Fault is why a task did not complete.
//
// A handler or an admission function may return one, wrapped or not, to give
// the task a Detail. Its Kind is then passed over: the supervisor decides that.
type Fault struct { //nolint:errname // it is the task machine's word, and a field of Task
	// Kind is one of:
	//
	//	failed     the handler returned an error or an unusable result
	//	panicked   the handler or the admission function panicked
	//	denied     the admission function refused the task
	//	cancelled  a cancel was accepted
	//	expired    the time to live ran out
	//	lost       the process that ran it died, or shut down and could not cancel it
	Kind generated.FaultKind `json:"kind"`
	// Message is the text of the error, cut to 4,096 bytes.
	Message string `json:"message"`
	// Detail is optional JSON for the caller, within [Options.MaxResult].
	Detail json.RawMessage `json:"detail,omitempty"`
}

// Error returns the kind and the message.
func (f *Fault) Error() string {
	if f.Kind == "" {
		return f.Message
	}
	return fmt.Sprintf("task %s: %s", f.Kind, f.Message)
}

func cancelledFault() *Fault {
	return &Fault{Kind: generated.FaultKindCancelled, Message: "stopped on request"}
}

func faultOf(stored generated.Fault) *Fault {
	// The machine's message speaks of a checkpoint, which is only one of the
	// ways in which a supervisor acknowledges a cancel.
	if stored.Kind == generated.FaultKindCancelled {
		return cancelledFault()
	}
	f := &Fault{Kind: stored.Kind, Message: stored.Message}
	if stored.Detail != "" {
		f.Detail = json.RawMessage(stored.Detail)
	}
	return f
}

// failure returns the event that faults a task with err. It cannot fail,
// because the task must end whatever err holds.
func (c *core) failure(kind generated.FaultKind, err error) generated.TaskEventFail {
	fault := generated.Fault{Kind: kind, Message: err.Error()}
	if given, ok := errors.AsType[*Fault](err); ok {
		if fault.Message == given.Error() {
			fault.Message = given.Message // without a kind that may not be the task's
		}
		detail, problem := cleanJSON("detail", given.Detail, c.options.MaxResult)
		if problem != nil {
			fault.Message += fmt.Sprintf(" (%v)", problem)
		}
		fault.Detail = string(detail)
	}
	fault.Message = strings.ToValidUTF8(fault.Message, "\uFFFD")
	if len(fault.Message) > maxText {
		fault.Message = strings.Clone(strings.ToValidUTF8(fault.Message[:maxText], ""))
	}
	return generated.TaskEventFail{Fault: fault}
}

// withoutJSON returns the event that ends a task when there is no room for its result, or
// for the detail of its fault.
func (c *core) withoutJSON(event generated.TaskEvent, why error) generated.TaskEventFail {
	if fail, ok := event.(generated.TaskEventFail); ok {
		return c.failure(fail.Fault.Kind, fmt.Errorf("%s (its detail was dropped: %w)", fail.Fault.Message, why))
	}
	return c.failure(generated.FaultKindFailed, fmt.Errorf("the result was dropped: %w", why))
}

// acknowledges reports whether a handler that returns err gives way to a cancel.
func acknowledges(err error) bool {
	// A command that its context kills gives an error of its own.
	_, killed := errors.AsType[*exec.ExitError](err)
	return err == nil || killed || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
