package riverwork

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/addon"
)

// An attempt is one run of a job of either kind.
type attempt struct {
	row     *rivertype.JobRow
	header  *header
	kind    string
	link    *addon.Link
	onError func(context.Context, error)
}

// A putOffError is trouble that is not the handler's, such as an outage or a process
// whose spec is too old. It uses up no attempt, so no job is lost to it.
type putOffError struct{ error }

func (e putOffError) Unwrap() error { return e.error }

func putOff(why error) error { return putOffError{why} }

var errNoHandler = putOff(errors.New("this process declares no handler for it"))

// snooze asks River to try a job that is put off again, ever later up to a minute.
func snooze(row *rivertype.JobRow) error {
	var metadata struct{ Snoozes int }
	_ = json.Unmarshal(row.Metadata, &metadata) // without it, the wait is only shorter
	return river.JobSnooze(fsm.Backoff(time.Second, time.Minute, metadata.Snoozes+1))
}

// run calls do in the job's span, and returns what River is to hear.
func (a *attempt) run(ctx context.Context, do func(context.Context) error) error {
	var failure error
	if tracer := a.link.Tracer.Load(); tracer != nil {
		var end func(error)
		h := a.header
		ctx, end = tracer.Job(ctx, addon.Job{Namespace: h.Namespace, ID: h.ID, Kind: a.kind, Name: h.Name, Number: a.row.ID, Attempt: a.row.Attempt, Trace: h.Trace})
		defer func() { end(failure) }()
	}
	err := rescued(func() error { return do(ctx) }, putOff)
	if !errors.Is(err, errVisitEnded) && !is[*river.JobSnoozeError](err) {
		failure = err
	}
	if !is[putOffError](err) {
		return err
	}
	if !errors.Is(ctx.Err(), context.Canceled) {
		a.report(ctx, fmt.Errorf("put off: %w", err))
	}
	return snooze(a.row)
}

// call runs the user's handler, and reports whether it has failed for good.
func (a *attempt) call(ctx context.Context, attempts int, handler func() error) (gaveUp bool, err error) {
	err = a.reportPanic(ctx, handler)
	if err == nil || is[*river.JobSnoozeError](err) {
		return false, err
	}
	// When the client stops or the job is cancelled, River decides what becomes of the attempt.
	interrupted := errors.Is(ctx.Err(), context.Canceled)
	return a.row.Attempt >= attempts && !interrupted || is[*river.JobCancelError](err), err
}

// reportPanic calls the user's f. A panic goes to the error handler, and is f's error.
func (a *attempt) reportPanic(ctx context.Context, f func() error) error {
	return rescued(f, func(panicked error) error {
		a.report(ctx, panicked)
		return panicked
	})
}

func (a *attempt) report(ctx context.Context, err error) {
	a.onError(ctx, fmt.Errorf("riverwork: job %d, %s %q of %v: %w", a.row.ID, a.kind, a.header.Name, a.header.key(), err))
}

// rescued returns the error of f, or what onPanic makes of its panic.
func rescued(f func() error, onPanic func(error) error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = onPanic(&fsm.PanicError{Value: value, Stack: debug.Stack()})
		}
	}()
	return f()
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}
