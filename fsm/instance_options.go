package fsm

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
)

// An InstanceOption is a setting for [NewInstance] or [RestoreInstance].
type InstanceOption func(*settings)

type settings struct {
	base        context.Context
	onError     func(context.Context, error)
	backlogSize int
	backlogWait time.Duration
	closeWait   time.Duration
	paused      bool
}

var defaultSettings = settings{
	base:        context.Background(),
	onError:     fsmimpl.ErrorLogger("fsm: a hook or a timeout failed"),
	backlogSize: hooks.DefaultBacklog,
	backlogWait: hooks.DefaultBacklogWait,
	closeWait:   hooks.DefaultCloseWait,
}

// Paused keeps timeouts from firing until [Instance.Start], so that hooks can
// be added before a deadline that is already due. The clocks run meanwhile.
func Paused() InstanceOption {
	return func(s *settings) { s.paused = true }
}

// OnError sets the function that is told of failures which have no
// caller to return to: a hook that panics, a timeout whose event panics or is
// refused, and timeouts that lead to one another without end. A panic comes as
// a [PanicError]. The handler runs as a hook does, and never at the same time
// as one. The default, which nil also selects, logs to [log/slog.Default].
func OnError(handler func(context.Context, error)) InstanceOption {
	if handler == nil {
		handler = defaultSettings.onError
	}
	return func(s *settings) { s.onError = handler }
}

// BaseContext gives its values to the hooks of timeouts and to the error handler, which have
// no caller's context. Its end is not passed on, and does not close the instance.
func BaseContext(ctx context.Context) InstanceOption {
	return func(s *settings) { s.base = context.WithoutCancel(ctx) }
}

// Backlog sets how many committed moves may be waiting for their hooks, at
// least 1, and how long an event waits for room before it fails with
// [ErrBusy]. The defaults are 1024 and one second. Events that hooks fire have
// room for as many moves again, so other callers cannot crowd them out.
// Timeouts leave an eighth of the room to events, and wait for as long as it takes.
func Backlog(moves int, wait time.Duration) InstanceOption {
	return func(s *settings) { s.backlogSize, s.backlogWait = max(moves, 1), wait }
}

// CloseWait sets how long [Instance.Close] waits for hooks and for a FireIf
// function. The default is ten seconds.
func CloseWait(wait time.Duration) InstanceOption {
	return func(s *settings) { s.closeWait = wait }
}
