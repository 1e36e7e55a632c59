package fsm

import (
	"context"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
)

// OnMove adds a hook for every move that is committed between now and a call
// of remove. An ignored event is not a move.
//
// Hooks run after the commit and cannot undo it. They run one at a time, in
// the order of the commits, and for one move in this order: OnExit from the
// innermost state outwards, OnMove, then OnEnter from the outermost inwards.
// Hooks for the same thing run in the order they were added.
//
// A hook may call any method of the instance. The machine may have moved on by
// the time it runs, so it should read the move rather than Current. Its
// context has the values of the one given to Fire, but is never cancelled; for
// a timeout it has those of [BaseContext]. If it panics, the error handler is
// told and the other hooks still run.
func (in *Instance[M, S, E]) OnMove(f func(context.Context, Move[M, S, E])) (remove func()) {
	return in.addHook(hooks.OnMove, 0, f)
}

// OnEnter adds a hook for the moves that enter s, which may be a parent state.
// [Instance.OnMove] says how hooks run.
func (in *Instance[M, S, E]) OnEnter(s S, f func(context.Context, Move[M, S, E])) (remove func()) {
	return in.addHook(hooks.OnEnter, s, f)
}

// OnExit adds a hook for the moves that leave s, which may be a parent state.
// [Instance.OnMove] says how hooks run.
func (in *Instance[M, S, E]) OnExit(s S, f func(context.Context, Move[M, S, E])) (remove func()) {
	return in.addHook(hooks.OnExit, s, f)
}

func (in *Instance[M, S, E]) addHook(kind hooks.Kind, s S, f func(context.Context, Move[M, S, E])) (remove func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.hooks.Add(&hooks.Hook{Kind: kind, State: uint16(s), StateName: s.String(), Run: func(ctx context.Context, move hooks.Move, step int) {
		f(ctx, *move.(*queuedMove[M, S, E]).step(step))
	}})
}

// A queuedMove is a move that waits for its hooks, allocated together with its ticket.
type queuedMove[M Machine[S], S State, E Event] struct {
	ticket hooks.Ticket
	move   Move[M, S, E]
	def    *fsmimpl.Definition
}

// ticket returns an empty ticket, and the move that is to be set before it is pushed.
func (in *Instance[M, S, E]) ticket() (*hooks.Ticket, *Move[M, S, E]) {
	if spare := in.hooks.Spare(); spare != nil {
		return spare, &spare.Move.(*queuedMove[M, S, E]).move
	}
	q := &queuedMove[M, S, E]{def: in.def.plain}
	q.ticket.Move = q
	return &q.ticket, &q.move
}

func (q *queuedMove[M, S, E]) step(step int) *Move[M, S, E] {
	if step == hooks.Whole {
		return &q.move
	}
	return &q.move.Steps[step]
}

func (q *queuedMove[M, S, E]) Steps() int { return len(q.move.Steps) }

func (q *queuedMove[M, S, E]) Path(step int) (exited, entered []uint16) {
	return fsmimpl.CastStates[uint16](q.step(step).Exited), fsmimpl.CastStates[uint16](q.step(step).Entered)
}

func (q *queuedMove[M, S, E]) Aborted(hook string, step int, recovered any) error {
	return fmt.Errorf("%s: %s, after %s: %w", q.def.Name, hook, q.step(step).Event.EventName(), fsmimpl.Aborted(recovered))
}

func (q *queuedMove[M, S, E]) Clear() { q.move = Move[M, S, E]{} }

// A hookOwner is an instance as the dispatcher sees it. It is a type of its own
// so that these methods are not exported.
type hookOwner[M Machine[S], S State, E Event] Instance[M, S, E]

func (o *hookOwner[M, S, E]) Report(ctx context.Context, err error) { o.onError(ctx, err) }

func (o *hookOwner[M, S, E]) Advanced(*hooks.Queue) { (*Instance[M, S, E])(o).advanced() }

// advanced follows the end of a turn or of a hook, either of which the timer or
// Close may be waiting for.
func (in *Instance[M, S, E]) advanced() {
	if in.timed {
		in.setTimer()
	}
	if in.closed {
		in.forNews.CallAll(nil)
	}
}
