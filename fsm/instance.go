package fsm

import (
	"context"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
	"github.com/fsmkit/fsmkit/fsm/internal/lock"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// An Instance holds one machine in memory: it is safe for concurrent use, fires its own
// timeouts and runs hooks. It has no goroutine, except while a timeout fires or
// hooks run that no caller is there for. Make one with [NewInstance] or
// [RestoreInstance].
type Instance[M Machine[S], S State, E Event] struct {
	def       *Definition[M, S, E]
	base      context.Context
	onError   func(context.Context, error)
	closeWait time.Duration
	// timed is whether the spec has a timeout, and needsTime whether a move reads the clock for any reason.
	timed, needsTime bool

	// mu guards all that follows, and unexported methods are called with it
	// held. The spec's expressions run under it; no function of the user's does.
	mu             sync.Mutex
	machine        M
	paused, closed bool

	// moving is the right to move the machine. Unlike mu, it is kept while a
	// FireIf function runs.
	moving bool

	hooks hooks.Dispatcher
	queue hooks.Queue

	clocks instanceClocks

	// watchers holds, for each call of Wait, the machines it has yet to see.
	watchers map[*[]M]struct{}

	forTurn lock.Line // events that wait for the right to move
	forNews lock.Line // calls of Wait and Close
}

// NewInstance returns an instance that holds m. The clocks of the timeouts that cover its
// state start now. No hook runs for the state that it starts in.
func NewInstance[M Machine[S], S State, E Event](def *Definition[M, S, E], m M, options ...InstanceOption) *Instance[M, S, E] {
	in := newInstance(def, m, options)
	if in.timed {
		def.plain.Adopt(&in.clocks.current, &fsmimpl.Move{After: fsmimpl.Box(&in.machine)}, time.Now())
	}
	in.begin()
	return in
}

func newInstance[M Machine[S], S State, E Event](def *Definition[M, S, E], m M, options []InstanceOption) *Instance[M, S, E] {
	chosen := defaultSettings
	for _, option := range options {
		option(&chosen)
	}
	in := &Instance[M, S, E]{def: def, base: chosen.base, onError: chosen.onError, closeWait: chosen.closeWait, machine: m, paused: chosen.paused}
	in.timed, in.needsTime = def.plain.Timed, def.plain.Timed || def.plain.FillsTime
	in.hooks.Mu, in.hooks.Owner = &in.mu, (*hookOwner[M, S, E])(in)
	in.hooks.Backlog, in.hooks.BacklogWait = chosen.backlogSize, chosen.backlogWait
	return in
}

func (in *Instance[M, S, E]) begin() {
	if !in.paused {
		in.Start()
	}
}

// Start lets the timeouts of an instance made with [Paused] fire. So does its
// first Fire or FireIf. On any other instance it does nothing.
func (in *Instance[M, S, E]) Start() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.paused = false
	in.setTimer()
}

// Current returns the machine as of the last committed move. It never waits
// for a hook or a FireIf function, and it works after Close.
func (in *Instance[M, S, E]) Current() M {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.machine
}

// CloseNow stops the timeouts and ends every Wait. From then on Fire and FireIf
// return [ErrClosed], and so do those that were waiting. A FireIf whose
// function has begun still commits, and every committed move gets its hooks.
//
// CloseNow does not wait for that work, so it is safe to call from anywhere.
func (in *Instance[M, S, E]) CloseNow() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
	in.setTimer()
	in.forTurn.CallAll(ErrClosed)
	in.queue.WakeAll()
	in.forNews.CallAll(nil)
}

// Close is [Instance.CloseNow], and then waits for the work that is under way, so
// once it has returned nil no hook or FireIf function is running. If the work
// outlasts [CloseWait], it goes on and Close returns [ErrBusy]. Called from a
// hook, an error handler or a FireIf function, Close does not wait.
//
// Close may be called more than once.
func (in *Instance[M, S, E]) Close() error {
	in.CloseNow()
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.idle() || lock.Reentered() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), in.closeWait)
	defer cancel()
	for !in.idle() {
		if ctx.Err() != nil {
			return sentinel.Explain(ErrBusy, in.def.Name()+": closed, but a hook or a FireIf function is still running after "+in.closeWait.String())
		}
		_ = in.forNews.Wait(ctx, &in.mu) // the loop looks at both reasons to wake
	}
	return nil
}

func (in *Instance[M, S, E]) idle() bool { return !in.moving && in.queue.Idle() }
