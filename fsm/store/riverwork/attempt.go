package riverwork

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

// An attempt is one run of a job of any kind.
type attempt struct {
	*follower
	row  *rivertype.JobRow
	args *jobArgs
	// earlier is what earlier attempts have left, and leaves what this one does.
	earlier metadata
	leaves  map[string]any
	// number counts the handler's attempts from 1, and it gets as many as allowed.
	number, allowed int
	// entry, if set, is as the job's transaction has just left it.
	entry *backend.Entry
	// release gives back the attempt's worker, at the first call.
	release func()
	// completed means that the job has been completed, with its result.
	completed bool
}

// A putOffError is trouble that is not the handler's, such as an outage or a process
// whose spec is too old. It uses up no attempt, so no job is lost to it.
type putOffError struct{ error }

func (e putOffError) Unwrap() error { return e.error }

func putOff(why error) error { return putOffError{why} }

var (
	errNoHandler  = putOff(errors.New("this process declares no handler for it"))
	errUnfinished = errors.New("riverwork: the last attempt did not finish, and what it did is not known")
)

// snooze asks River to try a job that is put off again, ever later up to a minute.
func snooze(row *rivertype.JobRow) error {
	earlier, _ := metadataOf(row) // without it, the wait is only shorter
	return river.JobSnooze(fsm.Backoff(time.Second, time.Minute, earlier.Snoozes+1))
}

// run makes the attempt in the job's span, and returns what River is to hear.
func (a *attempt) run(ctx context.Context) error {
	var failure error
	if tracer := a.store.Tracer.Load(); tracer != nil {
		var end func(error)
		ctx, end = tracer.Job(ctx, core.Job{Key: a.args.key(), Kind: a.kind(), Name: a.args.Name, Number: a.row.ID, Attempt: a.row.Attempt, Trace: a.args.Trace})
		defer func() { end(failure) }()
	}
	err := rescued(func() error { return a.dispatch(ctx) }, putOff)
	if !errors.Is(err, ErrVisitEnded) && !is[*river.JobSnoozeError](err) {
		failure = err
	}
	if is[*river.JobCancelError](err) || err != nil && errors.Is(context.Cause(ctx), rivertype.ErrJobCancelledRemotely) {
		a.markEnded()
	}
	switch {
	case err == nil:
		return nil
	case is[putOffError](err):
		if !errors.Is(ctx.Err(), context.Canceled) {
			a.report(ctx, fmt.Errorf("put off: %w", err))
		}
		return snooze(a.row)
	default:
		return storableError{err}
	}
}

func (a *attempt) kind() string { return strings.TrimPrefix(a.row.Kind, "fsmkit.") }

func (a *attempt) dispatch(ctx context.Context) (err error) {
	if a.link.Load() == nil && a.row.Kind != noticeKind {
		return putOff(errors.New("this process has not called Attach"))
	}
	if a.earlier, err = metadataOf(a.row); err != nil {
		return putOff(err)
	}
	wasted := wastedAttempts(a.row)
	a.number = a.row.Attempt - wasted
	a.allowed = max(cmp.Or(a.args.Attempts, a.row.MaxAttempts), a.earlier.Ended-wasted+1)
	switch a.row.Kind {
	case workKind:
		return a.work(ctx)
	case noticeKind:
		return a.notice(ctx)
	case parentKind:
		return a.tellParent(ctx)
	case childrenKind:
		return a.tellChildren(ctx)
	default:
		return a.eraseRest(ctx)
	}
}

// wastedAttempts counts those of clients that have taken a job and lack its worker.
func wastedAttempts(row *rivertype.JobRow) (n int) {
	for _, failed := range row.Errors {
		if failed.Error == (&river.UnknownJobKindError{Kind: row.Kind}).Error() {
			n++
		}
	}
	return n
}

// call runs the user's handler, and reports whether that has failed for good.
func (a *attempt) call(ctx context.Context, handler func() error) (gaveUp bool, err error) {
	if a.number > a.allowed {
		return true, errUnfinished
	}
	err = a.reportPanic(ctx, handler)
	a.release()
	switch {
	case err == nil || is[*river.JobSnoozeError](err):
		return false, err
	case errors.Is(context.Cause(ctx), ErrVisitEnded):
		return false, river.JobCancel(ErrVisitEnded)
	case errors.Is(ctx.Err(), context.Canceled) && !is[*river.JobCancelError](err):
		// The client is stopping, so the attempt is given back, whatever the handler has made of the
		// interruption. If the job has been cancelled instead, River goes by that.
		return false, river.JobSnooze(0)
	default:
		return a.number == a.allowed || is[*river.JobCancelError](err), err
	}
}

// leave keeps a value in the job's metadata.
func (a *attempt) leave(key string, value any) {
	if a.leaves == nil {
		a.leaves = map[string]any{}
	}
	a.leaves[key] = value
}

// markEnded notes that the job ends on purpose, without completing. If an operator retries it, it starts afresh.
func (a *attempt) markEnded() {
	a.leave(endedKey, a.row.Attempt)
	if a.earlier.Result.Event != "" || a.earlier.Failure != "" {
		a.leave(resultKey, nil)
		a.leave(failureKey, nil)
	}
}

// reportPanic calls the user's f. A panic goes to the error handler, and is f's error.
func (a *attempt) reportPanic(ctx context.Context, f func() error) error {
	return rescued(f, func(panicked error) error {
		a.report(ctx, panicked)
		return panicked
	})
}

func (a *attempt) report(ctx context.Context, err error) {
	a.store.Report(ctx, fmt.Errorf("riverwork: job %d, %s %q of %v: %w", a.row.ID, a.kind(), a.args.Name, a.args.key(), err))
}

// A storableError has a text that River can store. On PostgreSQL, a NUL in the error of one job
// would lose the outcomes of all those that end with it.
type storableError struct{ cause error }

func (e storableError) Error() string { return storableText(fmt.Sprint(e.cause)) }
func (e storableError) Unwrap() error { return e.cause }

// rescued returns the error of f, or what onPanic makes of its panic.
func rescued(f func() error, onPanic func(error) error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = onPanic(fsmimpl.Aborted(value))
		}
	}()
	return f()
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}
