package lock_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/fsmkit/fsmkit/fsm/internal/lock"
)

func TestReenteredIsTrueOnlyOnTheGoroutineInside(t *testing.T) {
	var mu sync.Mutex
	mu.Lock()
	defer mu.Unlock()
	lock.Without(&mu, func() {
		other := make(chan bool)
		go func() { other <- lock.Reentered() }()
		if here, there := lock.Reentered(), <-other; !here || there {
			t.Errorf("Reentered = %t inside and %t on another goroutine", here, there)
		}
	})
	if lock.Reentered() {
		t.Error("Reentered is true afterwards")
	}
}

// A call that races a cancellation must be either received or never made,
// since it may be handing over the right to move a machine.
func TestACallIsNeverLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var line lock.Line
		for range 200 {
			ctx, cancel := context.WithCancel(t.Context())
			result := make(chan error)
			go func() {
				mu.Lock()
				err := line.Wait(ctx, &mu)
				mu.Unlock()
				result <- err
			}()
			synctest.Wait()
			cancel()
			mu.Lock()
			called := line.CallNext()
			mu.Unlock()
			if err := <-result; called == errors.Is(err, context.Canceled) {
				t.Fatalf("CallNext = %t, and Wait = %v", called, err)
			}
		}
	})
}
