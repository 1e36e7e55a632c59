package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// Aborted returns the error for a call that did not return, given the result of recover.
var Aborted = fsmimpl.Aborted

var logError = fsmimpl.ErrorLogger("store: background work failed")

// Hooks holds the hooks and the error handler of a store whose keys are of type K.
type Hooks[K comparable, M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	*hooks.Keyed[K, fsm.Move[M, S, E], S]
	life    context.Context
	closed  error
	onError func(context.Context, error)
}

// NewHooks returns the hooks of a store whose life ends when it is closed, and
// whose operations then fail with closed. If onError is nil, errors are logged.
func NewHooks[K comparable, M fsm.Machine[S], S fsm.State, E fsm.Event](life context.Context, closed error, onError func(context.Context, error)) *Hooks[K, M, S, E] {
	h := &Hooks[K, M, S, E]{life: life, closed: closed, onError: onError}
	if onError == nil {
		h.onError = logError
	}
	h.Keyed = hooks.NewKeyed[K, fsm.Move[M, S, E], S](life, h)
	return h
}

// Usable returns why no operation can be made under ctx, if none can.
func (h *Hooks[K, M, S, E]) Usable(ctx context.Context) error {
	if h.life.Err() != nil {
		return h.closed
	}
	return ctx.Err()
}

// On adds a hook for moves.
func (h *Hooks[K, M, S, E]) On(kind hooks.Kind, state S, hook func(context.Context, K, fsm.Move[M, S, E])) (remove func()) {
	return h.Add(kind, state, func(ctx context.Context, key K, move *fsm.Move[M, S, E]) { hook(ctx, key, *move) })
}

// OnCreate adds a hook for creations.
func (h *Hooks[K, M, S, E]) OnCreate(hook func(context.Context, K, M)) (remove func()) {
	return h.Add(hooks.OnCreate, 0, func(ctx context.Context, key K, move *fsm.Move[M, S, E]) { hook(ctx, key, move.After) })
}

// Admit holds an event or a creation back while its key's hooks are far behind, so
// that a stuck hook cannot use up memory.
func (h *Hooks[K, M, S, E]) Admit(ctx context.Context, key K) (hooks.Caller, error) {
	caller, admitted := h.Keyed.Admit(ctx, key)
	if admitted {
		return caller, nil
	}
	return caller, cmp.Or(h.Usable(ctx), sentinel.Explain(fsm.ErrBusy, fmt.Sprintf("store: %v: too many moves are waiting for their hooks", key)))
}

// Push queues what the hooks or the error handler are to hear of c, if anything.
// Call it while the entry is locked, which is what puts hooks in commit order. If
// the commit is still to come, set held and release the ticket afterwards.
func (h *Hooks[K, M, S, E]) Push(ctx context.Context, key K, caller hooks.Caller, c *Change[M, S, E], held bool) *hooks.Ticket[K, fsm.Move[M, S, E], S] {
	notice := hooks.Notice{Created: c.Cause == Created, Held: held}
	if c.Problem != nil {
		notice.Err = fmt.Errorf("store: %v: %w", key, c.Problem)
	} else if c.Move.Ignored || c.Cause == Overridden {
		return nil
	}
	return h.Keyed.Push(ctx, key, caller, &c.Move, notice)
}

// Parts implements hooks.Store.
func (*Hooks[K, M, S, E]) Parts(move *fsm.Move[M, S, E]) (exited, entered []S, steps []fsm.Move[M, S, E]) {
	return move.Exited, move.Entered, move.Steps
}

// Aborted implements hooks.Store.
func (*Hooks[K, M, S, E]) Aborted(key K, hook string, move *fsm.Move[M, S, E], recovered any) error {
	if event := fsm.Event(move.Event); event != nil {
		hook += ", after " + event.EventName()
	}
	return fmt.Errorf("store: %v: %s: %w", key, hook, Aborted(recovered))
}

// Report passes on an error that no caller is there to receive. The handler is
// the user's code, so no lock may be held.
func (h *Hooks[K, M, S, E]) Report(ctx context.Context, err error) {
	defer func() {
		if p := recover(); p != nil {
			logError(ctx, fmt.Errorf("store: the error handler panicked (%v) on: %w", p, err))
		}
	}()
	h.onError(ctx, err)
}
