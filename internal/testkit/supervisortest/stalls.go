package supervisortest

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

// In these a call to the store does not fail, but is long in returning.
var stallTests = []test{
	{"a hook that is slower than the lease costs no task", slowHooks},
	{"a slow hook on the last renewal that an outage allows costs no task", slowHookAfterOutage},
	{"an answer does not wait for the hooks of a handler that keeps reporting", answerAmongReports},
	{"a hook that never returns does not hold up a shutdown", stuckHook},
	{"shutdown and close end the calls that wait for a lock", stalledCalls},
}

// delay makes the hook of the next move by event take d.
func (w *world) delay(s supervisor.Store, event string, d time.Duration) {
	var done atomic.Bool
	s.OnMove(func(_ context.Context, _ store.Key, m generated.TaskMove) {
		if m.Event.EventName() == event && !done.Swap(true) {
			select {
			case <-time.After(d):
			case <-w.ctx.Done():
			}
		}
	})
}

func slowHooks(w *world) {
	w.start(options{})
	for _, event := range []string{"send", "await_reply", "report", "heartbeat", "complete"} {
		w.delay(w.store, event, 2*lease)
		w.completed(w.execute(job, func(_ context.Context, run *supervisor.Run) (raw, error) {
			err := run.Report(1, "busy")
			time.Sleep(3 * lease)
			return raw("1"), err
		}), "1")
	}
}

func slowHookAfterOutage(w *world) {
	runner, link := w.linked(options{})
	p := w.puppetIn(runner.Scope, job)
	w.delay(link.store, "heartbeat", 2*lease)
	link.bar("heartbeat", lease-3*time.Second)
	w.pass(3 * lease)
	p.finish(returning("1"))
	w.completed(w.get(p.id), "1")
}

func answerAmongReports(w *world) {
	w.start(options{})
	w.store.OnMove(func(context.Context, store.Key, generated.TaskMove) { time.Sleep(2 * time.Millisecond) })
	asking := w.must(w.sup.Go(w.ctx, job, func(ctx context.Context, run *supervisor.Run) (raw, error) {
		_, err := run.Ask(ctx, inputs{"go on": raw("1")}, "")
		for i := 0; i < 500 && err == nil; i++ {
			time.Sleep(time.Millisecond)
			err = run.Report(i, "busy")
		}
		return raw("1"), err
	}))
	w.pass(time.Second)
	began := time.Now()
	w.must(w.sup.Answer(w.ctx, asking.ID, inputs{"go on": raw("1")}))
	same(w, "whether it took only a few hooks", time.Since(began) < 20*time.Millisecond, true)
	w.pass(time.Minute)
	w.completed(w.get(asking.ID), "1")
}

func stuckHook(w *world) {
	w.start(options{})
	w.delay(w.store, "cancel", time.Hour)
	p := w.puppet(job)
	took, err := w.shutDown(w.sup, time.Second)()
	w.is(err, context.DeadlineExceeded)
	same(w, "whether it ended within two grace periods", took <= time.Second+2*grace, true)
	w.faulted(w.get(p.id), generated.FaultKindCancelled)
}

func stalledCalls(w *world) {
	runner, link := w.linked(options{})
	before := w.submit(job)
	link.stalled.Store(true)
	starting := []func() (task, error){
		later(func() (task, error) { return runner.Submit(w.ctx, job) }),
		later(func() (task, error) { return runner.Go(w.ctx, job, w.forbidden) }),
		later(func() (task, error) { return runner.Start(w.ctx, before.ID, w.forbidden) }),
		later(func() (task, error) { return runner.Execute(w.ctx, before.ID, w.forbidden) }),
	}
	others := []func() (task, error){
		later(func() (task, error) { return runner.Get(w.ctx, before.ID) }),
		later(func() (task, error) { return runner.Cancel(w.ctx, before.ID) }),
		later(func() (task, error) { return runner.Answer(w.ctx, before.ID, nil) }),
		later(func() (task, error) { return task{}, runner.Forget(w.ctx, before.ID) }),
		later(func() (task, error) { return task{}, errOf(runner.List(w.ctx, supervisor.Query{})) }),
	}
	took, err := w.shutDown(runner, time.Second)()
	w.is(err, context.DeadlineExceeded)
	same(w, "the time taken", took, time.Second)
	for _, join := range starting {
		w.is(errOf(join()), supervisor.ErrClosed)
	}
	w.ok(runner.Close())
	for _, join := range others {
		w.is(errOf(join()), supervisor.ErrClosed)
	}
	w.unchanged(before)
	same(w, "the tasks", w.ids(w.sup.Scope), idsOf(before))
}
