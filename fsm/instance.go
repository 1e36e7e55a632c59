package fsm

import (
	"context"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/internal/lock"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// An Instance is a live machine: it is safe for concurrent use, fires its own
// timeouts and runs hooks. It has no goroutine, except while a timeout and its
// hooks run. Make one with [NewInstance] or [RestoreInstance].
type Instance[M Machine[S], S State, E Event] struct {
	def *Definition[M, S, E]
	settings

	// mu guards all that follows, and unexported methods are called with it
	// held. The spec's expressions run under it; no function of the user's does.
	mu      sync.Mutex
	machine M
	closed  bool

	// moving is the right to move the machine. Unlike mu, it is kept while a
	// FireIf function runs.
	moving bool

	hooks   []*hook[M, S, E]
	backlog backlog[M, S, E]
	// notifying is whether some goroutine is working through the backlog.
	notifying bool

	deadlines []Deadline[S] // in firing order; replaced, never changed
	alarm     alarm

	// watchers holds, for each call of Wait, the machines it has yet to see.
	watchers map[*[]M]struct{}

	forTurn lock.Line // events that wait for the right to move
	forRoom lock.Line // events that wait for the backlog to shrink
	forNews lock.Line // calls of Wait and Close
}

// NewInstance brings m to life. The clocks of the timeouts that cover its
// state start now. No hook runs for the state that it starts in.
func NewInstance[M Machine[S], S State, E Event](def *Definition[M, S, E], m M, options ...InstanceOption) *Instance[M, S, E] {
	var deadlines []Deadline[S]
	if def.timed {
		deadlines = def.Deadlines(m, time.Now())
	}
	return newInstance(def, m, deadlines, options)
}

func newInstance[M Machine[S], S State, E Event](def *Definition[M, S, E], m M, deadlines []Deadline[S], options []InstanceOption) *Instance[M, S, E] {
	in := &Instance[M, S, E]{def: def, settings: defaultSettings, machine: m, deadlines: deadlines}
	for _, option := range options {
		option(&in.settings)
	}
	if !in.paused {
		in.Start()
	}
	return in
}

// Start lets the timeouts of an instance made with [Paused] fire. So does its
// first Fire or FireIf. On any other instance it does nothing.
func (in *Instance[M, S, E]) Start() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.paused = false
	in.setAlarm()
}

// Current returns the machine as of the last committed move. It never waits
// for a hook or a FireIf function, and it works after Close.
func (in *Instance[M, S, E]) Current() M {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.machine
}

// Close stops the timeouts and ends every Wait. From then on Fire and FireIf
// return [ErrClosed], and so do those that were waiting. A FireIf whose
// function has begun still commits, and every committed move gets its hooks.
//
// Close waits for that work, so once it has returned nil nothing of the
// instance is running. If the work outlasts [CloseWait], it goes on and
// Close returns [ErrBusy]. Called from a hook, an error handler or a FireIf
// function, of any instance, Close does not wait.
//
// Close may be called more than once.
func (in *Instance[M, S, E]) Close() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
	in.alarm.stop()
	in.forTurn.CallAll(ErrClosed)
	in.forRoom.CallAll(nil)
	in.forNews.CallAll(nil)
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

func (in *Instance[M, S, E]) idle() bool {
	return !in.moving && !in.notifying && in.alarm.rings == 0
}
