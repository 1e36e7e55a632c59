package core

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// keyedLocks has a lock for each key, which costs nothing while nobody wants it.
type keyedLocks struct {
	mu    sync.Mutex
	locks map[Key]*keyedLock
}

type keyedLock struct {
	held  chan struct{}
	users int
}

// lock waits for the callers that came first, and reports whether there were any.
func (k *keyedLocks) lock(ctx context.Context, key Key) (release func(), waited bool, err error) {
	k.mu.Lock()
	l := k.join(key)
	waited = l.users > 1
	k.mu.Unlock()
	select {
	case l.held <- struct{}{}:
		return func() { k.release(key, l) }, waited, nil
	case <-ctx.Done():
		k.leave(key, l)
		return nil, waited, ctx.Err()
	}
}

// tryLock returns nil if anyone else has or wants the lock.
func (k *keyedLocks) tryLock(key Key) (release func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.locks[key] != nil {
		return nil
	}
	l := k.join(key)
	l.held <- struct{}{}
	return func() { k.release(key, l) }
}

func (k *keyedLocks) join(key Key) *keyedLock {
	if k.locks == nil {
		k.locks = map[Key]*keyedLock{}
	}
	if k.locks[key] == nil {
		k.locks[key] = &keyedLock{held: make(chan struct{}, 1)}
	}
	k.locks[key].users++
	return k.locks[key]
}

func (k *keyedLocks) release(key Key, l *keyedLock) {
	<-l.held
	k.leave(key, l)
}

func (k *keyedLocks) leave(key Key, l *keyedLock) {
	k.mu.Lock()
	defer k.mu.Unlock()
	l.users--
	if l.users == 0 {
		delete(k.locks, key)
	}
}

// keys returns those that are locked.
func (k *keyedLocks) keys() []Key {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Collect(maps.Keys(k.locks))
}
