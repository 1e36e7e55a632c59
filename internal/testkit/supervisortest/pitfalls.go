package supervisortest

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

var pitfallTests = []test{
	{"a cancel that races completion gives one final state and one notification", cancelRacesCompletion},
	{"a task whose worker dies while it is cancelling ends and frees its slot", diesWhileCancelling},
	{"a result from an earlier run of the same work is refused", staleResult},
	{"an executor gets its result even if the task is evicted at once", evictedAtOnce},
	{"a hook may call the supervisor", callingFromHooks},
}

// endings records what the store's hooks are told of each task's end.
type endings struct {
	mu   sync.Mutex
	byID map[string][]generated.Task
}

func (w *world) endings() *endings {
	e := &endings{byID: map[string][]generated.Task{}}
	w.store.OnMove(func(_ context.Context, key store.Key, m generated.TaskMove) {
		e.mu.Lock()
		defer e.mu.Unlock()
		if m.After.IsFinal() {
			e.byID[key.ID] = append(e.byID[key.ID], m.After)
		}
	})
	return e
}

// endedOnce checks that the hooks, the store and a finished task all agree.
func (w *world) endedOnce(e *endings, finished task) {
	w.Helper()
	e.mu.Lock()
	told := e.byID[finished.ID]
	e.mu.Unlock()
	same(w, "the notifications", told, []generated.Task{w.stored(finished)})
	w.unchanged(finished)
}

func cancelRacesCompletion(w *world) {
	w.start(options{})
	endings := w.endings()
	for range 50 {
		id := w.submit(job).ID
		executed := later(func() (task, error) {
			return w.sup.Execute(w.ctx, id, func(context.Context, *supervisor.Run) (raw, error) {
				time.Sleep(time.Millisecond)
				return raw("1"), nil
			})
		})
		time.Sleep(time.Millisecond) // wakes with the handler
		cancelled := w.cancel(id)
		got, err := executed()
		if cancelled.State == generated.TaskStateCancelling {
			w.isFault(err, generated.FaultKindCancelled)
		} else {
			w.completed(w.must(got, err), "1")
		}
		w.pass(0)
		w.endedOnce(endings, got)
	}
}

func diesWhileCancelling(w *world) {
	doomed, link := w.linked(options{Capacity: 1})
	p := w.puppetIn(doomed.Scope, job)
	link.down.Store(true)
	w.cancel(p.id)
	w.pass(grace - instant)
	w.is(errOf(w.sup.Submit(w.ctx, job)), supervisor.ErrFull)
	w.pass(instant)
	w.faulted(w.get(p.id), generated.FaultKindCancelled)
	w.submit(job)
	w.pass(lease)
	w.gaveUp()
}

func staleResult(w *world) {
	w.start(options{})
	earlier := w.puppet(request{Action: "job", TTL: time.Second})
	w.pass(time.Second)
	expired := w.get(earlier.id)
	w.faulted(expired, generated.FaultKindExpired)

	again := w.puppet(job)
	running := w.get(again.id)
	w.refusesAll(earlier)
	earlier.finish(returning(`"stale"`))
	w.unchanged(expired)
	w.unchanged(running)
	again.finish(returning(`"fresh"`))
	w.completed(w.get(again.id), `"fresh"`)
}

func evictedAtOnce(w *world) {
	w.start(options{})
	w.store.OnEnter(generated.TaskStateCompleted, func(ctx context.Context, key store.Key, _ generated.TaskMove) {
		if err := w.store.Delete(ctx, key); err != nil {
			w.Error(err)
		}
	})
	for range 50 {
		w.completed(w.execute(job, returning("1")), "1")
	}
	w.pass(0)
}

func callingFromHooks(w *world) {
	w.start(options{})
	w.store.OnEnter(generated.TaskStateInReply, func(ctx context.Context, key store.Key, _ generated.TaskMove) {
		if err := errors.Join(errOf(w.sup.Cancel(ctx, key.ID)), errOf(w.sup.Submit(ctx, job))); err != nil {
			w.Error(err)
		}
	})
	w.faulted(w.execute(job, untilCancelled), generated.FaultKindCancelled)
	same(w, "the number of tasks", len(w.ids(w.sup.Scope)), 2)
}
