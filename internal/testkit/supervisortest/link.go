package supervisortest

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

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
	// barred names an event that fails, and is not committed, while it is set.
	barred atomic.Pointer[string]
	// stalled makes each call wait for its context's end, as for a lock that a
	// frozen replica holds.
	stalled atomic.Bool
}

// through makes a call unless the link is down, and loses the reply if it goes
// down meanwhile.
func through[T any](ctx context.Context, l *link, call func() (T, error)) (none T, _ error) {
	if l.stalled.Load() {
		<-ctx.Done()
		return none, ctx.Err()
	}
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
	return through(ctx, l, func() (entry, error) { return l.Store.CreateWith(ctx, key, t, policy) })
}

func (l *link) Get(ctx context.Context, key store.Key) (entry, error) {
	return through(ctx, l, func() (entry, error) { return l.Store.Get(ctx, key) })
}

func (l *link) Fire(ctx context.Context, key store.Key, e generated.TaskEvent) (entry, error) {
	return l.FireIf(ctx, key, e, nil)
}

func (l *link) FireIf(ctx context.Context, key store.Key, e generated.TaskEvent, check func(generated.TaskMove) error) (entry, error) {
	if name := l.barred.Load(); name != nil && *name == e.EventName() {
		return entry{}, errDown
	}
	after, err := through(ctx, l, func() (entry, error) { return l.Store.FireIf(ctx, key, e, check) })
	if name := l.garbled.Load(); name != nil && *name == e.EventName() && l.garbled.CompareAndSwap(name, nil) {
		return entry{}, errDown
	}
	return after, err
}

func (l *link) Wait(ctx context.Context, key store.Key, cond func(generated.Task) bool) (entry, error) {
	return through(ctx, l, func() (entry, error) { return l.Store.Wait(ctx, key, cond) })
}

func (l *link) List(ctx context.Context, query store.Query[generated.TaskState]) (store.Page[generated.Task, generated.TaskState], error) {
	return through(ctx, l, func() (store.Page[generated.Task, generated.TaskState], error) { return l.Store.List(ctx, query) })
}

func (l *link) Delete(ctx context.Context, key store.Key) error {
	return errOf(through(ctx, l, func() (entry, error) { return entry{}, l.Store.Delete(ctx, key) }))
}

// linked starts w.sup, and then a replica behind a link.
func (w *world) linked(o options) (*supervisor.Supervisor, *link) {
	w.start(o)
	l := &link{Store: w.anotherStore()}
	o.Store = l
	return w.start(o), l
}

// bar makes an event fail for the next d.
func (l *link) bar(event string, d time.Duration) {
	l.barred.Store(&event)
	time.AfterFunc(d, func() { l.barred.Store(nil) })
}

// concealed checks that one failure of the store has gone to OnError.
func (w *world) concealed() {
	w.Helper()
	reported := w.takeReported()
	same(w, "the number of errors in the background", len(reported), 1)
	w.is(reported[0], errDown)
}

// gaveUp checks that a supervisor has reported giving up one task.
func (w *world) gaveUp() {
	w.Helper()
	reported := w.takeReported()
	same(w, "the number of errors in the background", len(reported), 1)
	w.is(reported[0], supervisor.ErrBackend, "giving up")
}
