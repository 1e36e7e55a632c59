package console

import (
	"errors"
	"log/slog"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

// patience is how long a task can hold up a page. After that, pages go out without its
// result, which the script brings in later.
const patience = time.Second

// A task is slow work that many requests share and that none can cancel.
type task[T any] struct {
	started time.Time
	// The rest is set once done is closed.
	done   chan struct{}
	ended  time.Time
	result T
	err    error
}

func start[T any](work func() (T, error)) *task[T] {
	t := &task[T]{started: time.Now(), done: make(chan struct{})}
	go func() {
		defer func() {
			if value := recover(); value != nil {
				t.err = &fsm.PanicError{Value: value}
			}
			if t.err != nil && !t.refused() {
				slog.Error("console: work in the background failed", "error", t.err)
			}
			t.ended = time.Now()
			close(t.done)
		}()
		t.result, t.err = work()
	}()
	return t
}

// wait reports whether the task has ended by the time that patience runs out.
func (t *task[T]) wait() bool {
	select {
	case <-t.done:
	case <-time.After(time.Until(t.started.Add(patience))):
	}
	return t.isDone()
}

// refused reports whether a task that has ended failed because of what the user asked for.
func (t *task[T]) refused() bool { return errors.Is(t.err, fsm.ErrInvalid) }

func (t *task[T]) isDone() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}
