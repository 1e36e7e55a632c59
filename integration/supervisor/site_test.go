package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"reflect"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

const (
	// patience bounds the waits that only a fault would make long.
	patience = 2 * time.Minute
	// brief is a lease or a grace period that a test waits out.
	brief = 3 * time.Second
)

// A site is a database, with this process as one replica on it.
type site struct {
	*testing.T
	ctx      context.Context
	database database
	store    pooledTasks
	sup      *supervisor.Supervisor
	tasks    supervisor.Scope
}

func newSite(t *testing.T, d database) *site {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return &site{T: t, ctx: ctx, database: d}
}

// join is apart from newSite so that a test can have a time with no replica up.
func (s *site) join() {
	tasks, err := s.database.open(s.ctx)
	s.is(err, nil)
	s.store = tasks.(pooledTasks)
	s.sup = supervisor.New(supervisor.Options{Store: tasks, Lease: patience, Grace: patience})
	s.tasks = s.sup.In(namespace)
	sup := s.sup
	s.Cleanup(func() { s.is(errors.Join(sup.Close(), tasks.Close()), nil) })
}

func (s *site) leave() { s.is(errors.Join(s.sup.Close(), s.store.Close()), nil) }

// A worker is another process on the site's database.
type worker struct {
	site    *site
	cmd     *exec.Cmd
	orders  io.WriteCloser
	replies *json.Decoder
}

// worker starts one whose tasks have this as their lease and grace period.
func (s *site) worker(term time.Duration) *worker {
	s.Helper()
	text, err := json.Marshal(settings{Database: s.database, Lease: term, Grace: term})
	s.is(err, nil)
	self, err := os.Executable()
	s.is(err, nil)
	cmd := exec.CommandContext(s.ctx, self)
	cmd.Env = append(os.Environ(), workerVariable+"="+string(text))
	cmd.Stderr = s.Output()
	orders, inErr := cmd.StdinPipe()
	replies, outErr := cmd.StdoutPipe()
	s.is(errors.Join(inErr, outErr, cmd.Start()), nil)
	w := &worker{s, cmd, orders, json.NewDecoder(replies)}
	s.Cleanup(w.kill)
	return w
}

// kill gives the worker no chance to clean up.
func (w *worker) kill() {
	_ = w.cmd.Process.Kill() // both fail if it has ended already
	_ = w.cmd.Wait()
}

func (w *worker) send(o order) {
	w.site.Helper()
	w.site.is(json.NewEncoder(w.orders).Encode(o), nil)
}

func (w *worker) do(o order) (handle string) {
	w.site.Helper()
	w.send(o)
	w.site.is(w.replies.Decode(&handle), nil)
	return handle
}

// run returns a new task once its handler has begun.
func (w *worker) run(r supervisor.Request) supervisor.Task {
	w.site.Helper()
	return w.site.until(w.do(order{Request: r}), func(t supervisor.Task) bool { return t.ProgressKnown })
}

func action(name string) supervisor.Request {
	return supervisor.Request{Action: name, Payload: json.RawMessage(`{"n":1}`)}
}

// until returns the task once cond holds or it has finished.
func (s *site) until(handle string, cond func(supervisor.Task) bool) supervisor.Task {
	s.Helper()
	t := s.get(handle)
	for !cond(t) && !t.State.IsFinal() {
		t = s.must(s.tasks.Watch(s.ctx, handle, t.Version))
	}
	return t
}

func (s *site) finished(handle string) supervisor.Task {
	s.Helper()
	return s.until(handle, func(supervisor.Task) bool { return false })
}

func (s *site) asking(w *worker) supervisor.Task {
	s.Helper()
	return s.until(w.run(action("ask")).Handle(), func(t supervisor.Task) bool { return t.Questions != nil })
}

func (s *site) answer(t supervisor.Task) {
	s.Helper()
	s.must(s.tasks.Answer(s.ctx, t.Handle(), map[string]json.RawMessage{"name": json.RawMessage(`"Ann"`)}))
}

func (s *site) get(handle string) supervisor.Task {
	s.Helper()
	return s.must(s.tasks.Get(s.ctx, handle))
}

func (s *site) must(t supervisor.Task, err error) supervisor.Task {
	s.Helper()
	s.is(err, nil)
	return t
}

func (s *site) is(err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Fatalf("got the error %v, want %v", err, want)
	}
}

func (s *site) faulted(t supervisor.Task, kind generated.FaultKind) {
	s.Helper()
	if t.Fault == nil || t.Fault.Kind != kind {
		s.Fatalf("the task is %v with the fault %v, want it faulted as %s", t.State, t.Fault, kind)
	}
}

func same[T any](s *site, got, want T) {
	s.Helper()
	if !reflect.DeepEqual(got, want) {
		s.Fatalf("got %+v, want %+v", got, want)
	}
}

func errOf[T any](_ T, err error) error { return err }
