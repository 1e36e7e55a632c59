package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/generated"
)

// A verdict is how the user's code came out.
type verdict struct {
	// event ends the task, unless yields is set and the task is cancelling.
	event  generated.TaskEvent
	yields bool
}

// work runs the user's code, and ends the task however that comes out.
func (r *Run) work(handler Handler) {
	defer r.core.handlers.Leave()
	defer r.core.carried.Add(-int64(len(r.intent.Payload)))
	var v verdict
	defer func() {
		if v.event == nil {
			v = r.panicked(recover())
		}
		r.returned.Store(true)
		if err := r.deliver(v); err != nil {
			r.abandon(err)
		}
	}()
	v = r.attempt(handler)
}

func (r *Run) attempt(handler Handler) verdict {
	c := r.core
	if c.options.Admit != nil {
		if err := c.options.Admit(r.ctx, r.Task()); err != nil {
			return verdict{c.failure(generated.FaultKindDenied, r.conceal(err)), acknowledges(err)}
		}
	}
	// A refusal that finds the task in_reply follows a try that was committed
	// although the store reported a failure.
	current, err := r.insistWhenLegal(generated.TaskEventAwaitReply{}, generated.TaskStateInSend, nil)
	if !current.Machine.In(generated.TaskStateInReply) || !r.owns(current.Machine) {
		// The verdict on a task that has ended is dropped.
		if !errors.Is(err, fsm.ErrIllegal) && !r.ended.Load() {
			err = r.explain(r.life, err)
		}
		return verdict{c.failure(generated.FaultKindFailed, fmt.Errorf("the task could not be started: %w", err)), true}
	}
	result, err := handler(r.ctx, r)
	if err != nil {
		return verdict{c.failure(generated.FaultKindFailed, r.conceal(err)), acknowledges(err)}
	}
	if result, err = cleanJSON("result", result, c.options.MaxResult); err != nil {
		return verdict{c.failure(generated.FaultKindFailed, err), true}
	}
	return verdict{generated.TaskEventComplete{Result: result}, true}
}

// panicked is given nil if the goroutine is exiting.
func (r *Run) panicked(value any) verdict {
	value = cmp.Or[any](value, fsmimpl.ErrGoexit.Error())
	r.report(&fsm.PanicError{Value: value, Stack: debug.Stack()})
	if err, ok := value.(error); ok && errors.Is(err, ErrBackend) {
		value = ErrBackend
	}
	return verdict{event: r.core.failure(generated.FaultKindPanicked, fmt.Errorf("%v", value))}
}

// deliver ends the task by v, unless it has ended already.
func (r *Run) deliver(v verdict) error {
	if r.ended.Load() {
		return nil
	}
	if r.stopping.Load() {
		if _, err := r.insist(r.stopEvent()); err != nil || r.ended.Load() {
			return err
		}
	}
	// Deciding inside the move leaves no gap for a cancel to fall into.
	current, err := r.insistWhenLegal(v.event, generated.TaskStateInReply, func(m move) error {
		if v.yields && m.Before.In(generated.TaskStateCancelling) {
			return fsm.ErrGuard
		}
		return nil
	})
	if errors.Is(err, errOverBudget) {
		return r.deliver(verdict{r.core.withoutJSON(v.event, err), v.yields})
	}
	if current.Machine.In(generated.TaskStateCancelling) {
		_, err = r.insist(generated.TaskEventAcknowledge{})
		return err
	}
	_, isResult := v.event.(generated.TaskEventComplete)
	if isPanic(err) && isResult {
		r.report(err)
		return r.deliver(verdict{event: r.core.failure(generated.FaultKindPanicked, err)})
	}
	if _, refused := errors.AsType[*fsm.Rejection](err); refused && isResult {
		return r.deliver(verdict{r.core.withoutJSON(v.event, err), v.yields})
	}
	return err
}

// insistWhenLegal is insistIf for an event that an edited spec may not have a row for in every
// state inside the given one. It waits while the task is in such a state, as during a pause.
func (r *Run) insistWhenLegal(event generated.TaskEvent, state generated.TaskState, check func(move) error) (entry, error) {
	for {
		current, err := r.insistIf(r.life, event, check)
		if !errors.Is(err, fsm.ErrIllegal) || !current.Machine.In(state) || r.ended.Load() {
			return current, err
		}
		version := current.Machine.Version()
		if _, err := r.await(r.life, func(t machine) bool { return t.Version() > version }); err != nil {
			return current, err
		}
	}
}

func (r *Run) insist(event generated.TaskEvent) (entry, error) { return r.insistIf(r.life, event, nil) }

// insistIf is fire for a move that the task cannot do without. It tries for as
// long as ctx and a lease last.
func (r *Run) insistIf(ctx context.Context, event generated.TaskEvent, check func(move) error) (after entry, err error) {
	ctx, release := r.lease.bound(ctx)
	defer release()
	err = persist(ctx, func() error {
		after, err = r.fire(ctx, event, check)
		return err
	})
	return after, err
}
