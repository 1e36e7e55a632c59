package supervisortest

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

type entry = store.Entry[generated.Task, generated.TaskState]

var errDown = errors.New("connection refused")

// A link is a supervisor's connection to a real store, which a test can cut. To
// everyone else, a supervisor that is cut off has died.
type link struct {
	supervisor.Store
	down atomic.Bool
	// garbled names an event whose next move is committed but reported as
	// having failed.
	garbled atomic.Pointer[string]
}

// through makes a call unless the link is down, and loses the reply if it goes
// down meanwhile.
func through[T any](l *link, call func() (T, error)) (none T, _ error) {
	if l.down.Load() {
		return none, errDown
	}
	reply, err := call()
	if l.down.Load() {
		return none, errDown
	}
	return reply, err
}

func (l *link) CreateWith(ctx context.Context, key store.Key, t generated.Task, policy store.Policy) (entry, error) {
	return through(l, func() (entry, error) { return l.Store.CreateWith(ctx, key, t, policy) })
}

func (l *link) Get(ctx context.Context, key store.Key) (entry, error) {
	return through(l, func() (entry, error) { return l.Store.Get(ctx, key) })
}

func (l *link) Fire(ctx context.Context, key store.Key, e generated.TaskEvent) (entry, error) {
	return l.FireIf(ctx, key, e, nil)
}

func (l *link) FireIf(ctx context.Context, key store.Key, e generated.TaskEvent, check func(generated.TaskMove) error) (entry, error) {
	after, err := through(l, func() (entry, error) { return l.Store.FireIf(ctx, key, e, check) })
	if name := l.garbled.Load(); name != nil && *name == e.EventName() && l.garbled.CompareAndSwap(name, nil) {
		return entry{}, errDown
	}
	return after, err
}

func (l *link) Wait(ctx context.Context, key store.Key, cond func(generated.Task) bool) (entry, error) {
	return through(l, func() (entry, error) { return l.Store.Wait(ctx, key, cond) })
}

func (l *link) List(ctx context.Context, query store.Query[generated.TaskState]) (store.Page[generated.Task, generated.TaskState], error) {
	return through(l, func() (store.Page[generated.Task, generated.TaskState], error) { return l.Store.List(ctx, query) })
}

func (l *link) Delete(ctx context.Context, key store.Key) error {
	return errOf(through(l, func() (entry, error) { return entry{}, l.Store.Delete(ctx, key) }))
}

// linked starts w.sup, and then a replica behind a link.
func (w *world) linked(o options) (*supervisor.Supervisor, *link) {
	w.start(o)
	l := &link{Store: w.anotherStore()}
	o.Store = l
	return w.start(o), l
}

// gaveUp checks that a supervisor has reported giving up one task.
func (w *world) gaveUp() {
	w.Helper()
	reported := w.takeReported()
	same(w, "the number of errors in the background", len(reported), 1)
	w.is(reported[0], supervisor.ErrBackend, "giving up")
}
