package supervisor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
)

// A Handler does the work of one task, on a goroutine of its own. Its result is
// JSON within [Options.MaxResult], or nil for null. Any other result, an error
// or a panic faults the task.
//
// ctx has the values of the context that started the task, but not its end. It
// ends when the task is cancelled or over, and its [context.Cause] then wraps
// the [Fault], if there is one. Once a cancel has been accepted, returning a
// result, a context's error or a command's exit error ends the task as
// cancelled. Any other error ends it as failed.
type Handler func(ctx context.Context, run *Run) (json.RawMessage, error)

// Go submits a task and starts it in the background, in one step: it is stored
// as in_send, so no other replica can take it and no crash leaves it runnable.
// The task can be read from the moment that Go returns. It outlives ctx.
func (s Scope) Go(ctx context.Context, request Request, handler Handler) (Task, error) {
	task, err := s.newTask(request)
	if err != nil {
		return Task{}, err
	}
	intent := task.Data().Intent
	if err := s.core.checkCarried(intent.Payload); err != nil {
		return Task{}, s.core.explain(ctx, err)
	}
	sent, err := s.core.store.Send(task)
	if err = cmp.Or(err, checkSend(move{Before: task, After: sent})); err != nil {
		return Task{}, notRunnable(task, err)
	}
	run, err := s.core.dispatch(ctx, handler, func(sending context.Context) (*Run, error) {
		created, err := s.create(sending, request, sent)
		if err != nil {
			return nil, err
		}
		return s.core.newRun(ctx, created, intent, newLease(created.Machine)), nil
	})
	if err != nil {
		return Task{}, err
	}
	return snapshot(run.sent), nil
}

// Start runs a submitted task in the background, where it outlives ctx. If the
// task is not runnable it returns [ErrNotRunnable] and changes nothing, so of
// callers that race, on any replicas, one runs it.
func (s Scope) Start(ctx context.Context, id string, handler Handler) (Task, error) {
	run, err := s.start(ctx, id, handler)
	if err != nil {
		return Task{}, err
	}
	return snapshot(run.sent), nil
}

// Execute is [Scope.Start], but returns the finished task. If that is faulted,
// the error is its [Fault].
//
// If ctx ends, Execute cancels the task and still waits for its end. A task that
// cannot be cancelled is left running, and the error is ctx's. If the store does
// not take the cancel within a lease, the handler is stopped all the same, the
// error is [ErrBackend], and the task ends as lost.
func (s Scope) Execute(ctx context.Context, id string, handler Handler) (Task, error) {
	run, err := s.start(ctx, id, handler)
	if err != nil {
		return Task{}, err
	}
	if !within(ctx, run.life.Done()) {
		if !run.sent.Machine.Data().Cancellable {
			return Task{}, ctx.Err()
		}
		trying, release := run.lease.bound(run.life)
		defer release()
		if err := run.stop(trying); err != nil {
			run.abandonIfRunning(fmt.Errorf("cancelling: %w", err))
		}
		<-run.life.Done()
	}
	if run.abandoned != nil {
		return Task{}, run.abandoned
	}
	if !run.final.Machine.IsFinal() {
		return s.follow(ctx, id)
	}
	return outcome(run.final)
}

func (s Scope) start(ctx context.Context, id string, handler Handler) (*Run, error) {
	key, err := s.key(id)
	if err != nil {
		return nil, err
	}
	return s.core.dispatch(ctx, handler, func(sending context.Context) (*Run, error) { return s.core.send(ctx, sending, key) })
}

// send takes a runnable task. sending is ctx as the store is to be given it.
func (c *core) send(ctx, sending context.Context, key store.Key) (*Run, error) {
	pending, release := c.until(sending, c.draining)
	defer release()
	var (
		intent generated.Intent // exists only while the task is runnable
		held   *lease
	)
	sent, err := c.store.FireIf(pending, key, generated.TaskEventSend{}, func(m move) error {
		intent, held = m.Before.Data().Intent, newLease(m.After)
		return cmp.Or(checkSend(m), c.checkCarried(intent.Payload))
	})
	switch {
	case errors.Is(err, fsm.ErrIllegal) || errors.Is(err, fsm.ErrGuard):
		return nil, notRunnable(sent.Machine, err)
	case err != nil:
		return nil, c.explainPending(ctx, err)
	}
	return c.newRun(ctx, sent, intent, held), nil
}

// checkSend refuses what only an edited spec can do with send.
func checkSend(m move) error {
	switch {
	case !m.Before.In(generated.TaskStateRunnable) || !m.After.In(generated.TaskStateInSend):
		return fmt.Errorf("%w: send must lead from runnable to in_send", fsm.ErrIllegal)
	case m.After.Counted && m.After.Attempt == m.Before.Attempt:
		return invalid("send must change the field attempt, as with set: {attempt: data.attempt + 1}")
	default:
		return nil
	}
}

func notRunnable(task machine, why error) error {
	if errors.Is(why, ErrInvalid) {
		return why
	}
	return fmt.Errorf("%w: it is in %s: %w", ErrNotRunnable, task.State(), why)
}

// dispatch runs handler on the task that send puts in in_send. That move is
// made once in each attempt, and nothing else makes a Run, so a task has one
// executor at a time.
func (c *core) dispatch(ctx context.Context, handler Handler, send func(context.Context) (*Run, error)) (run *Run, err error) {
	if handler == nil {
		return nil, invalid("the handler is nil")
	}
	if err := c.enter(); err != nil {
		return nil, err
	}
	defer func() {
		if run == nil {
			c.leave()
		} else {
			go run.work(handler)
		}
	}()
	// The lease runs from the commit, so it is kept while the move's hooks run. The
	// handler starts after them.
	ctx, hooks := operation.PostponeHooks(ctx)
	defer hooks.Run()
	if run, err = send(ctx); err != nil {
		return nil, err
	}
	go run.supervise(handler)
	return run, nil
}

// outcome returns a finished task, and its fault as an error.
func outcome(finished entry) (Task, error) {
	task := snapshot(finished)
	if task.Fault != nil {
		return task, task.Fault
	}
	return task, nil
}
