package supervisor

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor/internal/gate"
)

// A Supervisor runs tasks and keeps their results. It is safe for concurrent
// use, and has no goroutine while no task runs. Make one with [New].
type Supervisor struct {
	// Scope is the namespace "default", for a program that needs only one.
	Scope
}

// core is what a Supervisor and all its Scopes share.
type core struct {
	options Options
	// misconfigured is what is wrong with the options, if anything.
	misconfigured error
	store         Store
	// carried is the bytes in the payloads of running tasks, which the store no longer holds.
	carried atomic.Int64

	// runs counts the tasks that are being supervised, and handlers the
	// handlers, which can outlast their tasks.
	runs, handlers *gate.Gate
	// draining ends when a shutdown stops waiting for handlers, and open on Close.
	draining, open     context.Context
	stopDraining, shut context.CancelFunc
}

// New returns a supervisor. The zero Options are valid.
func New(options Options) *Supervisor {
	c := &core{
		options:       options.withDefaults(),
		misconfigured: options.check(),
		store:         options.Store,
		runs:          gate.New(),
		handlers:      gate.New(),
	}
	if c.store == nil {
		c.store = store.NewMemory(generated.TaskMachine, store.MemoryOptions{OnError: c.options.OnError})
	}
	if c.options.MaxBytes > 0 {
		c.store = newBudget(c.store, c.options)
	}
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
	if c.options.Store == nil {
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

// fireIf is the store's FireIf. The supervisor's checks only look at the move, so on a SQL
// store theirs can share transactions.
func (c *core) fireIf(ctx context.Context, key store.Key, event generated.TaskEvent, check func(move) error) (entry, error) {
	return c.store.FireIf(operation.QuickCheck(ctx, check), key, event, check)
}
