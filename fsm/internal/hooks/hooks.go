// Package hooks runs the hooks of an instance and of every store: after the
// commit, and for one machine one at a time and in commit order.
//
// An operation goes through three calls. [Dispatcher.Caller] names it, and then
// it waits for room. [Dispatcher.Push] queues each of its moves while the machine
// is still locked. [Dispatcher.Run] runs their hooks once it is not. An operation
// that postpones the last call is over at its commit.
//
// The package imports only the standard library and the packages beside it.
package hooks

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/internal/lock"
)

// The default bounds on the moves of one machine that wait for their hooks.
const (
	DefaultBacklog     = 1024
	DefaultBacklogWait = time.Second
)

// DefaultCloseWait is how long closing waits for a hook that a caller is running.
const DefaultCloseWait = 10 * time.Second

// A State is a generated state type.
type State interface {
	~uint16
	String() string
}

// A Kind is what a hook is for.
type Kind uint8

// The kinds of hook.
const (
	OnCreate Kind = iota
	OnExit
	OnMove
	OnEnter
)

// An Owner is the instance or the store whose hooks these are. Its machines have
// keys of type K, moves of type V and states of type S.
type Owner[K, V any, S State] interface {
	// Parts returns the states that a move leaves and enters, and its steps if it
	// has several.
	Parts(move *V) (exited, entered []S, steps []V)
	// Aborted returns the error for a hook that did not return.
	Aborted(key K, hook string, move *V, recovered any) error
	// Report calls the user's error handler. The mutex is not held.
	Report(ctx context.Context, err error)
	// Advanced is told whenever q has gained room or come to rest.
	Advanced(q *Queue[K, V, S])
}

// A Dispatcher holds the hooks of one owner. Its methods are called with Mu held,
// and release it while the user's code runs.
type Dispatcher[K, V any, S State] struct {
	Mu    *sync.Mutex
	Owner Owner[K, V, S]
	// Backlog is how many moves of one machine may wait for their hooks, and
	// BacklogWait how long an event waits for room among them.
	Backlog     int
	BacklogWait time.Duration
	// Life, if set, is the context that hooks' contexts end with.
	Life context.Context

	hooks []*hook[K, V, S]
	// onStates counts those that are for a state's exit or entry.
	onStates int
	// callers numbers the operations.
	callers uint64
	// spare is kept so that one move at a time allocates nothing.
	spare *Ticket[K, V, S]
	// unbegun counts the queued calls of hooks and of the error handler, and
	// goroutines those that the dispatcher has started.
	unbegun, goroutines int
}

type hook[K, V any, S State] struct {
	kind  Kind
	state S
	run   func(context.Context, K, *V)
}

func (h *hook[K, V, S]) String() string {
	switch h.kind {
	case OnCreate:
		return "OnCreate hook"
	case OnExit:
		return "OnExit hook of " + h.state.String()
	case OnEnter:
		return "OnEnter hook of " + h.state.String()
	default:
		return "OnMove hook"
	}
}

// Add adds a hook for the moves that are committed between now and a call of
// remove, however late their hooks run. Unlike the methods, remove takes the mutex.
func (d *Dispatcher[K, V, S]) Add(kind Kind, state S, run func(context.Context, K, *V)) (remove func()) {
	added := &hook[K, V, S]{kind, state, run}
	d.setHooks(append(d.hooks, added))
	return func() {
		d.Mu.Lock()
		defer d.Mu.Unlock()
		d.setHooks(slices.DeleteFunc(d.hooks, func(h *hook[K, V, S]) bool { return h == added }))
	}
}

func (d *Dispatcher[K, V, S]) setHooks(hooks []*hook[K, V, S]) {
	d.hooks, d.onStates = hooks, 0
	for _, h := range hooks {
		if h.kind == OnExit || h.kind == OnEnter {
			d.onStates++
		}
	}
}

// HasHooks reports whether any hook has been added and not removed.
func (d *Dispatcher[K, V, S]) HasHooks() bool { return len(d.hooks) > 0 }

// A call is one hook, with the move or the step that it is given.
type call[K, V any, S State] struct {
	hook *hook[K, V, S]
	move *V
}

// choose lists the calls for t's move in their order: for each step its exits and
// then its entries, with OnMove between those of the first.
func (d *Dispatcher[K, V, S]) choose(t *Ticket[K, V, S]) {
	if d.onStates == 0 {
		d.include(t, OnMove, 0, &t.Move)
		return
	}
	exited, entered, steps := d.Owner.Parts(&t.Move)
	step := &t.Move
	for i := range max(len(steps), 1) {
		if len(steps) > 0 {
			step = &steps[i]
			exited, entered, _ = d.Owner.Parts(step)
		}
		for _, state := range exited {
			d.include(t, OnExit, state, step)
		}
		if i == 0 {
			d.include(t, OnMove, 0, &t.Move)
		}
		for _, state := range entered {
			d.include(t, OnEnter, state, step)
		}
	}
}

func (d *Dispatcher[K, V, S]) include(t *Ticket[K, V, S], kind Kind, state S, move *V) {
	for _, h := range d.hooks {
		if h.kind == kind && h.state == state {
			t.calls = append(t.calls, call[K, V, S]{h, move})
		}
	}
}

// deliver makes the rest of t's calls. It ticks each off before making it, so that
// it can be resumed whatever becomes of the call.
func (d *Dispatcher[K, V, S]) deliver(key K, t *Ticket[K, V, S]) {
	for t.err != nil || t.begun < len(t.calls) {
		d.unbegun--
		if err := t.err; err != nil {
			t.err = nil
			lock.Without(d.Mu, func() { d.Owner.Report(t.ctx, err) })
		} else {
			t.begun++
			d.call(key, t, t.calls[t.begun-1])
		}
	}
}

func (d *Dispatcher[K, V, S]) call(key K, t *Ticket[K, V, S], c call[K, V, S]) {
	returned := false
	defer func() {
		if !returned {
			t.err = d.Owner.Aborted(key, c.hook.String(), c.move, recover())
			d.unbegun++
		}
	}()
	lock.Without(d.Mu, func() { c.hook.run(t.ctx, key, c.move) })
	returned = true
}
