package fsm

import (
	"context"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
	"github.com/fsmkit/fsmkit/fsm/internal/timeouts"
)

// An instance drops a timeout that fails, since its spec cannot be mended while
// it lives.
var instanceTimeouts = timeouts.Rules{InARow: 1000, Rest: time.Second}

// instanceClocks is the deadlines of an instance, and the one timer that it has for them.
type instanceClocks struct {
	// planned is what a move under way will leave. It then changes places with current, and
	// move is used again, so that a move allocates nothing.
	current, planned fsmimpl.Clocks
	move             *fsmimpl.Move

	timer *time.Timer
	// timerAt is when the timer goes off, or zero if it is not set.
	timerAt time.Time

	// inARow counts the timeouts fired since none was last due. After too many,
	// rest is how long they pause, counted from when their hooks are done.
	inARow int
	rest   time.Duration
	// eventsWaiting counts the events that wait for room in the backlog. The timer
	// leaves that room to them, and they fire what is due.
	eventsWaiting int
}

func (c *instanceClocks) adopt() { c.current, c.planned = c.planned, c.current }

func (c *instanceClocks) stopTimer() {
	if !c.timerAt.IsZero() {
		c.timer.Stop()
		c.timerAt = time.Time{}
	}
}

func (in *Instance[M, S, E]) planClocks(move *Move[M, S, E], isTimeout bool) {
	c := &in.clocks
	if c.move == nil {
		c.move = new(fsmimpl.Move)
	}
	move.view(c.move)
	c.planned.Copy(&c.current)
	if isTimeout {
		in.def.plain.Spend(&c.planned, c.move.Before)
	}
	in.def.plain.Advance(&c.planned, c.move, time.Now)
}

// setTimer sets the timer for the first deadline, if that could fire. It is called
// after every change to the deadlines or to what holds them up. It never puts the
// timer back, since going off for nothing costs less than a reset for each move.
func (in *Instance[M, S, E]) setTimer() {
	c := &in.clocks
	if len(c.current.Running) == 0 || in.closed || in.paused {
		c.inARow, c.rest = 0, 0
		c.stopTimer()
		return
	}
	at := c.current.Running[0].At
	if c.rest > 0 {
		if !in.queue.Idle() || !c.timerAt.IsZero() {
			return
		}
		at = time.Now().Add(c.rest)
	}
	if !c.timerAt.IsZero() && !at.Before(c.timerAt) || c.eventsWaiting > 0 || !in.hooks.RoomForTimeout(&in.queue) {
		return
	}
	wait := max(time.Until(at), 0)
	c.timerAt = at
	if wait == 0 {
		c.timerAt = time.Now() // a deadline may be the zero time
	}
	if c.timer == nil {
		c.timer = time.AfterFunc(wait, in.onTimer)
	} else {
		c.timer.Reset(wait)
	}
}

// onTimer never waits. If a move is under way, its end sets the timer again.
func (in *Instance[M, S, E]) onTimer() {
	in.mu.Lock()
	defer in.mu.Unlock()
	c := &in.clocks
	// A call that began before a rest did is not the end of that rest.
	if !c.timerAt.IsZero() && !c.timerAt.After(time.Now()) {
		c.rest = 0
	}
	c.stopTimer()
	if in.closed || in.moving {
		return
	}
	defer func() {
		in.hooks.Start(&in.queue)
		in.setTimer()
	}()
	instanceTimeouts.FireDue(&dueTimeouts[M, S, E]{in: in}, &c.inARow)
}

// fireDue fires the timeouts that come before caller's event.
func (in *Instance[M, S, E]) fireDue(ctx context.Context, caller hooks.Caller) {
	if !in.due() {
		in.clocks.inARow = 0
		return
	}
	instanceTimeouts.FireDue(&dueTimeouts[M, S, E]{in, ctx, caller}, &in.clocks.inARow)
}

func (in *Instance[M, S, E]) due() bool {
	c := &in.clocks
	return len(c.current.Running) > 0 && c.rest == 0 && time.Until(c.current.Running[0].At) <= 0
}

// dueTimeouts is an instance as package timeouts sees it.
type dueTimeouts[M Machine[S], S State, E Event] struct {
	in *Instance[M, S, E]
	// ctx and caller are those of the event that the timeouts come before, if any.
	ctx    context.Context
	caller hooks.Caller
}

func (t *dueTimeouts[M, S, E]) Due() bool { return t.in.due() }

func (t *dueTimeouts[M, S, E]) HasRoom() bool {
	if t.ctx == nil {
		return t.in.clocks.eventsWaiting == 0 && t.in.hooks.RoomForTimeout(&t.in.queue)
	}
	return t.in.hooks.RoomForEvent(t.ctx, &t.in.queue)
}

func (t *dueTimeouts[M, S, E]) event() E {
	return t.in.clocks.current.Running[0].Timeout.Zero.(E)
}

func (t *dueTimeouts[M, S, E]) Names() (event, state string) {
	return t.event().EventName(), t.in.machine.State().String()
}

func (t *dueTimeouts[M, S, E]) Fire() error {
	return t.in.move(t.in.base, t.caller, t.event(), true, nil)
}

func (t *dueTimeouts[M, S, E]) PutOff(wait time.Duration, why error) {
	c := &t.in.clocks
	c.rest = wait
	if wait == 0 {
		t.in.def.plain.Spend(&c.current, fsmimpl.Box(&t.in.machine))
	}
	c.stopTimer()
	t.in.hooks.PushError(t.in.base, &t.in.queue, t.caller, fmt.Errorf("%s: %w", t.in.def.Name(), why))
}
