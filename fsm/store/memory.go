package store

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/hooks"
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
	engine  engine.Engine[M, S, E]
	policy  Policy
	hooks   *hooks.Runner[Key, M, S, E]
	waiters watch.Set[Key, notice[M, S]]
	// life ends, under mu, when the store is closed.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup

	// mu guards what follows, and every slot. The spec's expressions run
	// under it, being pure. No other code of the user's does.
	mu         sync.Mutex
	all        scope[M, S]
	namespaces map[string]*namespace[M, S]
	// seq numbers the creations and the finishes.
	seq uint64
	// A live slot is in deadlines and a finished one in expiries, if at all.
	deadlines, expiries ordered.Heap[*slot[M, S]]
	timer               *time.Timer
	timerAt             engine.Micros
}

// NewMemory returns an empty store for the machines of def.
func NewMemory[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], options MemoryOptions) *Memory[M, S, E] {
	life, end := context.WithCancel(context.Background())
	return &Memory[M, S, E]{
		engine:     engine.Engine[M, S, E]{Definition: def, Encoded: options.History},
		policy:     options.Policy,
		hooks:      hooks.NewRunner[Key, M, S, E](life, options.OnError),
		life:       life,
		end:        end,
		namespaces: map[string]*namespace[M, S]{},
		timerAt:    engine.Never,
	}
}

// OnMove implements [Store].
func (s *Memory[M, S, E]) OnMove(hook Hook[M, S, E]) (remove func()) {
	return s.hooks.Add(hooks.Move, 0, hook)
}

// OnEnter implements [Store].
func (s *Memory[M, S, E]) OnEnter(state S, hook Hook[M, S, E]) (remove func()) {
	return s.hooks.Add(hooks.Enter, state, hook)
}

// OnExit implements [Store].
func (s *Memory[M, S, E]) OnExit(state S, hook Hook[M, S, E]) (remove func()) {
	return s.hooks.Add(hooks.Exit, state, hook)
}

// Close implements [Store]. Its error is always nil.
func (s *Memory[M, S, E]) Close() error {
	s.mu.Lock()
	s.end()
	if s.timer != nil {
		s.timer.Stop()
	}
	s.mu.Unlock()
	s.background.Wait()
	return nil
}

// An aftermath is what an operation on one key leaves to be done once the lock
// is released, because it runs the user's code.
type aftermath struct {
	key      Key
	hooked   bool
	problems []error
}

// lock starts an operation on a key. Unless it fails, unlock must follow.
func (s *Memory[M, S, E]) lock(ctx context.Context, key Key) error {
	if err := request.CheckKey(key.Namespace, key.ID); err != nil {
		return err
	}
	s.mu.Lock()
	err := s.usable(ctx)
	if err != nil {
		s.mu.Unlock()
	}
	return err
}

func (s *Memory[M, S, E]) usable(ctx context.Context) error {
	if s.life.Err() != nil {
		return ErrClosed
	}
	return ctx.Err()
}

func (s *Memory[M, S, E]) unlock(after *aftermath) {
	s.mu.Unlock()
	s.finish(after)
}

func (s *Memory[M, S, E]) finish(after *aftermath) {
	for _, problem := range after.problems {
		s.hooks.Report(fmt.Errorf("store: %v: %w", after.key, problem))
	}
	if after.hooked {
		s.hooks.Run(after.key)
	}
}

func about(kind error, key Key) error { return fmt.Errorf("%w: %v", kind, key) }
