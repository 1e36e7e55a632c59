package supervisortest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

// In these the store fails for one event, while renewals go on.
var blipTests = []test{
	{"Execute's cancel rides out a failure of the store", executeInBlip},
	{"Execute gives up a task that the store will not cancel", executeNeverCancels},
	{"a shutdown rides out a failure of each move that it makes", shutdownInBlip},
	{"an ask rides out a failure of the store", askInBlip},
	{"an ask that was never stored gets no answers of an earlier one", askNeverStored},
	{"the text of a store's failure reaches neither a handler nor a task", concealedFailures},
}

func (w *world) executeFor(sup *supervisor.Supervisor, d time.Duration, id string, handler supervisor.Handler) error {
	ctx, cancel := context.WithTimeout(w.ctx, d)
	defer cancel()
	return errOf(sup.Execute(ctx, id, handler))
}

func executeInBlip(w *world) {
	runner, link := w.linked(options{})
	link.bar("cancel", 3*time.Second)
	start := time.Now()
	var stopped time.Duration
	w.isFault(w.executeFor(runner, time.Second, w.submit(job).ID, func(ctx context.Context, _ *supervisor.Run) (raw, error) {
		<-ctx.Done()
		stopped = time.Since(start)
		return raw(`"cut short"`), nil
	}), generated.FaultKindCancelled)
	same(w, "the time until the handler was stopped", stopped, time.Second)
}

func executeNeverCancels(w *world) {
	runner, link := w.linked(options{})
	link.barred.Store(new("cancel"))
	id := w.submit(job).ID
	w.is(w.executeFor(runner, time.Second, id, func(context.Context, *supervisor.Run) (raw, error) {
		<-w.ctx.Done()
		return nil, nil
	}), supervisor.ErrBackend)
	w.isFault(errOf(w.sup.Wait(w.ctx, id)), generated.FaultKindLost)
	w.gaveUp()
}

func shutdownInBlip(w *world) {
	w.start(options{Grace: time.Hour}) // so that only the executor ends a deaf task
	for event, want := range map[string]generated.FaultKind{
		"cancel": generated.FaultKindCancelled, "acknowledge": generated.FaultKindCancelled, "fail": generated.FaultKindLost,
	} {
		tasks, link := behindLink(w.anotherStore())
		runner := w.start(options{Store: tasks})
		id := w.submit(request{Action: "job", NotCancellable: event == "fail"}).ID
		handler, blip := supervisor.Handler(untilCancelled), time.Second
		if event == "acknowledge" {
			handler = func(context.Context, *supervisor.Run) (raw, error) {
				<-w.ctx.Done()
				return nil, nil
			}
			blip += grace
		}
		w.must(runner.Start(w.ctx, id, handler))
		w.pass(0)
		link.bar(event, blip)
		w.ok(runner.Close())
		w.faulted(w.get(id), want)
	}
}

func askInBlip(w *world) {
	runner, link := w.linked(options{})
	p := w.puppetIn(runner.Scope, job)
	link.bar("ask", lease/2)
	asked := p.ask(w.ctx, "", "a")
	w.pass(lease)
	w.answer(p.id, inputs{"a": raw("1")})
	w.answered(asked, inputs{"a": raw("1")})

	link.bar("ask", time.Second)
	w.is(errOf(p.Ask(w.ctx, questions("a"), "")), supervisor.ErrInvalid, "twice")

	link.barred.Store(new("ask"))
	same(w, "the error", errOf(p.Ask(w.ctx, questions("b"), "")), supervisor.ErrBackend)
	w.concealed()
}

func askNeverStored(w *world) {
	runner, link := w.linked(options{})
	p := w.puppetIn(runner.Scope, job)
	asked := p.ask(w.ctx, "", "a")
	w.answer(p.id, inputs{"a": raw("1")})
	w.answered(asked, inputs{"a": raw("1")})

	link.bar("ask", 2*time.Second)
	ctx, cancel := context.WithTimeout(w.ctx, time.Second)
	defer cancel()
	got, err := p.Ask(ctx, questions("b"), "")
	w.is(err, context.DeadlineExceeded)
	same(w, "the number of answers", len(got), 0)
	w.pass(lease)
	same(w, "the status", w.get(p.id).Status(), supervisor.StatusWorking)
}

func concealedFailures(w *world) {
	runner, link := w.linked(options{})
	// What a handler gets if it calls the supervisor itself.
	failure := fmt.Errorf("%w: %w", supervisor.ErrBackend, errDown)
	quoting := func(call func(*supervisor.Run) error) supervisor.Handler {
		return func(_ context.Context, run *supervisor.Run) (raw, error) { return nil, errors.New(call(run).Error()) }
	}
	check := func(sup *supervisor.Supervisor, handler supervisor.Handler) {
		w.Helper()
		got, _ := sup.Execute(w.ctx, w.submit(job).ID, handler)
		w.mentions(got.StatusMessage(), "the store failed")
		same(w, "whether the cause is shown", strings.Contains(got.StatusMessage(), errDown.Error()), false)
		reported := w.takeReported()
		same(w, "the number of errors in the background", len(reported), 1)
		w.mentions(reported[0].Error(), errDown.Error())
	}
	for event, handler := range map[string]supervisor.Handler{
		"await_reply": w.forbidden,
		"report":      quoting(func(run *supervisor.Run) error { return run.Report(1, "") }),
		"heartbeat":   quoting(func(run *supervisor.Run) error { return run.SetMessage("") }),
		"launch":      quoting(func(run *supervisor.Run) error { return run.Launched("job") }),
		"ask":         quoting(func(run *supervisor.Run) error { return errOf(run.Ask(w.ctx, questions("a"), "")) }),
	} {
		link.barred.Store(&event)
		check(runner, handler)
	}
	check(w.sup, failing(failure))
	check(w.sup, func(context.Context, *supervisor.Run) (raw, error) { panic(failure) })
	check(w.start(options{Admit: func(context.Context, task) error { return failure }}), w.forbidden)
}
