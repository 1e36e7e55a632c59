package fsmimpl

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// A PanicError is a panic that was recovered. Users know it as fsm.PanicError.
type PanicError struct {
	// Value is what was passed to panic.
	Value any
	// Stack is the trace of the goroutine at the panic.
	Stack []byte
}

// Error returns the value of the panic, without the stack.
func (e *PanicError) Error() string { return fmt.Sprint("panic: ", e.Value) }

// Unwrap returns the value of the panic if it is an error, and otherwise nil.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// ErrGoexit is the failure of a call that ended its goroutine.
var ErrGoexit = errors.New("runtime.Goexit was called")

// Aborted returns the error for a call that did not return, given the result of
// recover. Call it in the deferred function, where the stack is still the call's.
func Aborted(recovered any) error {
	if recovered == nil {
		return ErrGoexit
	}
	return &PanicError{Value: recovered, Stack: debug.Stack()}
}

// Rescue turns a panic into an error, when deferred.
func Rescue(err *error) {
	if recovered := recover(); recovered != nil {
		*err = Aborted(recovered)
	}
}

// ErrorLogger returns the default error handler, which logs under message.
func ErrorLogger(message string) func(context.Context, error) {
	return func(ctx context.Context, err error) {
		attrs := []slog.Attr{slog.Any("error", err)}
		if panicked, ok := errors.AsType[*PanicError](err); ok {
			attrs = append(attrs, slog.String("stack", string(panicked.Stack)))
		}
		slog.LogAttrs(ctx, slog.LevelError, message, attrs...)
	}
}
