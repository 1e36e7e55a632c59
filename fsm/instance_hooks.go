package fsm

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/internal/lock"
)

// A hook is a function and the moves that it is for.
type hook[M Machine[S], S State, E Event] struct {
	kind  hookKind
	state S
	run   func(context.Context, Move[M, S, E])
}

type hookKind uint8

const (
	onExit hookKind = iota
	onMove
	onEnter
)

// OnMove adds a hook for every move that is committed between now and a call
// of remove. An ignored event is not a move.
//
// Hooks run after the commit and cannot undo it. They run one at a time, in
// the order of the commits, and for one move in this order: OnExit from the
// innermost state outwards, OnMove, then OnEnter from the outermost inwards.
// Hooks for the same thing run in the order they were added.
//
// A hook may call any method of the instance. The machine may have moved on by
// the time it runs, so it should read the move rather than Current. Its
// context has the values of the one given to Fire, but is never cancelled; for
// a timeout it is [context.Background]. If it panics, the error handler is
// told and the other hooks still run.
func (in *Instance[M, S, E]) OnMove(f func(context.Context, Move[M, S, E])) (remove func()) {
	return in.addHook(&hook[M, S, E]{kind: onMove, run: f})
}

// OnEnter adds a hook for the moves that enter s, which may be a parent state.
// [Instance.OnMove] says how hooks run.
func (in *Instance[M, S, E]) OnEnter(s S, f func(context.Context, Move[M, S, E])) (remove func()) {
	return in.addHook(&hook[M, S, E]{kind: onEnter, state: s, run: f})
}

// OnExit adds a hook for the moves that leave s, which may be a parent state.
// [Instance.OnMove] says how hooks run.
func (in *Instance[M, S, E]) OnExit(s S, f func(context.Context, Move[M, S, E])) (remove func()) {
	return in.addHook(&hook[M, S, E]{kind: onExit, state: s, run: f})
}

func (in *Instance[M, S, E]) addHook(h *hook[M, S, E]) (remove func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.hooks = append(in.hooks, h)
	return func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.hooks = slices.DeleteFunc(in.hooks, func(other *hook[M, S, E]) bool { return other == h })
	}
}

// queueHooks puts the hooks for a committed move in the backlog.
func (in *Instance[M, S, E]) queueHooks(ctx context.Context, move *Move[M, S, E]) {
	var n *notice[M, S, E]
	add := func(kind hookKind, s S) {
		for _, h := range in.hooks {
			if h.kind != kind || h.state != s {
				continue
			}
			if n == nil {
				n = in.backlog.push()
			}
			n.hooks = append(n.hooks, h)
		}
	}
	for _, s := range move.Exited {
		add(onExit, s)
	}
	add(onMove, 0)
	for _, s := range move.Entered {
		add(onEnter, s)
	}
	if n == nil {
		return
	}
	// The hooks may run after Fire has returned and its context has ended.
	if ctx.Done() != nil {
		ctx = context.WithoutCancel(ctx)
	}
	n.ctx, n.move = ctx, *move
}

// queueError tells the error handler of err, in its place among the hooks.
func (in *Instance[M, S, E]) queueError(err error) {
	n := in.backlog.push()
	n.ctx, n.err = context.Background(), err
}

// notify delivers the rest of n, which may be nil, and then the whole backlog.
func (in *Instance[M, S, E]) notify(n *notice[M, S, E]) {
	in.notifying = true
	defer func() {
		// A hook has called runtime.Goexit, or the error handler has panicked.
		// This goroutine is on its way out, but no other will do its work.
		if n != nil {
			in.notify(n)
		}
	}()
	for n != nil || in.backlog.len > 0 {
		if n == nil {
			n = in.backlog.pop()
			in.forRoom.CallNext()
			in.setAlarm()
		}
		lock.Without(&in.mu, func() { in.deliver(n) })
		in.backlog.recycle(n)
		n = nil
	}
	in.notifying = false
	in.setAlarm()
	in.forRoom.CallAll(nil)
	if in.closed {
		in.forNews.CallAll(nil)
	}
}

// deliver runs without the mutex. It ticks each call off before making it, so
// that it can be resumed whatever becomes of the call.
func (in *Instance[M, S, E]) deliver(n *notice[M, S, E]) {
	for {
		if err := n.err; err != nil {
			n.err = nil
			in.onError(n.ctx, err)
		}
		if n.begun == len(n.hooks) {
			return
		}
		n.begun++
		in.runHook(n, n.hooks[n.begun-1])
	}
}

func (in *Instance[M, S, E]) runHook(n *notice[M, S, E], h *hook[M, S, E]) {
	returned := false
	defer func() {
		if !returned {
			n.err = fmt.Errorf("%s: %s, after %s: %w", in.def.Name(), h, n.move.Event.EventName(), abort(recover()))
		}
	}()
	h.run(n.ctx, n.move)
	returned = true
}

func (h *hook[M, S, E]) String() string {
	switch h.kind {
	case onExit:
		return "OnExit hook of " + h.state.String()
	case onEnter:
		return "OnEnter hook of " + h.state.String()
	default:
		return "OnMove hook"
	}
}

// abort turns what recover gave, for a call that did not return, into an error.
func abort(recovered any) error {
	if recovered == nil {
		return errors.New("runtime.Goexit was called")
	}
	return &PanicError{Value: recovered, Stack: debug.Stack()}
}
