package fsm

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm/internal/lock"
)

// A notice is a committed move and its hooks, or an error for the handler.
type notice[M Machine[S], S State, E Event] struct {
	ctx   context.Context
	move  Move[M, S, E]
	hooks []*hook[M, S, E]
	begun int // how many of hooks have been called
	err   error
	next  *notice[M, S, E]
}

// A backlog is a queue of notices. It is a list, so that a burst leaves no
// memory behind, with one spare, so that a move at a time allocates nothing.
type backlog[M Machine[S], S State, E Event] struct {
	first, last, spare *notice[M, S, E]
	len                int
}

// push adds an empty notice, for the caller to fill in.
func (b *backlog[M, S, E]) push() *notice[M, S, E] {
	n := b.spare
	b.spare = nil
	if n == nil {
		n = new(notice[M, S, E])
	}
	if b.len == 0 {
		b.first = n
	} else {
		b.last.next = n
	}
	b.last = n
	b.len++
	return n
}

func (b *backlog[M, S, E]) pop() *notice[M, S, E] {
	n := b.first
	b.first = n.next
	b.len--
	return n
}

func (b *backlog[M, S, E]) recycle(n *notice[M, S, E]) {
	*n = notice[M, S, E]{hooks: n.hooks[:0]}
	b.spare = n
}

func (in *Instance[M, S, E]) hasRoom() bool { return in.backlog.len < in.backlogSize }

// hasRoomForCaller keeps a second share of the backlog for hooks. Without it,
// other goroutines could fill the backlog under a hook that fires an event,
// and that hook would wait in vain, since only its return can make room.
func (in *Instance[M, S, E]) hasRoomForCaller() bool {
	return in.hasRoom() || in.backlog.len-in.backlogSize < in.backlogSize && lock.Reentered()
}
