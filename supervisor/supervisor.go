package supervisor

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor/internal/gate"
	"github.com/fsmkit/fsmkit/supervisor/internal/lifecycle"
)

// A Supervisor runs tasks and keeps their results. It is safe for concurrent
// use, and has no goroutine while no task runs. Make one with [New] or [NewFor].
type Supervisor struct {
	// Scope is the namespace "default", for a program that needs only one.
	Scope
}

// core is what a Supervisor and all its Scopes share.
type core struct {
	options Options
	// misconfigured is what is wrong with the options, if anything.
	misconfigured error
	store         lifecycle.Store
	storage       storage
	// carried is the bytes in the payloads of running tasks, which the store no longer holds.
	carried atomic.Int64

	// runs counts the tasks that are being supervised, and handlers the
	// handlers, which can outlast their tasks.
	runs, handlers *gate.Gate
	// accepting ends when a shutdown begins, draining when it stops waiting for
	// handlers, and open on Close.
	accepting, draining, open         context.Context
	stopAccepting, stopDraining, shut context.CancelFunc
}

// New returns a supervisor on tasks.yaml. The zero Options are valid.
func New(options Options) *Supervisor {
	tasks, kind := storeFor(generated.TaskMachine, options.Store, options)
	return newSupervisor(lifecycle.Original(tasks), kind, options)
}

// NewFor returns a supervisor on an edited copy of tasks.yaml, which "fsmgen init --task" writes.
// The copy may add fields, events, rows and timeouts. It may also add states inside the original
// ones, and the supervisor treats each as the original state around it. If a row leads back to
// runnable, the handler is run again.
//
// tasks takes the place of [Options.Store]. If it is nil, the tasks are kept in memory. If the
// copy does not fit, the error matches [ErrInvalid] and names everything that is missing.
func NewFor[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], tasks store.Store[M, S, E], options Options) (*Supervisor, error) {
	tasks, kind := storeFor(def, tasks, options)
	original, _ := any(tasks).(Store)
	return newFor(def.Plain(), storeimpl.Erase(def, tasks), original, kind, options)
}

func storeFor[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], given store.Store[M, S, E], options Options) (store.Store[M, S, E], storage) {
	switch given.(type) {
	case nil:
		return store.NewMemory(def, store.MemoryOptions{OnError: options.withDefaults(ownMemory).OnError}), ownMemory
	case *store.Memory[M, S, E]:
		return given, givenMemory
	default:
		return given, elsewhere
	}
}

// newFor is given the store as original too, if it is one of tasks.yaml itself.
func newFor(def *fsmimpl.Definition, erased storeimpl.Store, original Store, kind storage, options Options) (*Supervisor, error) {
	if options.Store != nil {
		return nil, invalid("NewFor takes its store as an argument, so Options.Store must be nil")
	}
	if original != nil {
		return newSupervisor(lifecycle.Original(original), kind, options), nil
	}
	tasks, err := lifecycle.Edited(def, erased)
	if err != nil {
		return nil, invalid("the machine %s does not fit tasks.yaml:\n%v", def.Name, err)
	}
	sup := newSupervisor(tasks, kind, options)
	// Even in memory, a lease is what ends a task whose failure its spec refuses.
	sup.core.options.Lease = options.withDefaults(elsewhere).Lease
	return sup, nil
}

func newSupervisor(tasks lifecycle.Store, kind storage, options Options) *Supervisor {
	c := &core{
		options:       options.withDefaults(kind),
		misconfigured: options.check(),
		store:         tasks,
		storage:       kind,
		runs:          gate.New(),
		handlers:      gate.New(),
	}
	if c.options.MaxBytes > 0 {
		c.store = newBudget(c.store, c.options)
	}
	c.accepting, c.stopAccepting = context.WithCancel(context.Background())
	c.draining, c.stopDraining = context.WithCancel(context.Background())
	c.open, c.shut = context.WithCancel(context.Background())
	return &Supervisor{Scope{core: c, namespace: "default"}}
}

// In returns the supervisor as one namespace sees it. It costs nothing, so call
// it for each request. A namespace is 1 to 512 bytes of UTF-8 without NUL; in
// any other, every call fails with [ErrInvalid].
func (s *Supervisor) In(namespace string) Scope {
	return Scope{core: s.core, namespace: namespace}
}

// Shutdown refuses to submit or start any more tasks, and waits for the handlers
// of this supervisor to return. If ctx ends first it cancels their tasks, waits
// for the grace period at most, and returns ctx's error. A task that cannot be
// cancelled is then faulted as lost, and its handler's context is cancelled. A
// call that is still waiting for the store to create or start a task fails with
// [ErrClosed]. A store that fails or hangs, or a slow hook of its, adds at most
// one more grace period.
//
// Tasks can still be read, answered and cancelled, during Shutdown and after.
// Runnable ones, and those of other replicas, are left as they are.
func (s *Supervisor) Shutdown(ctx context.Context) error {
	c := s.core
	c.stopAccepting()
	runs, handlers := c.runs.Close(), c.handlers.Close()
	var err error
	if !within(ctx, handlers) {
		err = ctx.Err()
		c.stopDraining()
	}
	for _, done := range []<-chan struct{}{handlers, runs} {
		select {
		case <-done:
		case <-time.After(c.options.Grace):
		}
	}
	return err
}

// within reports whether done is closed by the time that ctx ends.
func within(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
	case <-ctx.Done():
	}
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// Close is [Supervisor.Shutdown] with no time to drain. After it every call,
// also one that is still waiting, fails with [ErrClosed]. It leaves [Options.Store]
// open, and may be called more than once.
func (s *Supervisor) Close() error {
	c := s.core
	c.stopDraining()
	_ = s.Shutdown(c.draining) // cancelling tasks is what was asked for
	c.shut()
	if c.storage == ownMemory {
		return c.store.Close()
	}
	return nil
}

// enter makes a shutdown wait for a task that is about to start. Either leave
// or a Run's supervise must follow.
func (c *core) enter() error {
	if !c.runs.Enter() {
		return ErrClosed
	}
	if !c.handlers.Enter() {
		c.runs.Leave()
		return ErrClosed
	}
	return nil
}

func (c *core) leave() {
	c.handlers.Leave()
	c.runs.Leave()
}
