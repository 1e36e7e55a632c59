package supervisortest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

var handleTests = []test{
	{"E1 a handle is versioned text in which any namespace survives", handles},
	{"E1 malformed, unknown and backend failure are three different errors", threeErrors},
	{"E2 through every call another namespace's task is a missing one", isolation},
	{"E2 the isolation test knows every call", everyCallIsCovered},
	{"E3 the outward status is computed and stored nowhere", outwardStatus},
	{"E3 a task that is not cancellable says so in its status message", notCancellableMessage},
}

// A call is a method of Scope that names a task.
type call func(s supervisor.Scope, id string) (task, error)

func (w *world) calls() map[string]call {
	// A wait that got through must fail the test rather than hang it.
	ctx, cancel := context.WithTimeout(w.ctx, time.Second)
	w.Cleanup(cancel)
	return map[string]call{
		"Get":     func(s supervisor.Scope, id string) (task, error) { return s.Get(ctx, id) },
		"Wait":    func(s supervisor.Scope, id string) (task, error) { return s.Wait(ctx, id) },
		"Watch":   func(s supervisor.Scope, id string) (task, error) { return s.Watch(ctx, id, 0) },
		"Cancel":  func(s supervisor.Scope, id string) (task, error) { return s.Cancel(ctx, id) },
		"Start":   func(s supervisor.Scope, id string) (task, error) { return s.Start(ctx, id, w.forbidden) },
		"Execute": func(s supervisor.Scope, id string) (task, error) { return s.Execute(ctx, id, w.forbidden) },
		"Forget":  func(s supervisor.Scope, id string) (task, error) { return task{}, s.Forget(ctx, id) },
		"Answer": func(s supervisor.Scope, id string) (task, error) {
			return s.Answer(ctx, id, inputs{"a": raw("1")})
		},
		"WaitLaunch": func(s supervisor.Scope, id string) (task, error) {
			token, err := s.WaitLaunch(ctx, id)
			return task{Message: token}, err
		},
	}
}

// everyError returns the error of every method of a scope.
func (w *world) everyError(s supervisor.Scope, id string) []error {
	errs := []error{
		errOf(s.Submit(w.ctx, job)),
		errOf(s.Go(w.ctx, job, w.forbidden)),
		errOf(s.List(w.ctx, supervisor.Query{})),
	}
	for _, call := range w.calls() {
		errs = append(errs, errOf(call(s, id)))
	}
	return errs
}

func everyCallIsCovered(w *world) {
	var missing []string
	calls := w.calls()
	for method := range reflect.TypeFor[supervisor.Scope]().Methods() {
		if calls[method.Name] == nil {
			missing = append(missing, method.Name)
		}
	}
	same(w, "the methods that name no task", missing, []string{"Admit", "Go", "List", "Submit"})
}

const unknownID = "0123456789abcdef0123456789abcdef"

func handles(w *world) {
	w.start(options{})
	for _, namespace := range []string{"a", "urn:team:7", ":", "a:", "task.v1:", " é\n'%", strings.Repeat("n", 512)} {
		scope := w.sup.In(namespace)
		t := w.must(scope.Submit(w.ctx, job))
		same(w, "the handle", t.Handle(), "task.v1:"+t.ID+":"+namespace)
		id, parsed, err := supervisor.ParseHandle(t.Handle())
		w.ok(err)
		same(w, "its parts", [2]string{id, parsed}, [2]string{t.ID, namespace})
		same(w, "the task", w.must(scope.Get(w.ctx, t.Handle())), t)
	}
}

func threeErrors(w *world) {
	tasks, link := behindLink(w.store)
	w.start(options{Store: tasks})
	only := func(id string, want error) {
		for name, call := range w.calls() {
			err := errOf(call(w.sup.Scope, id))
			for _, kind := range []error{supervisor.ErrMalformed, supervisor.ErrNotFound, supervisor.ErrBackend} {
				same(w, fmt.Sprintf("whether the error of %s(%q), %v, is %v", name, id, err, kind), errors.Is(err, kind), errors.Is(want, kind))
			}
		}
	}
	t := w.submit(job)
	for _, malformed := range []string{
		"", "task", "task.v1:", "task.v1::default", "task.v1:" + t.ID, "task.v1:" + t.ID + ":", t.ID + ":default",
		"task.v2:" + t.ID + ":default", " " + t.Handle(), t.ID[1:], t.ID + "0", strings.ToUpper(unknownID),
		t.ID[:8] + "g" + t.ID[9:], t.Handle() + "\x00", t.Handle() + "\xff", t.Handle() + strings.Repeat("n", 512),
	} {
		only(malformed, supervisor.ErrMalformed)
		_, _, err := supervisor.ParseHandle(malformed)
		w.is(err, supervisor.ErrMalformed)
	}
	only(unknownID, supervisor.ErrNotFound)
	only("task.v1:"+unknownID+":default", supervisor.ErrNotFound)
	link.down.Store(true)
	only(t.Handle(), supervisor.ErrBackend)
	for _, err := range w.everyError(w.sup.Scope, unknownID) {
		w.is(err, supervisor.ErrBackend)
		w.is(err, errDown)
	}
}

func isolation(w *world) {
	w.start(options{})
	owner := w.sup.In("team:a")
	p := w.puppetIn(owner, job)
	w.ok(p.Launched("pid 1"))
	p.ask(w.ctx, "", "a")
	tasks := []task{
		w.must(owner.Submit(w.ctx, job)),
		w.must(owner.Get(w.ctx, p.id)),
		w.must(owner.Execute(w.ctx, w.must(owner.Submit(w.ctx, job)).ID, returning("1"))),
	}
	page, err := owner.List(w.ctx, supervisor.Query{Limit: 1})
	w.ok(err)

	for _, namespace := range []string{"default", "team:b", "team", "team:a:", "TEAM:A", "team:a ", "team:%", "*"} {
		stranger := w.sup.In(namespace)
		for name, call := range w.calls() {
			missing := errOf(call(stranger, unknownID))
			w.is(missing, supervisor.ErrNotFound)
			for _, t := range tasks {
				for _, id := range []string{t.ID, t.Handle(), "task.v1:" + t.ID + ":" + namespace} {
					got, err := call(stranger, id)
					same(w, "the error of "+name, err, missing)
					same(w, "the result of "+name, got, task{})
				}
			}
		}
		same(w, "the stranger's tasks", w.ids(stranger), nil)
		borrowed, err := stranger.List(w.ctx, supervisor.Query{Cursor: page.Next})
		w.ok(err)
		same(w, "the tasks after the owner's cursor", idsOf(borrowed.Tasks...), nil)
	}
	for _, t := range tasks {
		w.unchanged(t)
		w.is(errOf(owner.Get(w.ctx, "task.v1:"+t.ID+":team:b")), supervisor.ErrNotFound)
	}
	same(w, "the owner's tasks", w.ids(owner), []string{p.id, tasks[0].ID, tasks[2].ID})
}

func outwardStatus(w *world) {
	w.start(options{})
	asking, expiring := w.puppet(job), w.submit(request{Action: "job", TTL: time.Second})
	asking.ask(w.ctx, "", "a")
	w.pass(time.Second)
	for _, c := range []struct {
		task task
		want supervisor.Status
	}{
		{w.submit(job), "working"},
		{w.must(w.sup.Go(w.ctx, job, untilCancelled)), "working"},
		{w.get(w.puppet(job).id), "working"},
		{w.cancel(w.puppet(job).id), "working"},
		{w.get(asking.id), "input_required"},
		{w.execute(job, returning("1")), "completed"},
		{w.execute(job, failing(errors.New("no"))), "failed"},
		{w.get(expiring.ID), "failed"},
		{w.cancel(w.submit(job).ID), "cancelled"},
	} {
		same(w, "the status of a task in "+c.task.State.String(), c.task.Status(), c.want)
		stored, err := w.stored(c.task).MarshalJSON()
		w.ok(err)
		for _, word := range []string{"status", "working", "input_required"} {
			same(w, fmt.Sprintf("whether %s holds %q", stored, word), strings.Contains(string(stored), word), false)
		}
	}
	cancelling := w.cancel(asking.id)
	same(w, "the state", cancelling.State, generated.TaskStateCancelling)
	same(w, "the status", cancelling.Status(), supervisor.StatusWorking)
}

func notCancellableMessage(w *world) {
	w.start(options{})
	same(w, "the message of a cancellable task", w.submit(job).StatusMessage(), "")
	p := w.puppet(request{Action: "job", NotCancellable: true})
	same(w, "the message", w.get(p.id).StatusMessage(), "cancelling will not stop this task")
	w.ok(p.Report(1, "paying"))
	same(w, "the message", w.get(p.id).StatusMessage(), "paying (cancelling will not stop this task)")
	p.finish(returning("1"))
	same(w, "the message at the end", w.get(p.id).StatusMessage(), "paying")
}
