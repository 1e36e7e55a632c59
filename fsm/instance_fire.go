package fsm

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/fsm/internal/lock"
)

// Fire moves the machine by e, after any timeouts that are due. It returns nil
// if the move was committed or ignored. Otherwise e has changed nothing, and
// the error is the machine's refusal, ctx's error, [ErrClosed] or [ErrBusy].
//
// A Fire that finds no hooks running runs them until none is left, those of
// other callers' moves included. Any other, such as one made by a hook,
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
	if in.closed || in.moving || in.def.timed || len(in.hooks) > 0 || len(in.watchers) > 0 {
		return in.fire(ctx, e, nil)
	}
	// Nobody needs to see the move, so it is made in place.
	return in.def.code.Fire(&in.machine, e)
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

func (in *Instance[M, S, E]) fire(ctx context.Context, e E, f func(Move[M, S, E]) error) error {
	in.paused = false
	full, err := in.try(ctx, e, f)
	if !full {
		return err
	}
	patience, cancel := context.WithTimeout(ctx, in.backlogWait)
	defer cancel()
	for full {
		if !in.hasRoom() && !in.closed && in.forRoom.Wait(patience, &in.mu) != nil {
			if err := ctx.Err(); err != nil {
				return err
			}
			return ErrBusy
		}
		full, err = in.try(ctx, e, f)
	}
	return err
}

// try takes one turn at moving the machine. It gives the turn up if the
// backlog is full, since the hook that holds things up may be next in line.
func (in *Instance[M, S, E]) try(ctx context.Context, e E, f func(Move[M, S, E]) error) (full bool, err error) {
	if in.closed {
		return false, ErrClosed
	}
	if in.moving {
		if err := in.forTurn.Wait(ctx, &in.mu); err != nil {
			return false, err
		}
	}
	in.moving = true
	defer in.endTurn()
	if in.closed {
		return false, ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return false, err
	}
	if !in.fireDue(in.hasRoomForCaller) {
		return true, nil
	}
	return false, in.move(ctx, e, f)
}

func (in *Instance[M, S, E]) endTurn() {
	in.moving = in.forTurn.CallNext()
	// This event may have been called for room that it did not use.
	if in.hasRoom() {
		in.forRoom.CallNext()
	}
	if in.closed {
		in.forNews.CallAll(nil)
	}
	in.setAlarm()
	if !in.notifying && in.backlog.len > 0 {
		in.notify(nil)
	}
}

// move does all that can fail or panic before it calls f, so that work which f
// has done is never left without its move.
func (in *Instance[M, S, E]) move(ctx context.Context, e E, f func(Move[M, S, E]) error) error {
	move, err := in.def.Apply(in.machine, e)
	if err != nil {
		return err
	}
	started, stopped := in.def.Timeouts(move)
	if f != nil {
		lock.Without(&in.mu, func() { err = f(move) })
	}
	if err != nil || move.Ignored {
		return err
	}
	in.machine = move.After
	if len(started)+len(stopped) > 0 {
		in.deadlines = in.def.reschedule(in.deadlines, in.machine, started, stopped, time.Now())
	}
	in.showWatchers()
	in.queueHooks(ctx, &move)
	return nil
}
