package hooks

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/internal/lock"
)

// Keyed is a [Dispatcher] for the many machines of a store, with a mutex of its
// own. A key costs nothing while none of its hooks is waiting or running.
type Keyed[K comparable, V any, S State] struct {
	// used spares a store that has never had a hook from taking the mutex.
	used atomic.Bool

	mu         sync.Mutex
	dispatcher Dispatcher[K, V, S]
	queues     map[K]*Queue[K, V, S]
	// empty stands for the queue of every key that has none.
	empty   Queue[K, V, S]
	closing lock.Line
	closed  bool
}

// A Store is an [Owner] that leaves the queues to a [Keyed].
type Store[K, V any, S State] interface {
	Parts(move *V) (exited, entered []S, steps []V)
	Aborted(key K, hook string, move *V, recovered any) error
	Report(ctx context.Context, err error)
}

type keyedOwner[K comparable, V any, S State] struct {
	Store[K, V, S]
	keyed *Keyed[K, V, S]
}

func (k keyedOwner[K, V, S]) Advanced(q *Queue[K, V, S]) {
	if q.Idle() {
		delete(k.keyed.queues, q.Key)
	}
	k.keyed.closing.CallAll(nil)
}

// NewKeyed returns the hooks of store. Their contexts end with life.
func NewKeyed[K comparable, V any, S State](life context.Context, store Store[K, V, S]) *Keyed[K, V, S] {
	k := &Keyed[K, V, S]{queues: map[K]*Queue[K, V, S]{}}
	k.dispatcher = Dispatcher[K, V, S]{
		Mu:          &k.mu,
		Owner:       keyedOwner[K, V, S]{store, k},
		Backlog:     DefaultBacklog,
		BacklogWait: DefaultBacklogWait,
		Life:        life,
	}
	return k
}

// Add is [Dispatcher.Add].
func (k *Keyed[K, V, S]) Add(kind Kind, state S, run func(context.Context, K, *V)) (remove func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.used.Store(true)
	return k.dispatcher.Add(kind, state, run)
}

func (k *Keyed[K, V, S]) queue(key K) *Queue[K, V, S] {
	if q := k.queues[key]; q != nil {
		return q
	}
	return &k.empty
}

// Caller is [Dispatcher.Caller].
func (k *Keyed[K, V, S]) Caller(ctx context.Context, key K) Caller {
	if !k.used.Load() {
		return Caller{}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.dispatcher.Caller(ctx, k.queue(key))
}

// Admit is Caller for an event. It waits for room in key's queue, and returns false
// if none comes, or if ctx or the store's life ends first.
func (k *Keyed[K, V, S]) Admit(ctx context.Context, key K) (_ Caller, admitted bool) {
	if !k.used.Load() {
		return Caller{}, true
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	d := &k.dispatcher
	var began time.Time
	for !d.RoomForEvent(ctx, k.queue(key)) {
		if began.IsZero() {
			began = time.Now()
		}
		if d.Life.Err() != nil || !d.AwaitRoom(ctx, k.queue(key), began) {
			return Caller{}, false
		}
	}
	return d.Caller(ctx, k.queue(key)), true
}

// RoomForTimeout is [Dispatcher.RoomForTimeout].
func (k *Keyed[K, V, S]) RoomForTimeout(key K) bool {
	if !k.used.Load() {
		return true
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.dispatcher.RoomForTimeout(k.queue(key))
}

// A Notice says how a move is to be queued.
type Notice struct {
	// Created means that it stands for a creation.
	Created bool
	// Err, if set, goes to the error handler in its place.
	Err error
	// Held means that the commit is still to come, so [Keyed.Release] must follow.
	Held bool
}

// Push queues a move, and returns nil if no hook is for it. Run or Start must follow.
func (k *Keyed[K, V, S]) Push(ctx context.Context, key K, caller Caller, move *V, n Notice) *Ticket[K, V, S] {
	if n.Err != nil {
		k.used.Store(true)
	}
	if !k.used.Load() {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	d := &k.dispatcher
	t := d.Ticket()
	t.err, t.held = n.Err, n.Held
	switch {
	case n.Err != nil:
	case n.Created:
		t.Move = *move
		d.include(t, OnCreate, 0, &t.Move)
	default:
		t.Move = *move
		d.choose(t)
	}
	if k.closed || len(t.calls) == 0 && t.err == nil {
		d.Discard(t)
		return nil
	}
	q := k.queues[key]
	if q == nil {
		q = &Queue[K, V, S]{Key: key}
		k.queues[key] = q
	}
	d.push(ctx, q, caller, t)
	return t
}

// Release lets a held ticket run, or pass without a call if its commit failed.
func (k *Keyed[K, V, S]) Release(t *Ticket[K, V, S], committed bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if t.held = false; !committed {
		k.dispatcher.unbegun -= max(len(t.calls), 1)
		t.calls, t.err = nil, nil
	}
}

// Run is [Dispatcher.Run], unless ctx is from [operation.PostponeHooks].
func (k *Keyed[K, V, S]) Run(ctx context.Context, key K, caller Caller) {
	if !k.used.Load() {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	q := k.queues[key]
	if q == nil {
		return
	}
	k.dispatcher.OfferRoom(q)
	if postponed := operation.Postponing(ctx); postponed != nil {
		// By then the operation's context has served its purpose, and may have been ended.
		ctx := context.WithoutCancel(ctx)
		postponed.Add(func() {
			k.mu.Lock()
			defer k.mu.Unlock()
			k.dispatcher.Run(ctx, q, caller)
		})
		return
	}
	k.dispatcher.Run(ctx, q, caller)
}

// Start is [Dispatcher.Start].
func (k *Keyed[K, V, S]) Start(key K) {
	if !k.used.Load() {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.dispatcher.Start(k.queue(key))
}

// Close waits for the queued hooks, and lets no more be queued. It must follow the
// end of the store's life. A caller's last hook may be waiting for Close itself, so
// that one is given only [DefaultCloseWait].
func (k *Keyed[K, V, S]) Close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, q := range k.queues {
		q.WakeAll()
	}
	d := &k.dispatcher
	inHook := len(k.queues) > 0 && lock.Reentered()
	ctx, cancel := context.WithTimeout(context.Background(), DefaultCloseWait)
	defer cancel()
	for {
		switch {
		case d.goroutines > 0 || d.unbegun > 0 && !inHook:
			_ = k.closing.Wait(context.Background(), &k.mu) // only ever nil
		case len(k.queues) == 0 || inHook || k.closing.Wait(ctx, &k.mu) != nil && d.unbegun == 0:
			k.closed = true
			return
		}
	}
}
