package supervisortest

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

var shutdownTests = []test{
	{"E4 shutdown refuses new work and drains", shutdownDrains},
	{"E4 shutdown cancels what has not drained", shutdownCancels},
	{"E4 shutdown waits no longer than the grace period for a deaf handler", shutdownIsBounded},
	{"E4 shutdown ends when the store is out of reach", shutdownInOutage},
	{"E4 close cancels at once and ends every call", closing},
}

// shutDown returns a function that waits for the shutdown, and says how long it
// took.
func (w *world) shutDown(sup *supervisor.Supervisor, drain time.Duration) (join func() (time.Duration, error)) {
	return later(func() (time.Duration, error) {
		ctx, cancel := context.WithTimeout(w.ctx, drain)
		defer cancel()
		start := time.Now()
		err := sup.Shutdown(ctx)
		return time.Since(start), err
	})
}

func shutdownDrains(w *world) {
	w.start(options{})
	runnable, p := w.submit(job), w.puppet(job)
	asked := p.ask(w.ctx, "", "a")
	shutDown := w.shutDown(w.sup, time.Hour)
	w.is(errOf(w.sup.Submit(w.ctx, job)), supervisor.ErrClosed)
	w.is(errOf(w.sup.Go(w.ctx, job, w.forbidden)), supervisor.ErrClosed)
	w.is(errOf(w.sup.Start(w.ctx, runnable.ID, w.forbidden)), supervisor.ErrClosed)

	w.pass(2 * lease)
	w.answer(p.id, inputs{"a": raw("1")})
	w.answered(asked, inputs{"a": raw("1")})
	p.finish(returning("1"))
	took, err := shutDown()
	w.ok(err)
	same(w, "the time taken", took, 2*lease)
	w.completed(w.get(p.id), "1")
	w.unchanged(runnable)
}

func shutdownCancels(w *world) {
	w.start(options{})
	elsewhere := w.puppetIn(w.start(options{}).Scope, job)
	willing := w.must(w.sup.Go(w.ctx, job, untilCancelled))
	unwilling := w.must(w.sup.Go(w.ctx, request{Action: "job", NotCancellable: true}, untilCancelled))
	took, err := w.shutDown(w.sup, time.Second)()
	w.is(err, context.DeadlineExceeded)
	same(w, "the time taken", took, time.Second)
	w.faulted(w.get(willing.ID), generated.FaultKindCancelled)
	w.faulted(w.get(unwilling.ID), generated.FaultKindLost)
	w.ok(elsewhere.Checkpoint())
}

func shutdownIsBounded(w *world) {
	w.start(options{Grace: time.Hour})
	id := w.submit(job).ID // with a grace period far longer than its executor's
	executor := w.start(options{})
	w.must(executor.Start(w.ctx, id, func(context.Context, *supervisor.Run) (raw, error) {
		<-w.ctx.Done()
		return nil, nil
	}))
	took, err := w.shutDown(executor, time.Second)()
	w.is(err, context.DeadlineExceeded)
	same(w, "the time taken", took, time.Second+grace)
	w.faulted(w.get(id), generated.FaultKindCancelled)
}

func shutdownInOutage(w *world) {
	doomed, link := w.linked(options{})
	id := w.must(doomed.Go(w.ctx, job, untilCancelled)).ID
	w.pass(0)
	link.down.Store(true)
	took, err := w.shutDown(doomed, time.Second)()
	w.is(err, context.DeadlineExceeded)
	same(w, "whether it ended within the grace period", took <= time.Second+grace, true)
	w.gaveUp()
	w.isFault(errOf(w.sup.Wait(w.ctx, id)), generated.FaultKindLost)
}

func closing(w *world) {
	w.start(options{})
	running, runnable := w.must(w.sup.Go(w.ctx, job, untilCancelled)), w.submit(job)
	waited := later(func() (task, error) { return w.sup.Wait(w.ctx, runnable.ID) })
	start := time.Now()
	w.ok(w.sup.Close())
	w.is(errOf(waited()), supervisor.ErrClosed)
	same(w, "the time taken", time.Since(start), 0)
	for _, err := range w.everyError(w.sup.Scope, runnable.ID) {
		w.is(err, supervisor.ErrClosed)
	}
	same(w, "the fault", w.stored(running).Data().Fault.Kind, generated.FaultKindCancelled)
	same(w, "the state", w.stored(runnable).State(), generated.TaskStateRunnable)
}
