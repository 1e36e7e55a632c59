package hooks

import (
	"context"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// The bounds on one key's backlog, which are those of an fsm.Instance.
const (
	maxBacklog  = 1024
	backlogWait = time.Second
	backlogPoll = 5 * time.Millisecond
)

// A queue holds the moves of one key whose hooks have yet to run.
type queue[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	tickets []*Ticket[M, S, E]
	running bool
}

// A Ticket is a move's place in its key's queue.
type Ticket[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	ctx       context.Context
	move      fsm.Move[M, S, E]
	decided   bool
	committed bool
}

// Admit holds an event back while its key's hooks are far behind, so that a
// stuck hook cannot use up memory. Hooks have a share of their own, since only
// their return makes room.
func (r *Runner[K, M, S, E]) Admit(ctx context.Context, key K) error {
	for waited := time.Duration(0); ; waited += backlogPoll {
		backlog := r.backlog(key)
		switch {
		case backlog < maxBacklog, backlog < 2*maxBacklog && ctx.Value(inHook{}) != nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case waited >= backlogWait:
			return sentinel.Explain(fsm.ErrBusy, fmt.Sprintf("store: %v: %d moves are waiting for their hooks", key, backlog))
		}
		time.Sleep(backlogPoll)
	}
}

func (r *Runner[K, M, S, E]) backlog(key K) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if q := r.queues[key]; q != nil {
		return len(q.tickets)
	}
	return 0
}

// Reserve queues a move that is about to be committed. Calling it while the
// entry is still locked is what puts hooks in commit order. It returns nil if
// there are no hooks; otherwise Decide and then Run must follow.
func (r *Runner[K, M, S, E]) Reserve(ctx context.Context, key K, move fsm.Move[M, S, E]) *Ticket[M, S, E] {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.hooks) == 0 {
		return nil
	}
	q := r.queues[key]
	if q == nil {
		q = &queue[M, S, E]{}
		r.queues[key] = q
	}
	ticket := &Ticket[M, S, E]{ctx: ctx, move: move}
	q.tickets = append(q.tickets, ticket)
	return ticket
}

// Decide records whether the ticket's move was committed.
func (r *Runner[K, M, S, E]) Decide(ticket *Ticket[M, S, E], committed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	ticket.decided, ticket.committed = true, committed
}

// Run runs the key's hooks until none is ready, unless they are being run.
func (r *Runner[K, M, S, E]) Run(key K) {
	r.mu.Lock()
	q := r.queues[key]
	if q == nil || q.running {
		r.mu.Unlock()
		return
	}
	q.running = true
	r.mu.Unlock()
	r.drain(key, q)
}

func (r *Runner[K, M, S, E]) drain(key K, q *queue[M, S, E]) {
	drained := false
	defer func() {
		if !drained { // a hook called runtime.Goexit, as t.Fatal does
			go r.drain(key, q)
		}
	}()
	for ticket := r.next(key, q); ticket != nil; ticket = r.next(key, q) {
		if ticket.committed {
			r.announce(ticket.ctx, key, ticket.move)
		}
	}
	drained = true
}

// next takes the first ticket if it is decided, and otherwise gives up the
// queue to whoever will decide it.
func (r *Runner[K, M, S, E]) next(key K, q *queue[M, S, E]) *Ticket[M, S, E] {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(q.tickets) == 0 {
		delete(r.queues, key)
		return nil
	}
	ticket := q.tickets[0]
	if !ticket.decided {
		q.running = false
		return nil
	}
	q.tickets[0] = nil
	q.tickets = q.tickets[1:]
	return ticket
}
