package supervisortest

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

var budgetTests = []test{
	{"past the budget of bytes, the tasks that finished first make way", budgetEvicts},
	{"a result that finds no room faults its task, and evicts nothing", budgetFaults},
	{"payloads, questions and answers count while a task holds them", budgetOfLiveTasks},
	{"the payloads of running tasks have a budget of their own", budgetOfRunningTasks},
	{"the budget learns of tasks that ended without it", budgetRecounts},
	{"a finished task that an override has revived does not make way", budgetSparesRevived},
}

func budgetEvicts(w *world) {
	w.start(options{MaxBytes: 250})
	first, second := w.execute(job, returning(sized(100))), w.execute(job, returning(sized(100)))
	third := w.execute(job, returning(sized(100)))
	w.completed(third, sized(100))
	w.is(errOf(w.sup.Get(w.ctx, first.ID)), supervisor.ErrNotFound)
	w.completed(w.get(second.ID), sized(100))

	// What is forgotten or has expired frees its bytes.
	w.ok(w.sup.Forget(w.ctx, third.ID))
	w.execute(request{Action: "job", Retention: time.Second}, returning(sized(150)))
	w.pass(time.Second)
	w.completed(w.execute(job, returning(sized(150))), sized(150))
	w.completed(w.get(second.ID), sized(100))
}

func budgetFaults(w *world) {
	w.start(options{MaxBytes: 250})
	kept, evictable := w.execute(request{Action: "job", NoEvict: true}, returning(sized(100))), w.execute(job, returning(sized(100)))
	faulted := w.execute(job, returning(sized(151)))
	w.faulted(faulted, generated.FaultKindFailed)
	w.mentions(faulted.Fault.Message, "MaxBytes is 250")

	denied := w.execute(job, func(context.Context, *supervisor.Run) (raw, error) {
		return nil, &supervisor.Fault{Message: "no such file", Detail: raw(sized(151))}
	})
	w.mentions(denied.Fault.Message, "no such file (its detail was dropped")
	w.completed(w.get(kept.ID), sized(100))
	w.completed(w.get(evictable.ID), sized(100))
}

func budgetOfLiveTasks(w *world) {
	w.start(options{MaxBytes: 250})
	large := request{Action: "job", Payload: raw(sized(200))}
	waiting := w.submit(large)
	w.is(errOf(w.sup.Submit(w.ctx, large)), supervisor.ErrFull, "MaxBytes")

	asked := make(chan error, 1)
	w.must(w.sup.Start(w.ctx, waiting.ID, func(ctx context.Context, run *supervisor.Run) (raw, error) {
		asked <- errOf(run.Ask(ctx, inputs{"long": raw(sized(251))}, ""))
		return nil, errOf(run.Ask(ctx, inputs{"short": raw(sized(200))}, ""))
	}))
	w.is(<-asked, supervisor.ErrFull)
	w.pass(0)
	w.is(errOf(w.sup.Answer(w.ctx, waiting.ID, inputs{"short": raw(sized(51))})), supervisor.ErrFull)
	w.must(w.sup.Answer(w.ctx, waiting.ID, inputs{"short": raw(sized(50))}))
	w.pass(0)
	w.submit(large)
}

func budgetOfRunningTasks(w *world) {
	w.start(options{MaxBytes: 250})
	large := request{Action: "job", Payload: raw(sized(200))}
	running, waiting := w.must(w.sup.Go(w.ctx, large, untilCancelled)), w.submit(large)
	w.is(errOf(w.sup.Go(w.ctx, large, w.forbidden)), supervisor.ErrFull, "MaxBytes")
	w.is(errOf(w.sup.Start(w.ctx, waiting.ID, w.forbidden)), supervisor.ErrFull, "MaxBytes")
	w.cancel(running.ID)
	w.pass(0)
	w.completed(w.must(w.sup.Execute(w.ctx, waiting.ID, returning("1"))), "1")
}

func budgetRecounts(w *world) {
	w.start(options{MaxBytes: 250})
	w.submit(request{Action: "job", Payload: raw(sized(200)), TTL: time.Minute})
	w.pass(time.Minute)
	w.submit(request{Action: "job", Payload: raw(sized(200))})
}

func budgetSparesRevived(w *world) {
	w.start(options{MaxBytes: 250})
	submitted := w.submit(request{Action: "job", Payload: raw(sized(50))})
	runnable := w.stored(submitted)
	w.must(w.sup.Execute(w.ctx, submitted.ID, returning(sized(100))))
	second := w.execute(job, returning(sized(100)))
	w.ok(errOf(w.store.Override(w.ctx, store.Key{Namespace: submitted.Namespace, ID: submitted.ID}, runnable, store.FireOptions{Actor: "ops", Reason: "run it again"})))

	w.completed(w.execute(job, returning(sized(200))), sized(200))
	w.is(errOf(w.sup.Get(w.ctx, second.ID)), supervisor.ErrNotFound)
	w.get(submitted.ID)
}
