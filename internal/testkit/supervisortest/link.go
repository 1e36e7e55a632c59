package supervisortest

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/internal/testkit/life"
	"github.com/fsmkit/fsmkit/supervisor"
)

type entry = store.Entry[generated.Task, generated.TaskState]

var errDown = errors.New("connection refused")

// A link is a supervisor's connection to a real store, which a test can cut. To
// everyone else, a supervisor that is cut off has died.
type link struct {
	// store is the one at the far end.
	store supervisor.Store
	down  atomic.Bool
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

// linked is a store behind a link.
type linked[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	store.Store[M, S, E]
	*link
}

// behindLink returns a store behind a new link.
func behindLink(s supervisor.Store) (supervisor.Store, *link) {
	l := &link{store: s}
	if edited, ok := s.(*disguise); ok {
		return &disguise{tasks: linked[life.Task, life.TaskState, life.TaskEvent]{edited.tasks, l}}, l
	}
	return linked[generated.Task, generated.TaskState, generated.TaskEvent]{s, l}, l
}

func (l linked[M, S, E]) CreateWith(ctx context.Context, key store.Key, t M, policy store.Policy) (store.Entry[M, S], error) {
	return through(ctx, l.link, func() (store.Entry[M, S], error) { return l.Store.CreateWith(ctx, key, t, policy) })
}

func (l linked[M, S, E]) Get(ctx context.Context, key store.Key) (store.Entry[M, S], error) {
	return through(ctx, l.link, func() (store.Entry[M, S], error) { return l.Store.Get(ctx, key) })
}

func (l linked[M, S, E]) Fire(ctx context.Context, key store.Key, e E) (store.Entry[M, S], error) {
	return l.FireIf(ctx, key, e, nil)
}

func (l linked[M, S, E]) FireIf(ctx context.Context, key store.Key, e E, check func(fsm.Move[M, S, E]) error) (store.Entry[M, S], error) {
	if name := l.barred.Load(); name != nil && *name == e.EventName() {
		return store.Entry[M, S]{}, errDown
	}
	after, err := through(ctx, l.link, func() (store.Entry[M, S], error) { return l.Store.FireIf(ctx, key, e, check) })
	if name := l.garbled.Load(); name != nil && *name == e.EventName() && l.garbled.CompareAndSwap(name, nil) {
		return store.Entry[M, S]{}, errDown
	}
	return after, err
}

func (l linked[M, S, E]) Wait(ctx context.Context, key store.Key, cond func(M) bool) (store.Entry[M, S], error) {
	return through(ctx, l.link, func() (store.Entry[M, S], error) { return l.Store.Wait(ctx, key, cond) })
}

func (l linked[M, S, E]) List(ctx context.Context, query store.Query[S]) (store.Page[M, S], error) {
	return through(ctx, l.link, func() (store.Page[M, S], error) { return l.Store.List(ctx, query) })
}

func (l linked[M, S, E]) Delete(ctx context.Context, key store.Key) error {
	return errOf(through(ctx, l.link, func() (store.Entry[M, S], error) { return store.Entry[M, S]{}, l.Store.Delete(ctx, key) }))
}

// linked starts w.sup, and then a replica behind a link.
func (w *world) linked(o options) (*supervisor.Supervisor, *link) {
	w.start(o)
	var l *link
	o.Store, l = behindLink(w.anotherStore())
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
