package supervisor

import (
	"context"
	"errors"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// The errors of a call, for use with [errors.Is]. Only after ErrBackend may the
// call have changed anything.
var (
	// ErrInvalid means an argument or an option that is wrong or past a limit.
	ErrInvalid = errors.New("supervisor: invalid argument")

	// ErrMalformed means a string that is never issued as an id or a handle.
	ErrMalformed = errors.New("supervisor: malformed task id or handle")

	// ErrNotFound means that the namespace has no such task. It is the same
	// whether the task never was, is gone, or is in another namespace.
	ErrNotFound = errors.New("supervisor: no such task")

	// ErrFull means that the store, or the namespace, is at its capacity, or that
	// [Options.MaxBytes] is used up, and no task may be evicted.
	ErrFull = errors.New("supervisor: no room for another task")

	// ErrNotRunnable is the protocol violation of executing a task that has
	// already been started, cancelled or finished.
	ErrNotRunnable = errors.New("supervisor: protocol violation: the task is not runnable")

	// ErrNotCancellable means a live task with [Request.NotCancellable].
	ErrNotCancellable = errors.New("supervisor: the task cannot be cancelled")

	// ErrNotFinished means that [Scope.Forget] was given a live task.
	ErrNotFinished = errors.New("supervisor: the task has not finished")

	// ErrFinished means that a [Run] was used after its end.
	ErrFinished = errors.New("supervisor: the task has finished")

	// ErrNoLaunch means that a task finished without a launch token.
	ErrNoLaunch = errors.New("supervisor: the task launched nothing")

	// ErrClosed means that the supervisor has been shut down or closed.
	ErrClosed = errors.New("supervisor: closed")

	// ErrBackend wraps a failure of the store. It says nothing about whether
	// the task exists, and a write may or may not have been made. A [Run]
	// returns it bare, and gives the cause to [Options.OnError].
	ErrBackend = errors.New("supervisor: the store failed")
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// explain turns what the store returned to a call made with ctx into one of
// this package's errors, or ctx's.
func (c *core) explain(ctx context.Context, err error) error {
	refusal, refused := errors.AsType[*fsm.Rejection](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, store.ErrNotFound):
		return ErrNotFound
	case errors.Is(err, store.ErrNotFinal):
		return ErrNotFinished
	case errors.Is(err, store.ErrFull):
		return fmt.Errorf("%w: %w", ErrFull, err)
	case refused && errors.Is(err, fsm.ErrGuard):
		return invalid("%s", refusal.Reason())
	case errors.Is(err, ErrInvalid):
		return err
	case errors.Is(err, fsm.ErrInvalid), errors.Is(err, fsm.ErrInvariant), errors.Is(err, fsm.ErrUnsettled):
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	case c.open.Err() != nil && (errors.Is(err, store.ErrClosed) || errors.Is(err, context.Canceled)):
		return ErrClosed
	case ctx.Err() != nil && errors.Is(err, ctx.Err()):
		return ctx.Err()
	default:
		return fmt.Errorf("%w: %w", ErrBackend, err)
	}
}

// explainPending is explain for a create or a send, which a shutdown ends.
func (c *core) explainPending(ctx context.Context, err error) error {
	if c.draining.Err() != nil && ctx.Err() == nil && errors.Is(err, context.Canceled) {
		return ErrClosed
	}
	return c.explain(ctx, err)
}

// explain is the core's, for an error that goes to a handler. A handler may put
// it anywhere that callers read, and a driver's text names hosts and users.
func (r *Run) explain(ctx context.Context, err error) error {
	return r.conceal(r.core.explain(ctx, err))
}

// conceal reports a failure of the store, and returns it without its text. Any
// other error is returned as it is.
func (r *Run) conceal(err error) error {
	if !errors.Is(err, ErrBackend) {
		return err
	}
	if err != ErrBackend { //nolint:errorlint // The bare error has been reported already.
		r.report(err)
	}
	return ErrBackend
}

// mayPass reports whether trying again could get past an error of the store's.
func mayPass(err error) bool {
	for _, lasting := range []error{
		nil, ErrInvalid, errOverBudget, errSuperseded, fsm.ErrIllegal, fsm.ErrGuard, fsm.ErrInvariant, fsm.ErrUnsettled, fsm.ErrInvalid,
		store.ErrNotFound, store.ErrCorrupt, store.ErrClosed,
	} {
		if errors.Is(err, lasting) {
			return false
		}
	}
	return !isPanic(err)
}

// isPanic reports whether an expression of an edited spec has panicked.
func isPanic(err error) bool {
	_, panicked := errors.AsType[*fsm.PanicError](err)
	return panicked
}
