package supervisor

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/generated"
)

// A Run is a handler's hold on its task, and the only way to report on one. It
// is safe for concurrent use. Once the task has finished or the handler has
// returned, it changes nothing more and its methods return [ErrFinished].
//
// If the store fails they return a bare [ErrBackend], which is safe to show to
// the task's callers. The cause goes to [Options.OnError].
type Run struct {
	core *core
	// sent is the task as it entered in_send, which is without its intent.
	sent   entry
	intent generated.Intent

	// ctx is the handler's. life is for the store, and outlasts a cancel: it
	// ends once final or abandoned has been set.
	ctx, life context.Context
	// values is what both are made from. It never ends.
	values    context.Context
	interrupt context.CancelCauseFunc
	endLife   context.CancelFunc
	ending    sync.Once
	final     entry
	abandoned error

	// returned is set once the handler has. ended is set ahead of either
	// context's end, so that an interrupted handler's error is not delivered.
	returned, ended atomic.Bool
	// stopping is set if the handler is interrupted before the store has taken
	// the stop, which must then come ahead of what the handler returns.
	stopping atomic.Bool
	// asking is held by the Ask whose questions are open.
	asking chan struct{}
	lease  *lease
}

func (c *core) newRun(ctx context.Context, sent entry, intent generated.Intent, held *lease) *Run {
	r := &Run{core: c, sent: sent, intent: intent, lease: held, values: context.WithoutCancel(ctx), asking: make(chan struct{}, 1)}
	r.ctx, r.interrupt = context.WithCancelCause(r.values)
	r.life, r.endLife = context.WithCancel(r.values)
	c.carried.Add(int64(len(intent.Payload)))
	return r
}

// Task returns the task as it was when it started, with its intent.
func (r *Run) Task() Task {
	t := snapshot(r.sent)
	t.setIntent(r.intent)
	return t
}

// Report sets the task's progress, 0 to 1000, and its message, of up to 4,096
// bytes. It succeeds on a task that is cancelling. On a SQL store each report
// waits for a commit.
func (r *Run) Report(progress int, message string) error {
	return r.say(message, generated.TaskEventReport{Progress: progress, Message: message})
}

// SetMessage is [Run.Report] without a change to the progress. The last message
// stays on the finished task.
func (r *Run) SetMessage(message string) error {
	return r.say(message, generated.TaskEventHeartbeat{Message: message})
}

func (r *Run) say(message string, event generated.TaskEvent) error {
	if err := checkUTF8("message", message); err != nil {
		return err
	}
	began := time.Now()
	after, err := r.act(event)
	if err == nil {
		r.lease.renewed(after.Machine, began)
	}
	return err
}

// Launched publishes a token, of 1 to 4,096 bytes, that names outside work which
// the handler has started, so that a canceller can stop it: see
// [Scope.WaitLaunch]. A task has one token, and takes it also while cancelling.
// If Launched fails, nobody else may know of the work: the handler must stop it.
func (r *Run) Launched(token string) error {
	if err := checkText("launch token", token, 1, maxText); err != nil {
		return err
	}
	_, err := r.act(generated.TaskEventLaunch{Token: token})
	return err
}

// Checkpoint marks a place where it is safe to stop. If the task is cancelling,
// it ends it as cancelled. It returns nil if the handler should go on, and
// otherwise an error to return, which matches [context.Canceled].
//
// It reads the store, and so learns of another replica's cancel before the
// handler's context does. If the store fails it goes by the context.
func (r *Run) Checkpoint() error {
	if r.over() {
		return r.stopped()
	}
	current, err := r.core.store.Get(r.life, r.sent.Key)
	r.learn(current, err)
	if current.Machine.In(generated.TaskStateCancelling) {
		// Should this fail, the handler's return acknowledges the cancel.
		_, _ = r.fire(r.life, generated.TaskEventAcknowledge{}, nil)
	}
	return context.Cause(r.ctx)
}

func (r *Run) over() bool { return r.returned.Load() || r.ended.Load() }

// stopped is the error for a call that the handler should give up after.
func (r *Run) stopped() error {
	cause := context.Cause(r.ctx)
	if cause == nil {
		cause = context.Canceled
	}
	if r.over() {
		return &stopError{ErrFinished, cause}
	}
	return cause
}

// act fires an event on the handler's behalf.
func (r *Run) act(event generated.TaskEvent) (entry, error) {
	if r.over() {
		return entry{}, r.stopped()
	}
	after, err := r.fire(r.life, event, nil)
	if errors.Is(err, fsm.ErrIllegal) || err != nil && r.over() {
		return after, r.stopped()
	}
	return after, r.explain(r.life, err)
}
