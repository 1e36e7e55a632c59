package core

import "sync/atomic"

// A signal wakes all who wait for it. While nobody does, raising it costs one load.
type signal struct{ raised atomic.Pointer[chan struct{}] }

// next returns a channel that is closed when the signal is next raised.
func (s *signal) next() <-chan struct{} {
	for {
		if waiting := s.raised.Load(); waiting != nil {
			return *waiting
		}
		if fresh := make(chan struct{}); s.raised.CompareAndSwap(nil, &fresh) {
			return fresh
		}
	}
}

func (s *signal) raise() {
	if s.raised.Load() == nil {
		return
	}
	if waiting := s.raised.Swap(nil); waiting != nil {
		close(*waiting)
	}
}

// Committed returns a channel that is closed once this store has next committed a change to an entry.
func (s *Store) Committed() <-chan struct{} { return s.committed.next() }

// Nudged returns a channel that is closed at the next [Store.Nudge].
func (s *Store) Nudged() <-chan struct{} { return s.nudged.next() }
