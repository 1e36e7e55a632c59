// Package failure turns a call of the user's code that did not return into an
// error, and logs the errors that have no caller. It imports only the standard
// library.
//
// Package fsm imports this one, so fsm.PanicError comes in as a type parameter.
package failure

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
)

type panicFields = struct {
	Value any
	Stack []byte
}

type panicPointer[P any] interface {
	*P
	error
}

// ErrGoexit is the failure of a call that ended its goroutine.
var ErrGoexit = errors.New("runtime.Goexit was called")

// Aborted returns the error for a call that did not return, given the result of
// recover. Call it in the deferred function, where the stack is still the call's.
func Aborted[P ~panicFields, E panicPointer[P]](recovered any) error {
	if recovered == nil {
		return ErrGoexit
	}
	return E(&P{Value: recovered, Stack: debug.Stack()})
}

// Logger returns the default error handler, which logs under message.
func Logger[P ~panicFields, E panicPointer[P]](message string) func(context.Context, error) {
	return func(ctx context.Context, err error) {
		attrs := []slog.Attr{slog.Any("error", err)}
		if panicked, ok := errors.AsType[E](err); ok {
			attrs = append(attrs, slog.String("stack", string(panicFields(*panicked).Stack)))
		}
		slog.LogAttrs(ctx, slog.LevelError, message, attrs...)
	}
}
