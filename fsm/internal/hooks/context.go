package hooks

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
)

// chainLength is how many hooks that fire one another a context's values are
// passed on through. Further down such a chain a hook has the values that the
// chain began with, and those that the latest hooks added.
const chainLength = 64

// A hookContext has the values of an operation's context but not its end, since
// the operation may be over before its hooks run.
type hookContext struct {
	context.Context
	caller Caller
	// over is set once the move's hooks have returned. A goroutine that they left
	// behind with this context then fires events as any other caller does.
	over atomic.Bool

	// first is the context that the chain of hooks began under, and depth how many
	// came before this one. milestone is the latest of them, or this one, whose
	// depth is a multiple of chainLength.
	first     context.Context
	depth     int
	milestone *hookContext

	mu     sync.Mutex
	values context.Context
}

// hookKey finds the nearest hookContext among a context's parents.
type hookKey struct{}

func hookOf(ctx context.Context) *hookContext {
	hook, _ := ctx.Value(hookKey{}).(*hookContext)
	return hook
}

// runningHookOf is hookOf for a hook that has not returned.
func runningHookOf(ctx context.Context) *hookContext {
	if hook := hookOf(ctx); hook != nil && !hook.over.Load() {
		return hook
	}
	return nil
}

// contextFor returns the context for the hooks of a move made under ctx.
func (d *Dispatcher) contextFor(ctx context.Context, caller Caller) context.Context {
	life := d.Life
	if life == nil {
		life = context.Background()
		if ctx == life {
			return ctx
		}
	}
	parent := hookOf(ctx)
	c := &hookContext{Context: life, caller: caller, first: ctx, values: ctx}
	c.milestone = c
	if parent == nil {
		return c
	}
	c.first, c.depth = parent.first, parent.depth+1
	if earlier := parent.milestone; c.depth%chainLength != 0 {
		c.milestone = earlier
	} else {
		earlier.mu.Lock()
		defer earlier.mu.Unlock()
		earlier.values = c.first
	}
	return c
}

func (c *hookContext) Value(key any) any {
	switch key.(type) {
	case hookKey:
		return c
	case operation.Key:
		return nil // it was meant for the operation, and not for those of its hooks
	}
	// The owner's life has no values but the one by which package context finds it.
	if value := c.Context.Value(key); value != nil {
		return value
	}
	c.mu.Lock()
	values := c.values
	c.mu.Unlock()
	return values.Value(key)
}
