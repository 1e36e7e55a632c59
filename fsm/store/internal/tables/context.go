package tables

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// A txContext is the context of a transaction. It ends with its caller's, but not once
// hold has been called. So an operation that returns the context's error has changed
// nothing: a commit is not abandoned halfway, with its outcome unknown.
type txContext struct {
	caller, ctx context.Context
	cancel      context.CancelFunc
	stop        func() bool

	mu   sync.Mutex
	held bool
}

// newTxContext returns a context that release must end.
func newTxContext(caller context.Context, held bool) *txContext {
	t := &txContext{caller: caller, held: held}
	t.ctx, t.cancel = context.WithCancel(context.WithoutCancel(t.caller))
	t.stop = context.AfterFunc(t.caller, func() {
		if t.isHeld() {
			select {
			case <-t.ctx.Done():
			case <-time.After(batch.Grace):
			}
		}
		t.cancel()
	})
	return t
}

func (t *txContext) isHeld() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.held
}

// hold marks the point of no return. It fails if the caller's context has ended already.
func (t *txContext) hold() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.caller.Err(); err != nil && !t.held {
		return err
	}
	t.held = true
	return nil
}

func (t *txContext) release() {
	t.stop()
	t.cancel()
}

// explain replaces an error that the end of the context caused.
func (t *txContext) explain(err error) error {
	switch {
	case err == nil || t.caller.Err() == nil:
		return err
	case !t.isHeld():
		return t.caller.Err()
	case t.ctx.Err() != nil:
		return fmt.Errorf("%w: %s", batch.ErrGaveUp, err.Error())
	default:
		return err
	}
}
