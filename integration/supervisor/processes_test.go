package supervisor

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/supervisor"
)

func TestSQLiteProcesses(t *testing.T) {
	long.Only(t)
	t.Parallel()
	withProcesses(t, newSQLite)
}

func TestPostgresProcesses(t *testing.T) {
	postgres.Require(t)
	t.Parallel()
	withProcesses(t, newPostgres)
}

// Processes share no fake clock, so these tests take real time. A brief lease
// is used only where an early loss would not change the outcome.
func withProcesses(t *testing.T, newDatabase func(testing.TB) database) {
	for name, test := range map[string]func(*site){
		"E1 another process's handle is found and three errors differ": foreignHandle,
		"E2 another namespace cannot touch another process's task":     foreignNamespace,
		"E3 the status follows what another process does":              foreignStatus,
		"E4 one process cancels another's task and gets its token":     foreignCancel,
		"E4 after a kill and a restart results stay and runs are lost": killAndRestart,
		"E4 a survivor faults a killed process's task as lost":         survivor,
		"E4 a frozen process cannot bring its lost task back":          frozen,
		"E4 shutdown drains and then cancels":                          shutdown,
		"a task whose worker is killed while cancelling still ends":    killedWhileCancelling,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, newDatabase(t))
			s.join()
			test(s)
		})
	}
}

func foreignHandle(s *site) {
	handle := s.worker(patience).do(order{Request: action("echo")})
	task := s.finished(handle)
	same(s, handle, "task.v1:"+task.ID+":urn:tenant:7")
	same(s, string(task.Result), `{"n":1}`)

	s.is(errOf(s.tasks.Get(s.ctx, strings.TrimSuffix(handle, namespace))), supervisor.ErrMalformed)
	s.is(errOf(s.tasks.Get(s.ctx, strings.Repeat("0", 32))), supervisor.ErrNotFound)
	s.is(s.store.db.Close(), nil)
	err := errOf(s.tasks.Get(s.ctx, handle))
	s.is(err, supervisor.ErrBackend)
	same(s, errors.Is(err, supervisor.ErrNotFound), false)
}

func foreignNamespace(s *site) {
	task := s.asking(s.worker(patience))
	stranger := s.sup.In("urn:tenant")
	for _, id := range []string{task.ID, task.Handle(), strings.Repeat("0", 32)} {
		for _, err := range []error{
			errOf(stranger.Get(s.ctx, id)),
			errOf(stranger.Cancel(s.ctx, id)),
			errOf(stranger.Answer(s.ctx, id, map[string]json.RawMessage{"name": json.RawMessage(`"Eve"`)})),
			stranger.Forget(s.ctx, id),
		} {
			same(s, err, supervisor.ErrNotFound)
		}
	}
	s.answer(task)
	same(s, string(s.finished(task.ID).Result), `"Ann"`)
}

func foreignStatus(s *site) {
	w := s.worker(patience)
	task := s.asking(w)
	same(s, task.Status(), supervisor.StatusInputRequired)
	same(s, task.InputState, "round 1")
	s.answer(task)
	same(s, s.finished(task.ID).Status(), supervisor.StatusCompleted)
	same(s, s.finished(w.run(action("fail")).ID).Status(), supervisor.StatusFailed)
	same(s, s.must(s.tasks.Cancel(s.ctx, w.run(action("deaf")).ID)).Status(), supervisor.StatusWorking)

	task = w.run(supervisor.Request{Action: "wait", NotCancellable: true})
	same(s, task.StatusMessage(), "started (cancelling will not stop this task)")
	s.is(errOf(s.tasks.Cancel(s.ctx, task.ID)), supervisor.ErrNotCancellable)
}

func foreignCancel(s *site) {
	task := s.worker(patience).run(action("wait"))
	s.must(s.tasks.Cancel(s.ctx, task.Handle()))
	token, err := s.tasks.WaitLaunch(s.ctx, task.Handle())
	s.is(err, nil)
	same(s, token, "job-42")
	same(s, s.finished(task.ID).Status(), supervisor.StatusCancelled)
}

func killAndRestart(s *site) {
	// The submitter sets the lease, so one worker can run tasks of both kinds.
	submitter, w := s.worker(brief), s.worker(patience)
	finished := []supervisor.Task{s.finished(w.run(action("echo")).ID), s.finished(w.run(action("fail")).ID)}
	runnable := w.do(order{Request: action("echo"), Submit: true})
	var running []string
	for _, name := range []string{"wait", "ask", "deaf"} {
		handle := w.do(order{Handle: submitter.do(order{Request: action(name), Submit: true})})
		s.until(handle, func(t supervisor.Task) bool { return t.ProgressKnown })
		running = append(running, handle)
	}
	s.leave()
	submitter.kill()
	w.kill()
	time.Sleep(brief) // with no process on the database

	s.join()
	for _, before := range finished {
		same(s, s.get(before.Handle()), before)
	}
	for _, handle := range running {
		lost := s.get(handle)
		s.faulted(lost, generated.FaultKindLost)
		s.is(errOf(s.tasks.Execute(s.ctx, handle, perform)), supervisor.ErrNotRunnable)
		s.is(s.store.Verify(s.ctx, store.Key{Namespace: namespace, ID: lost.ID}), nil)
	}
	same(s, string(s.finished(s.worker(patience).do(order{Handle: runnable})).Result), `{"n":1}`)
}

func survivor(s *site) {
	w := s.worker(brief)
	task := w.run(action("wait"))
	w.kill()
	s.faulted(s.finished(task.ID), generated.FaultKindLost)
}

func killedWhileCancelling(s *site) {
	w := s.worker(patience)
	submitter := supervisor.New(supervisor.Options{Store: s.store, Lease: patience, Grace: brief})
	defer submitter.Close()
	handle := w.do(order{Handle: s.must(submitter.In(namespace).Submit(s.ctx, action("deaf"))).Handle()})
	s.until(handle, func(t supervisor.Task) bool { return t.ProgressKnown })
	same(s, s.must(s.tasks.Cancel(s.ctx, handle)).State, generated.TaskStateCancelling)
	w.kill()
	s.faulted(s.finished(handle), generated.FaultKindCancelled)
}

func shutdown(s *site) {
	w := s.worker(patience)
	asking, waiting := s.asking(w), w.run(action("wait"))
	unwilling := w.run(supervisor.Request{Action: "wait", NotCancellable: true})
	w.send(order{ShutDown: true})
	s.answer(asking)
	same(s, string(s.finished(asking.ID).Result), `"Ann"`)
	same(s, s.get(waiting.ID).State, generated.TaskStateInReply)

	s.is(errors.Join(w.orders.Close(), w.cmd.Wait()), nil)
	s.faulted(s.get(waiting.ID), generated.FaultKindCancelled)
	s.faulted(s.get(unwilling.ID), generated.FaultKindLost)
}
