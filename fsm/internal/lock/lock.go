// Package lock has the ways in which the runtime lets go of a mutex: to wait in
// line, and to call a user's function. It imports only the standard library.
package lock

import (
	"context"
	"runtime"
	"slices"
	"sync"
)

// Without releases mu while f runs. However f ends, mu is held again, so the
// caller's deferred functions can rely on it.
//
//go:noinline
func Without(mu *sync.Mutex, f func()) {
	mu.Unlock()
	defer mu.Lock()
	f()
}

// mark is the address that is on a goroutine's stack while [Without] calls its
// function. There is only one, because Without is never inlined.
var mark = func() uintptr {
	var mu sync.Mutex
	var caller [1]uintptr
	mu.Lock()
	Without(&mu, func() { runtime.Callers(2, caller[:]) })
	return caller[0]
}()

// Reentered reports whether the calling goroutine is inside a call of
// [Without], on any mutex. It reads the stack, since a goroutine has no other
// mark, so keep it off the paths that must be fast.
func Reentered() bool {
	var stack [64]uintptr
	for skip := 0; ; skip += len(stack) {
		n := runtime.Callers(skip, stack[:])
		if found := slices.Contains(stack[:n], mark); found || n < len(stack) {
			return found
		}
	}
}

// A Line is a condition variable that is fair and heeds a context. The mutex
// given to Wait guards it. The zero value is an empty line.
type Line struct {
	waiting []chan error
}

// Wait joins the end of the line and releases mu until it is called. It
// returns what it was called with, or ctx's error if it left without a call.
func (l *Line) Wait(ctx context.Context, mu *sync.Mutex) (err error) {
	call := make(chan error, 1)
	l.waiting = append(l.waiting, call)
	mu.Unlock()
	select {
	case err = <-call:
		mu.Lock()
		return err
	case <-ctx.Done():
		mu.Lock()
	}
	place := slices.Index(l.waiting, call)
	if place < 0 {
		return <-call // nobody else will get this call, so it must not be lost
	}
	l.waiting = slices.Delete(l.waiting, place, place+1)
	return ctx.Err()
}

// CallNext ends the longest wait with nil, and reports whether there was one.
func (l *Line) CallNext() bool {
	if len(l.waiting) == 0 {
		return false
	}
	l.waiting[0] <- nil
	l.waiting = l.waiting[1:]
	return true
}

// CallAll ends every wait with err.
func (l *Line) CallAll(err error) {
	for _, call := range l.waiting {
		call <- err
	}
	l.waiting = nil
}
