package supervisortest

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

var cancelTests = []test{
	{"B1 cancel ends the handler's context and the task ends when it returns", cancelUntilReturn},
	{"B1 a cancelling task ends at a checkpoint", cancelAtCheckpoint},
	{"B1 a task that nothing runs is cancelled at once", cancelRunnable},
	{"B1 a task cancelled during admission never reaches its handler", cancelInSend},
	{"B1 a handler that never answers is given the grace period", cancelAfterGrace},
	{"B2 after a cancel a result or context error acknowledges and another error fails", returnAfterCancel},
	{"B2 cancel on a cancelling or finished task changes nothing", cancelAgain},
	{"B2 a task may be not cancellable", notCancellable},
	{"a runnable task that is not cancellable is freed by executing it", unwantedRunnable},
}

func cancelUntilReturn(w *world) {
	w.start(options{})
	p, bystander := w.puppet(job), w.puppet(job)
	w.ok(p.ctx.Err())
	cancelling := w.cancel(p.id)
	same(w, "the state", cancelling.State, generated.TaskStateCancelling)
	w.pass(0)
	w.interrupted(p, generated.FaultKindCancelled)
	w.ok(bystander.ctx.Err())
	w.unchanged(cancelling)
	p.finish(untilCancelled)
	w.faulted(w.get(p.id), generated.FaultKindCancelled)
}

func cancelAtCheckpoint(w *world) {
	w.start(options{})
	p := w.puppet(job)
	before := w.get(p.id)
	w.ok(p.Checkpoint())
	w.unchanged(before)

	// From a replica, so that only reading the store can tell the handler.
	w.must(w.start(options{}).Cancel(w.ctx, p.id))
	err := p.Checkpoint()
	w.is(err, context.Canceled)
	w.isFault(err, generated.FaultKindCancelled)
	ended := w.get(p.id)
	w.faulted(ended, generated.FaultKindCancelled)
	w.is(p.Checkpoint(), context.Canceled)
	p.finish(failing(errors.New("too late")))
	w.unchanged(ended)
}

func cancelRunnable(w *world) {
	w.start(options{})
	got := w.cancel(w.submit(job).ID)
	w.faulted(got, generated.FaultKindCancelled)
	w.unchanged(got)
	w.is(errOf(w.sup.Execute(w.ctx, got.ID, w.forbidden)), supervisor.ErrNotRunnable)
}

func cancelInSend(w *world) {
	w.start(options{Admit: func(ctx context.Context, t task) error {
		<-ctx.Done()
		if t.Action == "admitted" {
			return nil
		}
		return ctx.Err()
	}})
	for _, action := range []string{"admitted", "interrupted"} {
		id := w.must(w.sup.Go(w.ctx, request{Action: action}, w.forbidden)).ID
		w.cancel(id)
		w.pass(0)
		w.faulted(w.get(id), generated.FaultKindCancelled)
	}
}

func cancelAfterGrace(w *world) {
	w.start(options{})
	id := w.submit(job).ID
	executed := later(func() (task, error) {
		return w.sup.Execute(w.ctx, id, func(context.Context, *supervisor.Run) (raw, error) {
			time.Sleep(2 * grace)
			return raw("1"), nil
		})
	})
	w.cancel(id)
	start := time.Now()
	got, err := executed()
	w.isFault(err, generated.FaultKindCancelled)
	same(w, "the time to the end", got.Finished.Sub(start), grace)
	same(w, "the time that Execute took", time.Since(start), grace)
	w.pass(grace)
	w.unchanged(got)
}

func returnAfterCancel(w *world) {
	w.start(options{})
	for _, c := range []struct {
		last supervisor.Handler
		want generated.FaultKind
	}{
		{returning(`"done"`), generated.FaultKindCancelled},
		{returning(`not JSON`), generated.FaultKindCancelled},
		{failing(fmt.Errorf("fetching: %w", context.Canceled)), generated.FaultKindCancelled},
		{failing(&exec.ExitError{}), generated.FaultKindCancelled},
		{failing(context.DeadlineExceeded), generated.FaultKindCancelled},
		{func(ctx context.Context, _ *supervisor.Run) (raw, error) { return nil, context.Cause(ctx) }, generated.FaultKindCancelled},
		{failing(errors.New("the rollback failed")), generated.FaultKindFailed},
	} {
		p := w.puppet(job)
		w.cancel(p.id)
		w.pass(0)
		p.finish(c.last)
		w.faulted(w.get(p.id), c.want)
	}
}

func cancelAgain(w *world) {
	w.start(options{})
	tasks := []task{
		w.cancel(w.puppet(job).id),
		w.cancel(w.submit(job).ID),
		w.execute(job, failing(errors.New("no"))),
		w.execute(request{Action: "job", NotCancellable: true}, returning("1")),
	}
	w.pass(time.Second)
	for _, before := range tasks {
		same(w, "what Cancel returned", w.cancel(before.ID), before)
		w.unchanged(before)
	}
	// Nor does it put off the end of the grace period.
	w.pass(grace - time.Second)
	w.faulted(w.get(tasks[0].ID), generated.FaultKindCancelled)
}

func unwantedRunnable(w *world) {
	w.start(options{})
	id := w.submit(request{Action: "job", NotCancellable: true}).ID
	w.is(errOf(w.sup.Cancel(w.ctx, id)), supervisor.ErrNotCancellable)
	w.is(w.sup.Forget(w.ctx, id), supervisor.ErrNotFinished)
	w.isFault(errOf(w.sup.Execute(w.ctx, id, failing(errors.New("unwanted")))), generated.FaultKindFailed)
	w.ok(w.sup.Forget(w.ctx, id))
}

func notCancellable(w *world) {
	w.start(options{})
	r := request{Action: "job", NotCancellable: true}
	p := w.puppet(r)
	for _, before := range []task{w.submit(r), w.get(p.id)} {
		w.is(errOf(w.sup.Cancel(w.ctx, before.ID)), supervisor.ErrNotCancellable)
		w.unchanged(before)
	}
	w.ok(p.Checkpoint())
	p.finish(returning("1"))
	w.completed(w.get(p.id), "1")
}
