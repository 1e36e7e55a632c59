// Package hooks runs the hooks of an instance and of every store: after the
// commit, and for one machine one at a time and in commit order.
//
// An operation goes through three calls. [Dispatcher.Caller] names it, and then
// it waits for room. [Dispatcher.Push] queues each of its moves while the machine
// is still locked. [Dispatcher.Run] runs their hooks once it is not. An operation
// that postpones the last call is over at its commit.
//
// The package imports only the standard library, fsmimpl and lock.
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

// A Kind is what a hook is for.
type Kind uint8

// The kinds of hook.
const (
	OnCreate Kind = iota
	OnExit
	OnMove
	OnEnter
)

// A Move is what a ticket carries. A step is an index into its steps, or [Whole].
type Move interface {
	// Steps returns how many steps it has, or zero if that is only one.
	Steps() int
	// Path returns the states that a step leaves and enters.
	Path(step int) (exited, entered []uint16)
	// Aborted returns the error for a hook that did not return.
	Aborted(hook string, step int, recovered any) error
	// Clear empties it, so that its ticket can be used again.
	Clear()
}

// Whole stands for a whole move, in the place of one of its steps.
const Whole = -1

// An Owner is the instance or the store whose hooks these are.
type Owner interface {
	// Report calls the user's error handler. The mutex is not held.
	Report(ctx context.Context, err error)
	// Advanced is told whenever q has gained room or come to rest.
	Advanced(q *Queue)
}

// A Dispatcher holds the hooks of one owner. Its methods are called with Mu held,
// and release it while the user's code runs.
type Dispatcher struct {
	Mu    *sync.Mutex
	Owner Owner
	// Backlog is how many moves of one machine may wait for their hooks, and
	// BacklogWait how long an event waits for room among them.
	Backlog     int
	BacklogWait time.Duration
	// Life, if set, is the context that hooks' contexts end with.
	Life context.Context

	hooks []*Hook
	// onStates counts those that are for a state's exit or entry.
	onStates int
	// callers numbers the operations.
	callers uint64
	// spare is kept so that one move at a time allocates nothing.
	spare *Ticket
	// unbegun counts the queued calls of hooks and of the error handler, and
	// goroutines those that the dispatcher has started.
	unbegun, goroutines int
	// waiting holds the queues that wait for one of those goroutines.
	waiting []*Queue
	// closed means that no more calls may begin.
	closed bool
}

// A Hook is one of the user's functions, and what it is for.
type Hook struct {
	Kind Kind
	// State is the one that is left or entered, and StateName its name.
	State     uint16
	StateName string
	Run       func(ctx context.Context, move Move, step int)
}

func (h *Hook) String() string {
	switch h.Kind {
	case OnCreate:
		return "OnCreate hook"
	case OnExit:
		return "OnExit hook of " + h.StateName
	case OnEnter:
		return "OnEnter hook of " + h.StateName
	default:
		return "OnMove hook"
	}
}

// Add adds a hook for the moves that are committed between now and a call of
// remove, however late their hooks run. Unlike the methods, remove takes the mutex.
func (d *Dispatcher) Add(added *Hook) (remove func()) {
	d.setHooks(append(d.hooks, added))
	return func() {
		d.Mu.Lock()
		defer d.Mu.Unlock()
		d.setHooks(slices.DeleteFunc(d.hooks, func(h *Hook) bool { return h == added }))
	}
}

func (d *Dispatcher) setHooks(hooks []*Hook) {
	d.hooks, d.onStates = hooks, 0
	for _, h := range hooks {
		if h.Kind == OnExit || h.Kind == OnEnter {
			d.onStates++
		}
	}
}

// HasHooks reports whether any hook has been added and not removed.
func (d *Dispatcher) HasHooks() bool { return len(d.hooks) > 0 }

// A call is one hook, with the move or the step that it is given.
type call struct {
	hook *Hook
	step int
}

// choose lists the calls for t's move in their order: for each step its exits and
// then its entries, with OnMove between those of the first.
func (d *Dispatcher) choose(t *Ticket) {
	if d.onStates == 0 {
		d.include(t, OnMove, 0, Whole)
		return
	}
	steps := t.Move.Steps()
	for i := range max(steps, 1) {
		step := i
		if steps == 0 {
			step = Whole
		}
		exited, entered := t.Move.Path(step)
		for _, state := range exited {
			d.include(t, OnExit, state, step)
		}
		if i == 0 {
			d.include(t, OnMove, 0, Whole)
		}
		for _, state := range entered {
			d.include(t, OnEnter, state, step)
		}
	}
}

func (d *Dispatcher) include(t *Ticket, kind Kind, state uint16, step int) {
	for _, h := range d.hooks {
		if h.Kind == kind && h.State == state {
			t.calls = append(t.calls, call{h, step})
		}
	}
}

// deliver makes the rest of t's calls. It ticks each off before making it, so that
// it can be resumed whatever becomes of the call.
func (d *Dispatcher) deliver(t *Ticket) {
	for t.err != nil || t.begun < len(t.calls) {
		d.unbegun--
		if err := t.err; err != nil {
			t.err = nil
			lock.Without(d.Mu, func() { d.Owner.Report(t.ctx, err) })
			continue
		}
		t.begun++
		if !d.closed {
			d.call(t, t.calls[t.begun-1])
		}
	}
}

func (d *Dispatcher) call(t *Ticket, c call) {
	returned := false
	defer func() {
		if !returned {
			t.err = t.Move.Aborted(c.hook.String(), c.step, recover())
			d.unbegun++
		}
	}()
	lock.Without(d.Mu, func() { c.hook.Run(t.ctx, t.Move, c.step) })
	returned = true
}
