package supervisortest

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/internal/testkit/life"
	"github.com/fsmkit/fsmkit/supervisor"
)

type (
	options = supervisor.Options
	request = supervisor.Request
	task    = supervisor.Task
	raw     = json.RawMessage
	inputs  = map[string]json.RawMessage
)

// The supervisor's documented defaults.
const (
	grace     = 10 * time.Second
	lease     = 30 * time.Second
	retention = 5 * time.Minute
)

const (
	// notice is long enough for a replica to see another's commit.
	notice = time.Second
	// instant is the shortest time that a store can tell.
	instant = time.Microsecond
)

var job = request{Action: "job"}

// A world is one test's storage. Its helpers work through sup, which is the
// first supervisor that the test starts.
type world struct {
	*testing.T
	ctx  context.Context
	open Opener
	// edited is whether a store in memory is one of the edited copy of tasks.yaml.
	edited bool
	store  supervisor.Store
	sup    *supervisor.Supervisor

	mu       sync.Mutex
	reported []error
}

func newWorld(t *testing.T, open Opener, edited bool) *world {
	w := &world{T: t, ctx: t.Context(), open: open, edited: edited}
	t.Cleanup(func() {
		if errs := w.takeReported(); len(errs) > 0 {
			t.Errorf("in the background: %v", errors.Join(errs...))
		}
	})
	w.store = w.anotherStore()
	return w
}

// anotherStore is a replica's. In memory all replicas share one.
func (w *world) anotherStore() supervisor.Store {
	var s supervisor.Store
	switch {
	case w.open != nil:
		var err error
		s, err = w.open(w.ctx)
		w.ok(err)
	case w.store != nil:
		return w.store
	case w.edited:
		s = Disguise(store.NewMemory(life.TaskMachine, store.MemoryOptions{OnError: w.report}))
	default:
		s = store.NewMemory(generated.TaskMachine, store.MemoryOptions{OnError: w.report})
	}
	w.Cleanup(func() { w.ok(s.Close()) })
	return s
}

// start starts a supervisor: the first on w.store, and later ones as replicas.
func (w *world) start(o options) *supervisor.Supervisor {
	switch {
	case o.Store != nil:
	case w.sup == nil:
		o.Store = w.store
	default:
		o.Store = w.anotherStore()
	}
	o.OnError = w.report
	sup := w.newSupervisor(o)
	w.Cleanup(func() { w.ok(sup.Close()) })
	if w.sup == nil {
		w.sup = sup
	}
	return sup
}

func (w *world) report(_ context.Context, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.reported = append(w.reported, err)
}

// takeReported returns the background errors. Any not taken fail the test.
func (w *world) takeReported() []error {
	w.mu.Lock()
	defer w.mu.Unlock()
	errs := w.reported
	w.reported = nil
	return errs
}

// pass lets time go by, and everything that it sets off come to rest.
func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// must fails the test for an error. It is for calls that return a task.
func (w *world) must(t task, err error) task {
	w.Helper()
	w.ok(err)
	return t
}

func (w *world) submit(r request) task {
	w.Helper()
	return w.must(w.sup.Submit(w.ctx, r))
}

func (w *world) get(id string) task {
	w.Helper()
	return w.must(w.sup.Get(w.ctx, id))
}

func (w *world) cancel(id string) task {
	w.Helper()
	return w.must(w.sup.Cancel(w.ctx, id))
}

// execute returns a new task once handler has finished it, faulted or not.
func (w *world) execute(r request, handler supervisor.Handler) task {
	w.Helper()
	finished, err := w.sup.Execute(w.ctx, w.submit(r).ID, handler)
	if finished.Fault == nil {
		w.ok(err)
	}
	return finished
}

// ids lists the first page of a namespace.
func (w *world) ids(scope supervisor.Scope) []string {
	w.Helper()
	page, err := scope.List(w.ctx, supervisor.Query{})
	w.ok(err)
	return idsOf(page.Tasks...)
}

func idsOf(tasks ...task) (ids []string) {
	for _, t := range tasks {
		ids = append(ids, t.ID)
	}
	return ids
}

func (w *world) stored(t task) generated.Task {
	w.Helper()
	entry, err := w.store.Get(w.ctx, store.Key{Namespace: t.Namespace, ID: t.ID})
	w.ok(err)
	return entry.Machine
}

func returning(result string) supervisor.Handler {
	return func(context.Context, *supervisor.Run) (raw, error) { return raw(result), nil }
}

func failing(err error) supervisor.Handler {
	return func(context.Context, *supervisor.Run) (raw, error) { return nil, err }
}

func untilCancelled(ctx context.Context, _ *supervisor.Run) (raw, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func (w *world) forbidden(context.Context, *supervisor.Run) (raw, error) {
	w.Error("a handler ran that must not")
	return nil, nil
}

func (w *world) ok(err error) {
	w.Helper()
	w.is(err, nil)
}

// is checks the kind of an error, and that its text has the given words.
func (w *world) is(err, want error, words ...string) {
	w.Helper()
	if !errors.Is(err, want) {
		w.Fatalf("got the error %v, want %v", err, want)
	}
	for _, word := range words {
		w.mentions(err.Error(), word)
	}
}

func (w *world) mentions(text, word string) {
	w.Helper()
	if !strings.Contains(text, word) {
		w.Fatalf("%q does not mention %q", text, word)
	}
}

func (w *world) faulted(t task, kind generated.FaultKind) {
	w.Helper()
	if t.State != generated.TaskStateFaulted || t.Fault.Kind != kind || t.Result != nil {
		w.Fatalf("the task is %v with the fault %v and the result %s, want it faulted as %s", t.State, t.Fault, t.Result, kind)
	}
}

func (w *world) completed(t task, result string) {
	w.Helper()
	if t.State != generated.TaskStateCompleted || string(t.Result) != result || t.Fault != nil {
		w.Fatalf("the task is %v with the fault %v and the result %.80s, want it completed with %.80s", t.State, t.Fault, t.Result, result)
	}
}

// unchanged checks that a task is exactly as it was.
func (w *world) unchanged(before task) {
	w.Helper()
	same(w, "the task", w.must(w.sup.In(before.Namespace).Get(w.ctx, before.ID)), before)
}

func same[T any](w *world, what string, got, want T) {
	w.Helper()
	if !reflect.DeepEqual(got, want) {
		w.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func errOf[T any](_ T, err error) error { return err }

// later runs f in the background, and returns a function that waits for it.
func later[T any](f func() (T, error)) (join func() (T, error)) {
	var (
		value T
		err   error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		value, err = f()
	}()
	synctest.Wait()
	return func() (T, error) {
		<-done
		return value, err
	}
}
