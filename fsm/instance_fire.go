package fsm

import (
	"cmp"
	"context"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
	"github.com/fsmkit/fsmkit/fsm/internal/lock"
)

// Fire moves the machine by e, after any timeouts that are due. It returns nil
// if the move was committed or ignored. Otherwise e has changed nothing, and
// the error is the machine's refusal, ctx's error, [ErrClosed] or [ErrBusy].
//
// A Fire that finds no hooks running runs those of its move, and until ctx ends
// those of the moves that they fire. Any other, such as one made by a hook,
// returns after its commit and leaves its hooks in the backlog.
//
// A panic in one of the spec's expressions reaches the caller, and leaves the
// instance as it was.
func (in *Instance[M, S, E]) Fire(ctx context.Context, e E) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed || in.moving || in.needsTime || len(in.watchers) > 0 {
		return in.fire(ctx, e, nil)
	}
	// If nobody needs to see the move, it is made in place.
	if !in.hooks.HasHooks() {
		return in.def.code.Fire(&in.machine, e)
	}
	if !in.queue.Idle() {
		return in.fire(ctx, e, nil)
	}
	// There is nothing to wait for.
	ticket, move := in.ticket()
	if err := in.def.moves.MoveInto(move, in.machine, e); err != nil || move.Ignored {
		in.hooks.Discard(ticket)
		return err
	}
	in.machine = move.After
	in.hooks.RunAtOnce(ctx, &in.queue, ticket)
	return nil
}

// FireIf is like [Instance.Fire], but shows the move to f before committing
// it. If f returns an error, which FireIf returns as it is, or if f panics, the
// machine is unchanged. If f returns nil the move is committed, even if ctx has
// ended or the instance has been closed meanwhile. That makes f the place for
// work that may fail, and for a check of the version.
//
// f is called once for a move that is accepted or ignored, and not for one that
// is refused. Other events and timeouts wait for it, in order of arrival, so of
// the instance's methods it may call only Current.
func (in *Instance[M, S, E]) FireIf(ctx context.Context, e E, f func(Move[M, S, E]) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.fire(ctx, e, f)
}

// Override replaces the machine with m, at the next version, to mend what no event can. A state that
// is active before and after keeps its clocks, fired or not, unless a date has changed. A state that becomes
// active starts its clocks. Waiters see the new machine, and no hook runs. A zero machine is [ErrInvalid].
func (in *Instance[M, S, E]) Override(ctx context.Context, m M) error {
	def := in.def.plain
	if m.State() == 0 {
		return def.Invalid("an override needs a machine made by its constructor, not a zero value")
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if err := in.takeTurn(ctx); err != nil {
		return err
	}
	defer in.endTurn(ctx, in.hooks.Caller(ctx, &in.queue))
	if err := in.usable(ctx); err != nil {
		return err
	}
	before := fsmimpl.Box(&in.machine)
	move := def.Replace(before, def.AppendStates(nil, before), def.WithVersion(fsmimpl.Box(&m), before.Version()+1))
	in.clocks.planned.Copy(&in.clocks.current)
	def.Adopt(&in.clocks.planned, &move, time.Now())
	in.clocks.adopt()
	in.machine = fsmimpl.Unbox[M](move.After)
	in.showWatchers()
	return nil
}

func (in *Instance[M, S, E]) fire(ctx context.Context, e E, f func(Move[M, S, E]) error) error {
	in.paused = false
	caller := in.hooks.Caller(ctx, &in.queue)
	var waiting bool
	defer in.setWaiting(&waiting, false)
	var began time.Time
	for {
		if err := in.try(ctx, caller, e, f, &waiting); err != nil || !waiting {
			return err
		}
		if began.IsZero() {
			began = time.Now()
		}
		if !in.closed && !in.hooks.AwaitRoom(ctx, &in.queue, began) {
			return cmp.Or(ctx.Err(), ErrBusy)
		}
	}
}

// setWaiting records whether an event is waiting for room in the backlog.
func (in *Instance[M, S, E]) setWaiting(waiting *bool, now bool) {
	switch {
	case *waiting == now:
	case now:
		in.clocks.eventsWaiting++
	default:
		in.clocks.eventsWaiting--
		in.setTimer()
	}
	*waiting = now
}

// try takes one turn at moving the machine. If the backlog is full it sets waiting
// and gives the turn up, since the hook that holds things up may be next in line.
func (in *Instance[M, S, E]) try(ctx context.Context, caller hooks.Caller, e E, f func(Move[M, S, E]) error, waiting *bool) error {
	if err := in.takeTurn(ctx); err != nil {
		return err
	}
	defer in.endTurn(ctx, caller)
	if err := in.usable(ctx); err != nil {
		return err
	}
	if in.timed {
		in.fireDue(ctx, caller)
	}
	in.setWaiting(waiting, !in.hooks.RoomForEvent(ctx, &in.queue))
	if *waiting {
		return nil
	}
	return in.move(ctx, caller, e, false, f)
}

// takeTurn waits for the right to move. Unless it fails, endTurn must follow.
func (in *Instance[M, S, E]) takeTurn(ctx context.Context) error {
	if in.closed {
		return ErrClosed
	}
	if in.moving {
		if err := in.forTurn.Wait(ctx, &in.mu); err != nil {
			return err
		}
	}
	in.moving = true
	return nil
}

func (in *Instance[M, S, E]) usable(ctx context.Context) error {
	if in.closed {
		return ErrClosed
	}
	return ctx.Err()
}

// endTurn passes on the right to move, and runs the hooks.
func (in *Instance[M, S, E]) endTurn(ctx context.Context, caller hooks.Caller) {
	in.moving = in.forTurn.CallNext()
	in.hooks.OfferRoom(&in.queue)
	in.advanced()
	in.hooks.Run(ctx, &in.queue, caller)
}

// move fires e, which may be the event of the first deadline. It does all that can
// fail or panic before it calls f, so that work which f has done is never left
// without its move.
func (in *Instance[M, S, E]) move(ctx context.Context, caller hooks.Caller, e E, isTimeout bool, f func(Move[M, S, E]) error) error {
	if in.def.plain.FillsTime {
		e, _ = in.def.plain.FillTime(e, time.Now()).(E)
	}
	ticket, move := in.ticket()
	err := in.def.moves.MoveInto(move, in.machine, e)
	if err == nil && in.timed {
		in.planClocks(move, isTimeout)
	}
	if err == nil && f != nil {
		err = in.show(move, f)
		if err == nil && in.timed {
			in.planClocks(move, isTimeout) // they start when f is done
		}
	}
	if err == nil && in.timed {
		in.clocks.adopt()
	}
	if err != nil || move.Ignored {
		in.hooks.Discard(ticket)
		return err
	}
	in.machine = move.After
	in.showWatchers()
	in.hooks.Push(ctx, &in.queue, caller, ticket)
	return nil
}

func (in *Instance[M, S, E]) show(move *Move[M, S, E], f func(Move[M, S, E]) error) (err error) {
	lock.Without(&in.mu, func() { err = f(*move) })
	return err
}
