package fsm

import (
	"context"
	"errors"
	"log/slog"
)

// LogMoves returns a hook for [Instance.OnMove] that logs each move at level
// Info, with the attributes machine, event, from, to and version. It leaves out
// data and arguments, which may be large or secret. A nil logger stands for
// [slog.Default].
func LogMoves[M Machine[S], S State, E Event](def *Definition[M, S, E], logger *slog.Logger) func(context.Context, Move[M, S, E]) {
	return func(ctx context.Context, move Move[M, S, E]) {
		logger := logger
		if logger == nil {
			logger = slog.Default()
		}
		logger.LogAttrs(ctx, slog.LevelInfo, "move",
			slog.String("machine", def.Name()),
			slog.String("event", move.Event.EventName()),
			slog.String("from", move.Before.State().String()),
			slog.String("to", move.After.State().String()),
			slog.Uint64("version", move.After.Version()))
	}
}

// logError is the default error handler.
func logError(ctx context.Context, err error) {
	attrs := []slog.Attr{slog.Any("error", err)}
	if panicked, ok := errors.AsType[*PanicError](err); ok {
		attrs = append(attrs, slog.String("stack", string(panicked.Stack)))
	}
	slog.LogAttrs(ctx, slog.LevelError, "fsm: a hook or a timeout failed", attrs...)
}
