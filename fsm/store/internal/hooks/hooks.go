// Package hooks runs a store's hooks: after the commit, and for each key one at
// a time and in commit order. A key costs nothing while none of its hooks is
// waiting or running.
//
// It imports only the standard library and fsm.
package hooks

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/fsmkit/fsmkit/fsm"
)

// A Phase is the part of a move that a hook is for.
type Phase int

// The phases, in the order that they run.
const (
	Exit Phase = iota
	Move
	Enter
)

type hook[K comparable, M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	phase Phase
	state S // zero for Move
	run   func(context.Context, K, fsm.Move[M, S, E])
}

// A Runner holds the hooks of one store, whose keys are of type K.
type Runner[K comparable, M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	// life ends when the store is closed.
	life    context.Context
	onError func(context.Context, error)

	mu     sync.Mutex
	hooks  []*hook[K, M, S, E] // replaced, never changed
	queues map[K]*queue[M, S, E]
}

// NewRunner returns a Runner whose hooks' contexts end with life. If onError
// is nil, errors are logged.
func NewRunner[K comparable, M fsm.Machine[S], S fsm.State, E fsm.Event](life context.Context, onError func(context.Context, error)) *Runner[K, M, S, E] {
	if onError == nil {
		onError = logError
	}
	return &Runner[K, M, S, E]{life: life, onError: onError, queues: map[K]*queue[M, S, E]{}}
}

func logError(ctx context.Context, err error) {
	attrs := []slog.Attr{slog.Any("error", err)}
	if panicked, ok := errors.AsType[*fsm.PanicError](err); ok {
		attrs = append(attrs, slog.String("stack", string(panicked.Stack)))
	}
	slog.LogAttrs(ctx, slog.LevelError, "store: background work failed", attrs...)
}

// Report passes on an error that no caller is there to receive. The handler is
// the user's code, so no lock may be held.
func (r *Runner[K, M, S, E]) Report(err error) {
	defer func() {
		if p := recover(); p != nil {
			logError(r.life, fmt.Errorf("store: the error handler panicked (%v) on: %w", p, err))
		}
	}()
	r.onError(r.life, err)
}

// Add registers run, and returns the function that removes it.
func (r *Runner[K, M, S, E]) Add(phase Phase, state S, run func(context.Context, K, fsm.Move[M, S, E])) (remove func()) {
	added := &hook[K, M, S, E]{phase, state, run}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hooks = append(slices.Clip(r.hooks), added)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.hooks = slices.DeleteFunc(slices.Clone(r.hooks), func(h *hook[K, M, S, E]) bool { return h == added })
	}
}

// announce runs the hooks for one move.
func (r *Runner[K, M, S, E]) announce(values context.Context, key K, move fsm.Move[M, S, E]) {
	r.mu.Lock()
	hooks := r.hooks
	r.mu.Unlock()
	ctx := hookContext{Context: r.life, values: context.WithoutCancel(values)}
	for phase, states := range [...][]S{Exit: move.Exited, Move: {0}, Enter: move.Entered} {
		for _, state := range states {
			for _, h := range hooks {
				if h.phase == Phase(phase) && h.state == state {
					r.call(ctx, h, key, move)
				}
			}
		}
	}
}

func (r *Runner[K, M, S, E]) call(ctx context.Context, h *hook[K, M, S, E], key K, move fsm.Move[M, S, E]) {
	defer func() {
		if p := recover(); p != nil {
			r.Report(fmt.Errorf("store: %v: hook for event %s: %w", key, move.Event.EventName(), &fsm.PanicError{Value: p, Stack: debug.Stack()}))
		}
	}()
	h.run(ctx, key, move)
}

// A hookContext lasts as long as the store and has an operation's values. The
// operation itself may be over before its hooks run.
type hookContext struct {
	context.Context
	values context.Context
}

// inHook is the key of a value that only a hookContext has.
type inHook struct{}

func (c hookContext) Value(key any) any {
	if key == (inHook{}) {
		return true
	}
	if value := c.values.Value(key); value != nil {
		return value
	}
	return c.Context.Value(key)
}
