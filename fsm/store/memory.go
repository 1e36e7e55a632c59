package store

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
	"github.com/fsmkit/fsmkit/fsm/store/internal/addon"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/ordered"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
	"github.com/fsmkit/fsmkit/fsm/store/internal/watch"
)

// MemoryOptions configures a [Memory]. The zero value is valid.
type MemoryOptions struct {
	// Policy is the default for new entries.
	Policy Policy
	// History keeps every entry's history. Values and events then pass
	// through JSON, as they do in a SQL store: transient fields are dropped,
	// and what cannot be encoded is refused.
	History bool
	// OnError receives the errors that have no caller: a hook's panic, and a
	// timeout that cannot fire. The default logs them with log/slog.
	OnError func(context.Context, error)
}

// Memory is the [Store] for one process, with nothing to set up and nothing
// kept after it ends. It has one timer, and no goroutine while it is idle.
type Memory[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	linkHolder
	engine  *engine.Engine[M, S, E]
	policy  Policy
	hooks   *engine.Hooks[Key, M, S, E]
	waiters watch.Set[Key, notice[M, S]]
	// life ends, under mu, when the store is closed.
	life context.Context
	end  context.CancelFunc

	// mu guards what follows, and every slot. The spec's expressions run
	// under it, being pure. No other code of the user's does.
	mu         sync.Mutex
	all        scope
	namespaces map[string]*namespace[M, S]
	// seq numbers the creations and the finishes, and numbered holds the slots by
	// those numbers.
	seq      uint64
	numbered map[uint64]*slot[M, S]
	// A live slot is in deadlines and a finished one in expiries, if at all.
	deadlines, expiries ordered.Heap[*slot[M, S]]
	timer               *time.Timer
	timerAt             engine.Micros
}

// NewMemory returns an empty store for the machines of def.
func NewMemory[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], options MemoryOptions) *Memory[M, S, E] {
	life, end := context.WithCancel(context.Background())
	s := &Memory[M, S, E]{
		engine:     engine.New(def, options.History),
		policy:     options.Policy,
		hooks:      engine.NewHooks[Key, M, S, E](life, ErrClosed, options.OnError),
		life:       life,
		end:        end,
		namespaces: map[string]*namespace[M, S]{},
		numbered:   map[uint64]*slot[M, S]{},
		timerAt:    engine.Never,
	}
	s.engine.Tracer = &addon.LinkOf(&s.linkHolder).Tracer
	return s
}

// linkHolder keeps the embedded field unexported.
type linkHolder = addon.Holder

// OnCreate implements [Store].
func (s *Memory[M, S, E]) OnCreate(hook func(ctx context.Context, key Key, m M)) (remove func()) {
	return s.hooks.OnCreate(hook)
}

// OnMove implements [Store].
func (s *Memory[M, S, E]) OnMove(hook Hook[M, S, E]) (remove func()) {
	return s.hooks.On(hooks.OnMove, 0, hook)
}

// OnEnter implements [Store].
func (s *Memory[M, S, E]) OnEnter(state S, hook Hook[M, S, E]) (remove func()) {
	return s.hooks.On(hooks.OnEnter, state, hook)
}

// OnExit implements [Store].
func (s *Memory[M, S, E]) OnExit(state S, hook Hook[M, S, E]) (remove func()) {
	return s.hooks.On(hooks.OnExit, state, hook)
}

// Close implements [Store]. Its error is always nil.
func (s *Memory[M, S, E]) Close() error {
	s.mu.Lock()
	s.end()
	if s.timer != nil {
		s.timer.Stop()
	}
	s.mu.Unlock()
	s.hooks.Close()
	return nil
}

// An operation is one call of a method on one key.
type operation struct {
	ctx    context.Context
	key    Key
	caller hooks.Caller
	// now is the time once it has the lock.
	now engine.Micros
	// admitted means that it has waited for room among the key's hooks.
	admitted bool
}

// lock starts an operation that adds no move of its own. Unless it fails, unlock
// must follow.
func (s *Memory[M, S, E]) lock(op *operation) error {
	if err := request.CheckKey(op.key.Namespace, op.key.ID); err != nil {
		return err
	}
	if !op.admitted {
		op.caller = s.hooks.Caller(op.ctx, op.key)
	}
	s.mu.Lock()
	if err := s.hooks.Usable(op.ctx); err != nil {
		s.mu.Unlock()
		return err
	}
	op.now = engine.Now()
	return nil
}

// admit is lock for an event or a creation.
func (s *Memory[M, S, E]) admit(op *operation) (err error) {
	if op.caller, err = s.hooks.Admit(op.ctx, op.key); err != nil {
		return err
	}
	op.admitted = true
	return s.lock(op)
}

// unlock ends an operation, and runs its hooks.
func (s *Memory[M, S, E]) unlock(op *operation) {
	s.mu.Unlock()
	s.hooks.Run(op.ctx, op.key, op.caller)
}

func about(kind error, key Key) error { return fmt.Errorf("%w: %v", kind, key) }
