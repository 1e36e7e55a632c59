package hooks

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/internal/lock"
)

// Keyed is a [Dispatcher] for the many machines of a store, with a mutex of its
// own. A key costs nothing while none of its hooks is waiting or running.
type Keyed struct {
	// used spares a store that has never had a hook from taking the mutex.
	used atomic.Bool

	mu         sync.Mutex
	dispatcher Dispatcher
	queues     map[Key]*Queue
	// empty stands for the queue of every key that has none.
	empty   Queue
	closing lock.Line
}

// A Key names one of a store's machines.
type Key struct{ Namespace, ID string }

// String returns the key for use in a message.
func (k Key) String() string {
	if k.Namespace == "" {
		return fmt.Sprintf("%q", k.ID)
	}
	return fmt.Sprintf("%q in namespace %q", k.ID, k.Namespace)
}

// A keyedMove is the [Move] of a stored machine.
type keyedMove struct {
	key  Key
	move fsmimpl.Move
}

func (m *keyedMove) step(step int) *fsmimpl.Move {
	if step == Whole {
		return &m.move
	}
	return &m.move.Steps[step]
}

func (m *keyedMove) Steps() int { return len(m.move.Steps) }

func (m *keyedMove) Path(step int) (exited, entered []uint16) {
	return m.step(step).Exited, m.step(step).Entered
}

func (m *keyedMove) Aborted(hook string, step int, recovered any) error {
	if event := m.step(step).Event; event != nil {
		hook += ", after " + event.EventName()
	}
	return fmt.Errorf("store: %v: %s: %w", m.key, hook, fsmimpl.Aborted(recovered))
}

func (m *keyedMove) Clear() { *m = keyedMove{} }

type keyedOwner struct {
	keyed  *Keyed
	report func(context.Context, error)
}

func (k keyedOwner) Report(ctx context.Context, err error) { k.report(ctx, err) }

func (k keyedOwner) Advanced(q *Queue) {
	if q.Idle() && k.keyed.queues[*q.key] == q {
		delete(k.keyed.queues, *q.key)
	}
	k.keyed.closing.CallAll(nil)
}

// NewKeyed returns the hooks of a store. Their contexts end with life.
func NewKeyed(life context.Context, report func(context.Context, error)) *Keyed {
	k := &Keyed{queues: map[Key]*Queue{}}
	k.dispatcher = Dispatcher{
		Mu:          &k.mu,
		Owner:       keyedOwner{k, report},
		Backlog:     DefaultBacklog,
		BacklogWait: DefaultBacklogWait,
		Life:        life,
	}
	return k
}

// Add is [Dispatcher.Add].
func (k *Keyed) Add(kind Kind, state uint16, stateName string, run func(context.Context, Key, *fsmimpl.Move)) (remove func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.used.Store(true)
	return k.dispatcher.Add(&Hook{kind, state, stateName, func(ctx context.Context, move Move, step int) {
		m := move.(*keyedMove)
		run(ctx, m.key, m.step(step))
	}})
}

func (k *Keyed) queue(key Key) *Queue {
	if q := k.queues[key]; q != nil {
		return q
	}
	return &k.empty
}

// Caller is [Dispatcher.Caller].
func (k *Keyed) Caller(ctx context.Context, key Key) Caller {
	if !k.used.Load() {
		return Caller{}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.dispatcher.Caller(ctx, k.queue(key))
}

// WaitForBacklog is Caller for an event. It waits for room in key's queue, and returns false
// if none comes, or if ctx or the store's life ends first.
func (k *Keyed) WaitForBacklog(ctx context.Context, key Key) (_ Caller, hasRoom bool) {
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
func (k *Keyed) RoomForTimeout(key Key) bool {
	if !k.used.Load() {
		return true
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.dispatcher.RoomForTimeout(k.queue(key))
}

// Push queues the hooks of a move, or of a creation if it has no Before, or else problem for the
// error handler. It returns nil if there is nothing to run. Otherwise the ticket waits for
// [Keyed.Release], and Run or Start must follow that.
func (k *Keyed) Push(ctx context.Context, key Key, caller Caller, move *fsmimpl.Move, problem error) *Ticket {
	if problem != nil {
		k.used.Store(true)
	}
	if !k.used.Load() {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	d := &k.dispatcher
	t := d.Spare()
	if t == nil {
		t = &Ticket{Move: new(keyedMove)}
	}
	if move != nil {
		*t.Move.(*keyedMove) = keyedMove{key, *move}
	}
	t.err, t.held = problem, true
	switch {
	case problem != nil:
	case move.Before == nil:
		d.include(t, OnCreate, 0, Whole)
	default:
		d.choose(t)
	}
	if d.closed || len(t.calls) == 0 && t.err == nil {
		d.Discard(t)
		return nil
	}
	q := k.queues[key]
	if q == nil {
		q = &Queue{key: new(key)}
		k.queues[key] = q
	}
	d.push(ctx, q, caller, t)
	return t
}

// Release lets a held ticket run, or pass without a call if its commit failed.
func (k *Keyed) Release(t *Ticket, committed bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	t.held = false
	if !committed {
		k.dispatcher.unbegun -= max(len(t.calls), 1)
		t.calls, t.err = nil, nil
	}
}

// Run is [Dispatcher.Run], unless ctx is from [operation.PostponeHooks].
func (k *Keyed) Run(ctx context.Context, key Key, caller Caller) {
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
func (k *Keyed) Start(key Key) {
	if !k.used.Load() {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.dispatcher.Start(k.queue(key))
}

// Close waits for the queued hooks, and lets no more be queued or begun. It must follow the
// end of the store's life.
//
// A caller's last hook may be waiting for Close itself, so that one is given only
// [DefaultCloseWait]. So is every hook if a hook has called Close, since it may be one of these.
func (k *Keyed) Close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, q := range k.queues {
		q.WakeAll()
	}
	d := &k.dispatcher
	inHook := len(k.queues) > 0 && lock.Reentered()
	ctx, cancel := context.WithTimeout(context.Background(), DefaultCloseWait)
	defer cancel()
	for len(k.queues) > 0 {
		if !inHook && (d.goroutines > 0 || d.unbegun > 0) {
			_ = k.closing.Wait(context.Background(), &k.mu) // only ever nil
		} else if inHook && d.goroutines == 0 && d.unbegun == 0 || k.closing.Wait(ctx, &k.mu) != nil && (inHook || d.unbegun == 0) {
			break
		}
	}
	d.closed = true
}
