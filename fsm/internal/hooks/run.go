package hooks

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/fsm/internal/lock"
)

// Once its own are done, a caller runs the hooks of at most maxOthers other
// moves, and begins none after othersTime. That spares a goroutine when a few
// quick ones have piled up.
const (
	maxOthers  = 64
	othersTime = 10 * time.Millisecond
)

// A Caller names an operation, together with all that its hooks go on to fire.
// The zero Caller is nobody, as for a timeout that fires by itself.
type Caller struct {
	// counter tells the callers of different dispatchers apart.
	counter *uint64
	number  uint64
}

// Caller names the operation that is about to move q's machine under ctx. It must
// be called on that operation's goroutine.
func (d *Dispatcher) Caller(ctx context.Context, q *Queue) Caller {
	if hook := runningHookOf(ctx); hook != nil && hook.caller != (Caller{}) {
		return hook.caller
	}
	// A hook may fire under any context, and then only the stack shows it.
	if q.current != nil && q.isOwn(q.current) && lock.Reentered() {
		return q.runner
	}
	d.callers++
	return Caller{&d.callers, d.callers}
}

func (q *Queue) ready() bool { return q.len > 0 && !q.first.held }

// Run runs the hooks of caller's moves, unless q's are being run already. It goes
// on with the moves that those hooks fire until ctx ends, and with a few of other
// callers'. It leaves the rest to a goroutine.
func (d *Dispatcher) Run(ctx context.Context, q *Queue, caller Caller) {
	if q.running || !q.ready() {
		return
	}
	q.running, q.runner, q.own = true, caller, 0
	var share share
	for t, place := q.first, 1; t != nil; t, place = t.next, place+1 {
		if q.isOwn(t) {
			q.own++
			share.owed = place
		}
	}
	d.runShare(ctx, q, &share)
}

// RunAtOnce is Caller, Push and Run for an idle queue, which t then need not join.
func (d *Dispatcher) RunAtOnce(ctx context.Context, q *Queue, t *Ticket) {
	d.choose(t)
	if len(t.calls) == 0 {
		d.Discard(t)
		return
	}
	d.stamp(ctx, d.Caller(ctx, q), t)
	q.running, q.current, q.runner, q.own = true, t, t.caller, 0
	d.runShare(ctx, q, &share{})
}

// A share is how much of a queue one caller runs.
type share struct {
	// owed counts the tickets up to the last of the operation's own moves.
	owed int
	// others counts those it has run with none of its own left, and began is when
	// it came to the first.
	others int
	began  time.Time
}

// takes reports whether the caller runs one more ticket.
func (s *share) takes(ctx context.Context, own int) bool {
	switch {
	case s.owed > 0:
		s.owed--
		return true
	case ctx.Err() != nil:
		return false
	case own > 0:
		return true
	case s.others == 0:
		s.began = time.Now()
	}
	s.others++
	return s.others <= maxOthers && time.Since(s.began) < othersTime
}

func (d *Dispatcher) runShare(ctx context.Context, q *Queue, share *share) {
	returned := false
	defer func() {
		// A hook has called runtime.Goexit, or the error handler has panicked. The
		// goroutine finishes its share on its way out.
		if !returned {
			d.runShare(ctx, q, share)
		}
	}()
	for q.current != nil || q.ready() && share.takes(ctx, q.own) {
		d.runOne(q)
	}
	returned, q.running, q.runner = true, false, Caller{}
	if q.len > 0 {
		d.Start(q)
	}
	d.rest(q)
}

// runOne finishes the current ticket, or else runs the next.
func (d *Dispatcher) runOne(q *Queue) {
	if q.current == nil {
		d.pop(q)
	}
	d.deliver(q.current)
	if ctx, ok := q.current.ctx.(*hookContext); ok {
		ctx.over.Store(true)
	}
	d.Discard(q.current)
	q.current = nil
}

func (d *Dispatcher) rest(q *Queue) {
	if q.len == 0 {
		q.WakeAll()
	}
	d.Owner.Advanced(q)
}

// MaxGoroutines is how many queues a dispatcher works through at once with no caller.
const MaxGoroutines = 256

// Start runs q's hooks on a goroutine, unless they are being run already.
func (d *Dispatcher) Start(q *Queue) {
	if q.running || !q.ready() {
		return
	}
	q.running = true
	if d.goroutines == MaxGoroutines {
		d.waiting = append(d.waiting, q)
		return
	}
	d.goroutines++
	go d.runAll(q)
}

// runAll runs the hooks of q, and then those of the queues that wait for a goroutine.
func (d *Dispatcher) runAll(q *Queue) {
	d.Mu.Lock()
	defer d.Mu.Unlock()
	defer func() {
		if q.current != nil { // a hook has called runtime.Goexit
			go d.runAll(q)
		}
	}()
	for {
		for q.current != nil || q.ready() {
			d.runOne(q)
		}
		q.running = false
		if len(d.waiting) == 0 {
			d.goroutines--
			d.rest(q)
			return
		}
		d.rest(q)
		q, d.waiting = d.waiting[0], d.waiting[1:]
	}
}
