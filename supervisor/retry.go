package supervisor

import (
	"context"
	"errors"
	"fmt"

	"github.com/fsmkit/fsmkit/generated"
)

// errSuperseded ends a Run whose task has been made runnable again.
var errSuperseded = errors.New("supervisor: this attempt at the task is over")

// owns reports whether a task is still in the attempt that r was made for.
func (r *Run) owns(task machine) bool {
	return !task.In(generated.TaskStateRunnable) && task.Attempt == r.sent.Machine.Attempt
}

// runAgain starts the handler anew once the task takes send, as after a backoff. It leaves
// the task alone if something else starts or ends it first, or a shutdown begins.
func (r *Run) runAgain(handler Handler) {
	c, key := r.core, r.sent.Key
	ctx, release := either(r.values, c.accepting)
	defer release()
	err := persist(ctx, func() error {
		current, err := c.store.Wait(ctx, key, func(t machine) bool { return !t.Waiting })
		if err != nil || !current.Machine.In(generated.TaskStateRunnable) {
			return err
		}
		_, err = c.dispatch(ctx, handler, func(sending context.Context) (*Run, error) { return c.send(r.values, sending, key) })
		if errors.Is(err, ErrNotRunnable) {
			return errors.New("it has moved meanwhile") // so look again
		}
		return err
	})
	err = c.explain(ctx, err)
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrNotFound) {
		r.report(fmt.Errorf("running it again: %w", err))
	}
}

// follow is the rest of Execute, for a task whose first attempt has not ended it.
func (s Scope) follow(ctx context.Context, id string) (Task, error) {
	task, err := s.Wait(ctx, id)
	if task.State.IsFinal() || ctx.Err() == nil {
		return task, err
	}
	rest := context.WithoutCancel(ctx)
	switch _, err := s.Cancel(rest, id); {
	case errors.Is(err, ErrNotCancellable):
		return Task{}, ctx.Err()
	case err != nil:
		return Task{}, err
	}
	return s.Wait(rest, id)
}
