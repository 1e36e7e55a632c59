package fsm

import (
	"context"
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
