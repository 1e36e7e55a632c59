package sqlstore

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// commitGrace is how long a transaction that is past the point of no return
// may outlast its context. It only matters when the server stops answering.
const commitGrace = 30 * time.Second

// A tether ties a transaction to its caller's context until hold. So an
// operation that returns the context's error has changed nothing: a commit is
// not abandoned halfway, with its outcome unknown.
type tether struct {
	caller, ctx context.Context
	cancel      context.CancelFunc
	stop        func() bool

	mu   sync.Mutex
	held bool
}

func newTether(caller context.Context) *tether { return tie(&tether{caller: caller}) }

// outlast returns a tether that is held from the start.
func outlast(caller context.Context) *tether { return tie(&tether{caller: caller, held: true}) }

func tie(t *tether) *tether {
	t.ctx, t.cancel = context.WithCancel(context.WithoutCancel(t.caller))
	t.stop = context.AfterFunc(t.caller, func() {
		if t.isHeld() {
			select {
			case <-t.ctx.Done():
			case <-time.After(commitGrace):
			}
		}
		t.cancel()
	})
	return t
}

func (t *tether) isHeld() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.held
}

func (t *tether) hold() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.caller.Err(); err != nil && !t.held {
		return err
	}
	t.held = true
	return nil
}

func (t *tether) release() {
	t.stop()
	t.cancel()
}

// explain replaces an error that the end of the context caused.
func (t *tether) explain(err error) error {
	switch {
	case err == nil || t.caller.Err() == nil:
		return err
	case !t.isHeld():
		return t.caller.Err()
	case t.ctx.Err() != nil:
		// Not wrapped: it must not pass for the context's own error.
		return fmt.Errorf("sqlstore: gave up %v after the context ended, and a commit that was under way may have been made: %s", commitGrace, err.Error())
	default:
		return err
	}
}
