package supervisortest

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

var dispatchTests = []test{
	{"A1 a submitted task is runnable and carries its intent", submittedTask},
	{"A1 executing passes through in_send and in_reply and returns the result", executeCompletes},
	{"A1 executing returns a typed fault with its detail", executeFaults},
	{"A1 a background task outlives the context that started it", backgroundTask},
	{"A1 the end of the executor's context cancels the task if it can", executorGivesUp},
	{"A2 executing a task that is not runnable is a protocol violation", notRunnable},
	{"A2 of racing executors one runs the task", racingExecutors},
	{"A3 admission runs during in_send and its refusal keeps the handler from running", admission},
	{"A3 a handler's error faults the task", handlerError},
	{"A3 a panic faults the task", handlerPanic},
}

func submittedTask(w *world) {
	w.start(options{})
	got := w.submit(request{Action: "resize", Objective: "fit the page", Payload: raw(`{ "width": 80 }`)})
	now := time.Now().UTC()
	same(w, "the task", got, task{
		ID: got.ID, Namespace: "default", Action: "resize", State: generated.TaskStateRunnable, Cancellable: true,
		Objective: "fit the page", Payload: raw(`{"width":80}`), Created: now, Updated: now,
		Retention: retention, TTL: supervisor.Forever, PollInterval: time.Second,
	})
	w.unchanged(got)
	same(w, "no payload", w.get(w.submit(job).ID).Payload, nil)
}

func executeCompletes(w *world) {
	w.start(options{})
	var path []string
	remove := w.store.OnMove(func(_ context.Context, _ store.Key, m generated.TaskMove) {
		path = append(path, m.After.State().String())
	})
	got := w.execute(request{Action: "echo", Objective: "repeat", Payload: raw(`["<a>",1e400]`)},
		func(_ context.Context, run *supervisor.Run) (raw, error) {
			t := run.Task()
			return fmt.Appendf(nil, "[%q, %q, %s]", t.Action, t.Objective, t.Payload), nil
		})
	w.pass(0)
	w.completed(got, `["echo","repeat",["<a>",1e400]]`)
	w.unchanged(got)
	remove()
	same(w, "the states", path, []string{"in_send", "in_reply", "completed"})
	w.completed(w.execute(job, returning("")), "null")
	w.completed(w.execute(job, returning("null")), "null")
}

func executeFaults(w *world) {
	w.start(options{})
	// The handler's kind must not pass for the supervisor's.
	given := &supervisor.Fault{Kind: generated.FaultKindCancelled, Message: "no such tool", Detail: raw(`{"code": -32602}`)}
	for message, returned := range map[string]error{
		"no such tool":                          given,
		"calling: task cancelled: no such tool": fmt.Errorf("calling: %w", given),
	} {
		got, err := w.sup.Execute(w.ctx, w.submit(job).ID, failing(returned))
		want := &supervisor.Fault{Kind: generated.FaultKindFailed, Message: message, Detail: raw(`{"code":-32602}`)}
		same[error](w, "the error", err, want)
		same(w, "the fault", got.Fault, want)
		same[error](w, "the error of Wait", errOf(w.sup.Wait(w.ctx, got.ID)), want)
		w.unchanged(got)
	}
}

func backgroundTask(w *world) {
	w.start(options{})
	type user struct{}
	ctx, cancel := context.WithCancel(context.WithValue(w.ctx, user{}, `"ann"`))
	slow := func(ctx context.Context, run *supervisor.Run) (raw, error) {
		time.Sleep(time.Second)
		return fmt.Appendf(nil, "[%s,%s]", ctx.Value(user{}), run.Task().Payload), ctx.Err()
	}
	r := request{Action: "slow", Payload: raw("1")}
	started := []task{w.must(w.sup.Go(ctx, r, slow)), w.must(w.sup.Start(ctx, w.submit(r).ID, slow))}
	cancel()
	for _, t := range started {
		same(w, "the state", t.State, generated.TaskStateInSend)
		w.is(errOf(w.sup.Wait(ctx, t.ID)), context.Canceled)
		w.completed(w.must(w.sup.Wait(w.ctx, t.ID)), `["ann",1]`)
	}
}

func executorGivesUp(w *world) {
	w.start(options{})
	execute := func(id string) (task, error) {
		ctx, cancel := context.WithTimeout(w.ctx, time.Second)
		defer cancel()
		return w.sup.Execute(ctx, id, untilCancelled)
	}
	got, err := execute(w.submit(job).ID)
	w.isFault(err, generated.FaultKindCancelled)
	w.faulted(got, generated.FaultKindCancelled)

	id := w.submit(request{Action: "job", NotCancellable: true}).ID
	w.is(errOf(execute(id)), context.DeadlineExceeded)
	same(w, "the state", w.get(id).State, generated.TaskStateInReply)
}

func notRunnable(w *world) {
	w.start(options{})
	for _, before := range []task{
		w.get(w.puppet(job).id),
		w.cancel(w.puppet(job).id),
		w.execute(job, returning("1")),
		w.execute(job, failing(errors.New("no"))),
	} {
		w.is(errOf(w.sup.Execute(w.ctx, before.ID, w.forbidden)), supervisor.ErrNotRunnable, "protocol violation", before.State.String())
		w.is(errOf(w.sup.Start(w.ctx, before.ID, w.forbidden)), supervisor.ErrNotRunnable)
		w.unchanged(before)
	}
}

func racingExecutors(w *world) {
	replicas := []*supervisor.Supervisor{w.start(options{}), w.start(options{})}
	for range 10 {
		id := w.submit(job).ID
		var ran, won atomic.Int32
		var executors sync.WaitGroup
		for i := range 4 {
			executors.Go(func() {
				_, err := replicas[i%2].Execute(w.ctx, id, func(context.Context, *supervisor.Run) (raw, error) {
					ran.Add(1)
					return nil, nil
				})
				if err == nil {
					won.Add(1)
				} else if !errors.Is(err, supervisor.ErrNotRunnable) {
					w.Error(err)
				}
			})
		}
		executors.Wait()
		same(w, "runs and winners", [2]int32{ran.Load(), won.Load()}, [2]int32{1, 1})
	}
}

func admission(w *world) {
	var states []generated.TaskState
	w.start(options{Admit: func(ctx context.Context, t task) error {
		stored, err := w.sup.Get(ctx, t.ID)
		states = append(states, stored.State)
		if string(t.Payload) != `"please"` {
			return errors.New("say please")
		}
		return err
	}})
	refused := w.execute(job, w.forbidden)
	w.faulted(refused, generated.FaultKindDenied)
	same(w, "the message", refused.Fault.Message, "say please")
	w.completed(w.execute(request{Action: "job", Payload: raw(`"please"`)}, returning("1")), "1")
	w.isFault(errOf(w.sup.Wait(w.ctx, w.must(w.sup.Go(w.ctx, job, w.forbidden)).ID)), generated.FaultKindDenied)
	same(w, "the states", fmt.Sprint(states), "[in_send in_send in_send]")
}

func handlerError(w *world) {
	w.start(options{})
	// With no cancel, a context's error is an error like any other.
	for _, err := range []error{errors.New("disk full"), context.Canceled, context.DeadlineExceeded} {
		got := w.execute(job, func(context.Context, *supervisor.Run) (raw, error) { return raw("1"), err })
		w.faulted(got, generated.FaultKindFailed)
		same(w, "the message", got.Fault.Message, err.Error())
	}
}

func handlerPanic(w *world) {
	w.start(options{Admit: func(_ context.Context, t task) error {
		if t.Action == "in admission" {
			panic("in admission")
		}
		return nil
	}})
	for text, handler := range map[string]supervisor.Handler{
		"boom":         func(context.Context, *supervisor.Run) (raw, error) { panic("boom") },
		"[1 2]":        func(context.Context, *supervisor.Run) (raw, error) { panic([]int{1, 2}) },
		"Goexit":       func(context.Context, *supervisor.Run) (raw, error) { runtime.Goexit(); return nil, nil },
		"nil pointer":  failing((*supervisor.Fault)(nil)),
		"in admission": w.forbidden,
	} {
		got := w.execute(request{Action: text}, handler)
		w.faulted(got, generated.FaultKindPanicked)
		w.mentions(got.Fault.Message, text)
		reported, ok := errors.AsType[*fsm.PanicError](errors.Join(w.takeReported()...))
		same(w, "whether the panic was reported", ok, true)
		w.mentions(string(reported.Stack), "supervisor.(*Run).attempt")
	}
	w.completed(w.execute(job, returning("1")), "1")
}
