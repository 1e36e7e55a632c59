package supervisortest

import (
	"context"
	"errors"
	"time"

	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

var replicaTests = []test{
	{"E4 handles and results survive a restart", restart},
	{"E4 any replica can read, answer and cancel a task that another runs", acrossReplicas},
	{"E4 a handler stops once another replica has ended and forgotten its task", forgottenElsewhere},
	{"E4 a silent handler keeps its lease", silentHandler},
	{"E4 a task whose process dies is lost within the lease and stays lost", lostTask},
	{"E4 a task whose process dies during admission is lost", lostInSend},
	{"E4 a runnable task is never lost and any replica may execute it", runnableSurvives},
}

func restart(w *world) {
	w.start(options{})
	tasks := []task{w.execute(job, returning(`{"n":1}`)), w.execute(job, failing(errors.New("no")))}
	w.ok(w.sup.Close())
	if w.open != nil {
		w.ok(w.store.Close())
	}
	restarted := w.start(options{})
	for _, before := range tasks {
		same(w, "the task", w.must(restarted.Get(w.ctx, before.Handle())), before)
	}
}

func acrossReplicas(w *world) {
	w.start(options{})
	p := w.puppetIn(w.start(options{}).Scope, job)
	w.ok(p.Report(300, "elsewhere"))
	asked := p.ask(w.ctx, "", "a")
	got := w.get(p.id)
	same(w, "the progress", got.Progress, 300)
	same(w, "the questions", got.Questions, questions("a"))

	start := time.Now()
	w.answer(p.id, inputs{"a": raw("1")})
	w.answered(asked, inputs{"a": raw("1")})
	w.cancel(p.id)
	p.finish(untilCancelled)
	w.isFault(errOf(w.sup.Wait(w.ctx, p.id)), generated.FaultKindCancelled)
	same(w, "whether each saw the other's commits in time", time.Since(start) <= 3*notice, true)
}

func forgottenElsewhere(w *world) {
	// Shorter than a poll, so that the executor sees only that the task is gone.
	w.start(options{Grace: time.Millisecond})
	executor := w.start(options{Grace: time.Millisecond})
	reporting, checking := w.puppetIn(executor.Scope, job), w.puppetIn(executor.Scope, job)
	for _, p := range []*puppet{reporting, checking} {
		w.cancel(p.id)
		w.pass(time.Millisecond)
		w.ok(w.sup.Forget(w.ctx, p.id))
	}
	w.is(reporting.Report(1, ""), supervisor.ErrFinished)
	w.is(reporting.ctx.Err(), context.Canceled)
	w.is(checking.Checkpoint(), context.Canceled)
}

func silentHandler(w *world) {
	// The lease is the submitter's, so the executor must not go by its own.
	w.start(options{Lease: 3 * time.Second})
	id := w.submit(job).ID
	executor := w.start(options{Admit: func(context.Context, task) error {
		time.Sleep(10 * time.Second)
		return nil
	}})
	w.completed(w.must(executor.Execute(w.ctx, id, func(ctx context.Context, _ *supervisor.Run) (raw, error) {
		time.Sleep(10 * time.Second)
		return raw("1"), ctx.Err()
	})), "1")
}

func lostTask(w *world) {
	doomed, link := w.linked(options{})
	p := w.puppetIn(doomed.Scope, job)
	w.pass(lease)
	renewed := w.get(p.id).Updated
	same(w, "the time since the last renewal", time.Since(renewed), 0)
	link.down.Store(true)

	lost, err := w.sup.Wait(w.ctx, p.id)
	w.isFault(err, generated.FaultKindLost)
	same(w, "the time to the loss", lost.Finished.Sub(renewed), lease)
	// Cut off as it is, the handler has been stopped by then too.
	w.pass(0)
	w.interrupted(p, generated.FaultKindLost)
	w.gaveUp()

	link.down.Store(false)
	w.refusesAll(p)
	p.finish(returning("1"))
	w.is(errOf(doomed.Execute(w.ctx, p.id, w.forbidden)), supervisor.ErrNotRunnable)
	w.pass(lease)
	w.unchanged(lost)
}

func lostInSend(w *world) {
	doomed, link := w.linked(options{Admit: func(ctx context.Context, _ task) error {
		<-ctx.Done()
		return nil
	}})
	id := w.submit(job).ID
	executed := later(func() (task, error) { return doomed.Execute(w.ctx, id, w.forbidden) })
	link.down.Store(true)
	w.is(errOf(executed()), supervisor.ErrBackend)
	w.pass(0)
	w.faulted(w.get(id), generated.FaultKindLost)
	w.gaveUp()
}

func runnableSurvives(w *world) {
	doomed, link := w.linked(options{})
	before := w.must(doomed.Submit(w.ctx, request{Action: "job", Payload: raw("7")}))
	link.down.Store(true)
	w.ok(doomed.Close())
	w.pass(2 * lease)
	w.unchanged(before)
	w.completed(w.must(w.sup.Execute(w.ctx, before.Handle(), func(_ context.Context, run *supervisor.Run) (raw, error) {
		return run.Task().Payload, nil
	})), "7")
}
