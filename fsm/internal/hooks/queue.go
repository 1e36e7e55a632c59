package hooks

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/fsm/internal/lock"
)

// A Queue holds the moves of one machine whose hooks have yet to run. It is a
// list, so that a burst leaves no memory behind. The zero Queue is empty.
type Queue struct {
	key *Key

	first, last *Ticket
	len         int
	// room holds the events that wait for the queue to shrink.
	room lock.Line

	// running is whether some goroutine is working through the queue, and current
	// is the ticket that it is at.
	running bool
	current *Ticket
	// runner is the operation whose goroutine that is, or zero for one of the
	// dispatcher's. own counts its tickets that are still queued.
	runner Caller
	own    int
}

// Idle reports whether no hook of q's is running or waiting.
func (q *Queue) Idle() bool { return !q.running && q.len == 0 }

// A Ticket is a place in a queue: a move and its hooks, or an error to report.
type Ticket struct {
	// Move is nil in the ticket of an error.
	Move Move

	ctx    context.Context
	caller Caller
	calls  []call
	begun  int
	err    error
	// held keeps the ticket, and all behind it, from running.
	held bool
	next *Ticket
}

// Spare returns a ticket that has been used and cleared, or nil.
func (d *Dispatcher) Spare() *Ticket {
	t := d.spare
	d.spare = nil
	return t
}

// Discard takes back a ticket that is not in a queue.
func (d *Dispatcher) Discard(t *Ticket) {
	if t.Move == nil {
		return
	}
	t.Move.Clear()
	t.ctx, t.calls, t.begun, t.err, t.held, t.next = nil, t.calls[:0], 0, nil, false, nil
	d.spare = t
}

// Push queues the hooks that there are now for t's move, which caller made under
// ctx. If there are none it discards t and returns false.
func (d *Dispatcher) Push(ctx context.Context, q *Queue, caller Caller, t *Ticket) bool {
	d.choose(t)
	return d.push(ctx, q, caller, t)
}

func (d *Dispatcher) push(ctx context.Context, q *Queue, caller Caller, t *Ticket) bool {
	if len(t.calls) == 0 && t.err == nil {
		d.Discard(t)
		return false
	}
	d.stamp(ctx, caller, t)
	if q.len == 0 {
		q.first = t
	} else {
		q.last.next = t
	}
	q.last = t
	q.len++
	if q.isOwn(t) {
		q.own++
	}
	return true
}

// stamp readies a ticket that has calls to make.
func (d *Dispatcher) stamp(ctx context.Context, caller Caller, t *Ticket) {
	t.ctx, t.caller = d.contextFor(ctx, caller), caller
	d.unbegun += max(len(t.calls), 1)
}

// PushError queues an error for the handler, in its place among the hooks.
func (d *Dispatcher) PushError(ctx context.Context, q *Queue, caller Caller, err error) {
	t := &Ticket{err: err}
	d.push(ctx, q, caller, t)
}

func (d *Dispatcher) pop(q *Queue) {
	q.current, q.first = q.first, q.first.next
	q.len--
	if q.len == 0 {
		q.last = nil
	}
	if q.isOwn(q.current) {
		q.own--
	}
	d.OfferRoom(q)
	d.Owner.Advanced(q)
}

func (q *Queue) isOwn(t *Ticket) bool {
	return q.runner != Caller{} && t.caller == q.runner
}

// RoomForTimeout reports whether a timeout may fire by itself. It leaves an eighth
// of the backlog to events, so that a timeout that repeats cannot shut them out.
func (d *Dispatcher) RoomForTimeout(q *Queue) bool {
	return q.len < d.Backlog-d.Backlog/8
}

// RoomForEvent reports whether an event may be fired under ctx. Those that hooks
// fire have a second share. Without it, other goroutines could fill the backlog
// under such a hook, which would wait in vain, since only its return makes room.
func (d *Dispatcher) RoomForEvent(ctx context.Context, q *Queue) bool {
	return q.len < d.Backlog || q.len-d.Backlog < d.Backlog && (runningHookOf(ctx) != nil || lock.Reentered())
}

// AwaitRoom waits until q may have room. It returns false if the event has waited
// since began for as long as it may, or if ctx has ended.
func (d *Dispatcher) AwaitRoom(ctx context.Context, q *Queue, began time.Time) bool {
	if q.len < d.Backlog {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, d.BacklogWait-time.Since(began))
	defer cancel()
	return q.room.Wait(ctx, d.Mu) == nil
}

// OfferRoom wakes the event that has waited longest, if there is room for it. An
// operation calls it when it ends, in case it has not used the room it was given.
func (d *Dispatcher) OfferRoom(q *Queue) {
	if q.len < d.Backlog {
		q.room.CallNext()
	}
}

// WakeAll ends every AwaitRoom on q.
func (q *Queue) WakeAll() { q.room.CallAll(nil) }
