package supervisortest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/internal/testkit/life"
	"github.com/fsmkit/fsmkit/supervisor"
)

var editedTests = []test{
	{"a failure that leads back to runnable runs the handler again, after its backoff", retries},
	{"a task can be cancelled between two attempts", cancelInBackoff},
	{"a shutdown starts no further attempt", shutdownInBackoff},
	{"a paused task keeps its lease, its questions and its result", pause},
	{"a handler whose attempt is over cannot touch the next", supersededRun},
	{"a result that the spec refuses, or panics on, fails the task", refusedResult},
	{"a request's data gives only the copy's own fields their values", ownFields},
}

// backoff is the copy's wait before the first retry.
const backoff = 50 * time.Millisecond

func (w *world) editedStore() EditedStore { return w.store.(*disguise).tasks }

func (w *world) fireOwn(t task, event life.TaskEvent) {
	w.Helper()
	w.ok(errOf(w.editedStore().Fire(w.ctx, t.Key(), event)))
}

func retried(times int) request {
	return request{Action: "job", Payload: raw("7"), Data: life.TaskData{Retries: times}}
}

func retries(w *world) {
	w.start(options{})
	for times, want := range map[int]supervisor.Status{1: supervisor.StatusFailed, 2: supervisor.StatusCompleted} {
		var runs []*supervisor.Run
		var starts []time.Duration
		began := time.Now()
		got := w.execute(retried(times), func(_ context.Context, run *supervisor.Run) (raw, error) {
			runs, starts = append(runs, run), append(starts, time.Since(began))
			if err := run.Launched("token"); err != nil || len(runs) < 3 {
				return nil, errors.Join(err, errors.New("no route"))
			}
			return run.Task().Payload, nil
		})
		same(w, "the status", got.Status(), want)
		same(w, "the starts", starts, []time.Duration{0, backoff, 3 * backoff}[:times+1])
		w.is(runs[0].SetMessage("late"), supervisor.ErrFinished)
		if want == supervisor.StatusCompleted {
			w.completed(got, "7")
		}
	}
}

func cancelInBackoff(w *world) {
	w.start(options{})
	ctx, cancel := context.WithTimeout(w.ctx, backoff/2)
	defer cancel()
	attempts := 0
	got, _ := w.sup.Execute(ctx, w.submit(retried(5)).ID, func(context.Context, *supervisor.Run) (raw, error) {
		attempts++
		return nil, errors.New("no route")
	})
	w.faulted(got, generated.FaultKindCancelled)
	w.pass(time.Second)
	same(w, "the attempts", attempts, 1)
}

func shutdownInBackoff(w *world) {
	w.start(options{})
	id := w.must(w.sup.Go(w.ctx, retried(5), failing(errors.New("no route")))).ID
	w.pass(0)
	began := time.Now()
	w.ok(w.sup.Shutdown(w.ctx))
	same(w, "the time that it took", time.Since(began), 0)
	same(w, "the state", w.get(id).State, generated.TaskStateRunnable)
	w.is(errOf(w.start(options{}).Start(w.ctx, id, w.forbidden)), supervisor.ErrNotRunnable)
	w.pass(backoff + lease)
	w.faulted(w.get(id), generated.FaultKindLost)
}

func pause(w *world) {
	w.start(options{})
	asking := w.must(w.sup.Go(w.ctx, job, func(ctx context.Context, run *supervisor.Run) (raw, error) {
		answers, err := run.Ask(ctx, inputs{"n": raw("0")}, "")
		return answers["n"], err
	}))
	cancelled := w.must(w.sup.Go(w.ctx, job, untilCancelled))
	w.pass(0)
	w.fireOwn(asking, life.TaskEventPause{})
	w.fireOwn(cancelled, life.TaskEventPause{})
	page, err := w.sup.List(w.ctx, supervisor.Query{States: []generated.TaskState{generated.TaskStateInReply}})
	w.ok(err)
	same(w, "the tasks in in_reply", idsOf(page.Tasks...), idsOf(asking, cancelled))
	same(w, "the status", w.get(asking.ID).Status(), supervisor.StatusInputRequired)

	// The copy completes a task only while it is not paused.
	w.must(w.sup.Answer(w.ctx, asking.ID, inputs{"n": raw("1")}))
	w.pass(3 * lease)
	same(w, "the state", w.get(asking.ID).State, generated.TaskStateInReply)
	w.fireOwn(asking, life.TaskEventResume{})
	w.cancel(cancelled.ID)
	w.pass(0)
	w.completed(w.get(asking.ID), "1")
	w.faulted(w.get(cancelled.ID), generated.FaultKindCancelled)
}

func supersededRun(w *world) {
	runner, link := w.linked(options{})
	release, reported := make(chan struct{}), make(chan error, 1)
	old := w.must(runner.Go(w.ctx, job, func(_ context.Context, run *supervisor.Run) (raw, error) {
		<-release
		reported <- run.SetMessage("stale")
		return raw(`"stale"`), nil
	}))
	w.pass(0)
	// The first supervisor hears nothing until a replica is well into the next attempt.
	link.down.Store(true)
	w.fireOwn(old, life.TaskEventRestart{})
	w.pass(notice)
	w.must(w.sup.Start(w.ctx, old.ID, untilCancelled))
	w.pass(0)
	next := w.get(old.ID)
	link.down.Store(false)
	close(release)
	w.is(<-reported, supervisor.ErrFinished)
	w.pass(2 * notice)
	w.unchanged(next)
}

func refusedResult(w *world) {
	w.start(options{})
	got := w.execute(job, returning(`"refuse me"`))
	w.faulted(got, generated.FaultKindFailed)
	w.mentions(got.Fault.Message, "that result will not do")

	w.faulted(w.execute(retried(-1), returning("1")), generated.FaultKindPanicked)
	w.mentions(fmt.Sprint(w.takeReported()), "divide by zero")
}

func ownFields(w *world) {
	w.start(options{})
	data := life.TaskData{Retries: 3, Action: "other", Message: "other", Intent: life.Intent{Urgent: true}}
	stored, err := w.editedStore().Get(w.ctx, w.submit(request{Action: "job", Objective: "why", Data: data}).Key())
	w.ok(err)
	data = stored.Machine.Data()
	same(w, "the fields", []any{data.Retries, data.Action, data.Message, data.Intent}, []any{3, "job", "", life.Intent{Urgent: true, Objective: "why"}})
	w.is(errOf(w.sup.Submit(w.ctx, request{Action: "job", Data: &data})), supervisor.ErrInvalid, "must be a life.TaskData")
}
