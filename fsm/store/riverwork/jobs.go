package riverwork

import (
	"context"
	"database/sql"
	"time"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/typedmove"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// Options configures the jobs of one handler. The zero value is valid. A job keeps
// the Attempts, Timeout and Queue that it was added with.
type Options struct {
	// Attempts is how often the handler is tried, up to 10,000. The default is River's
	// 25, which its backoff spreads over about three weeks.
	Attempts int
	// Timeout ends the context of an attempt. The default is the client's JobTimeout.
	Timeout time.Duration
	// Queue is the River queue. The default is [river.QueueDefault].
	Queue string
	// Backoff returns how long to wait after an attempt that has failed, given its number from 1.
	// The default is the client's RetryPolicy.
	Backoff func(attempt int) time.Duration
	// CancelOnExit ends the context of an attempt at a state's work when its visit ends, in whichever
	// process. Its cause is then [ErrVisitEnded]. It is not for a notice.
	CancelOnExit bool
}

// Jobs holds the notices and the work of one store. Declare them all from one
// goroutine, before [Start] or [Jobs.Attach], which return any mistake in them.
//
// A process that moves the store's machines and lacks one of these leaves its jobs to be added by
// a process that has it.
type Jobs[M fsm.Machine[S], S fsm.State, E fsm.Event] struct{ plain *follower }

// AnyJobs is the [*Jobs] of any machine.
type AnyJobs interface {
	// Attach is [Jobs.Attach].
	Attach(client *river.Client[*sql.Tx]) error

	follower() *follower
}

// New returns the jobs of s, which must have been opened with
// [sqlstore.Options.Paused] and not yet used.
func New[M fsm.Machine[S], S fsm.State, E fsm.Event](s *sqlstore.Store[M, S, E]) *Jobs[M, S, E] {
	return &Jobs[M, S, E]{newFollower(core.Of(s))}
}

func (j *Jobs[M, S, E]) follower() *follower { return j.plain }

// Attach makes the store add its jobs through client, which must be on the same
// database. It fails if the store has been started or used. Start the store afterwards.
//
// client need not work any queue: the jobs run wherever [AddWorkers] has been
// called, also on a client with another driver, such as riverpgxv5.
func (j *Jobs[M, S, E]) Attach(client *river.Client[*sql.Tx]) error {
	if err := j.plain.checkAttach(client); err != nil {
		return err
	}
	return j.plain.attach(j.plain.store.Life, client, nil, nil)
}

// A Visit is one stay of a machine in a state, as an attempt at its work sees it.
type Visit[M any] struct {
	Key store.Key
	// Machine is the stored machine as the attempt begins.
	Machine M
	// Version is the machine's version when the visit began.
	Version uint64
	// IdempotencyKey is the same on every attempt, and no other job has it: the next
	// visit has another.
	IdempotencyKey string
	// Attempt counts from 1.
	Attempt int
}

func typedVisit[M any](v plainVisit) Visit[M] {
	return Visit[M]{Key: v.Key, Machine: fsmimpl.Unbox[M](v.Machine), Version: v.Version, IdempotencyKey: v.IdempotencyKey, Attempt: v.Attempt}
}

// Work declares the work of a state, for each visit to it by a move, a creation or an override. No
// attempt starts once that visit has ended, so a state that a move only passes through
// gets none.
//
// The event that do returns is fired once, in the transaction that completes the job,
// also if the visit has ended meanwhile. If the machine refuses it, the store's OnError
// gets a [RefusedError]. A nil event only completes the job.
//
// do may run more than once. If it fails or panics it is tried again, unless its error
// is a [river.JobCancel]. After the last attempt, also one whose process died, the
// event that failed returns is fired in the same way, unless the visit has ended.
func (j *Jobs[M, S, E]) Work(state S, do func(context.Context, Visit[M]) (E, error), failed func(Visit[M], error) E, options Options) {
	j.plain.addWork(uint16(state), do != nil && failed != nil, &work{
		options: options,
		do:      func(ctx context.Context, v plainVisit) (fsmimpl.AnyEvent, error) { return do(ctx, typedVisit[M](v)) },
		failed:  func(v plainVisit, err error) fsmimpl.AnyEvent { return failed(typedVisit[M](v), err) },
	})
}

// A Notice tells a handler of one move or creation, as it was then. The entry may
// since have moved on, or gone. Notices come in no particular order.
type Notice[M any, E fsm.Event] struct {
	Key store.Key
	// Event is nil for a creation, and Before is then zero. It is also nil for the automatic rows
	// that an upgrade takes, and once an upgrade has found that the spec has lost the event.
	Event         E
	Before, After M
	// IdempotencyKey is the same on every attempt, and no other job has it.
	IdempotencyKey string
	// Attempt counts from 1.
	Attempt int
}

func plainHandler[M any, E fsm.Event](handler func(context.Context, Notice[M, E]) error) func(context.Context, plainNotice) error {
	if handler == nil {
		return nil
	}
	return func(ctx context.Context, n plainNotice) error {
		event, _ := n.Event.(E)
		return handler(ctx, Notice[M, E]{
			Key: n.Key, Event: event, Before: fsmimpl.Unbox[M](n.Before), After: fsmimpl.Unbox[M](n.After),
			IdempotencyKey: n.IdempotencyKey, Attempt: n.Attempt,
		})
	}
}

// OnEnter declares a notice for each time that a move enters state or a machine is created
// in it. If a move has several steps, the notice is of the step that enters state.
//
// Waiting jobs find their handler by name, which must be unique in the store. The
// handler may run more than once. If it fails or panics it is tried again, and after
// the last attempt the store's OnError is told.
func (j *Jobs[M, S, E]) OnEnter(state S, name string, handler func(context.Context, Notice[M, E]) error, options Options) {
	j.plain.checkState(uint16(state))
	j.plain.addNotice(&notice{name: name, cause: tables.ForEntering, state: uint16(state), handler: plainHandler(handler), options: options})
}

// OnMove is [Jobs.OnEnter] for each whole move of an event that when selects. when runs in the
// move's transaction, may be called more than once, and is not shown an ignored move.
func (j *Jobs[M, S, E]) OnMove(when func(fsm.Move[M, S, E]) bool, name string, handler func(context.Context, Notice[M, E]) error, options Options) {
	n := &notice{name: name, cause: tables.ForMoves, handler: plainHandler(handler), options: options}
	if when != nil {
		n.when = func(move *fsmimpl.Move) bool { return when(typedmove.Of[M, S, E](move)) }
	}
	j.plain.addNotice(n)
}

// OnCreate is [Jobs.OnEnter] for each creation.
func (j *Jobs[M, S, E]) OnCreate(name string, handler func(context.Context, Notice[M, E]) error, options Options) {
	j.plain.addNotice(&notice{name: name, cause: tables.ForCreations, handler: plainHandler(handler), options: options})
}

// ChildrenQueue is the River queue of the jobs by which parents and children tell each other. [Start] works
// it. A client of your own must have it among its Queues.
const ChildrenQueue = "fsmkit-children"

// Children declares that each visit to a state of one store has children in another, or in the same. Both must
// be on one *sql.DB.
//
// create returns the children of a visit by name, up to 10,000. They are created in the transaction that
// begins the visit, in the parent's namespace. If create fails or a child cannot be created, so does the move.
// create may be called more than once, and must be quick.
//
// ended returns the event that tells the parent that a child has finished, or has been purged before that. It is
// fired once for each child, wherever the parent is by then. child is zero if a purged one did not decode.
//
// cancel returns the event for a child that is live when the visit ends, in any way. It is fired once.
//
// A nil event is not fired. Events are fired by jobs, after the commit. If one is refused, the store's
// OnError gets a [RefusedError].
func Children[P fsm.Machine[PS], PS fsm.State, PE fsm.Event, C fsm.Machine[CS], CS fsm.State, CE fsm.Event](
	parents *Jobs[P, PS, PE], state PS, children *Jobs[C, CS, CE],
	create func(parent P) (map[string]C, error), ended func(name string, child C) PE, cancel func(child C) CE,
) {
	parents.plain.addFamily(create != nil && ended != nil && cancel != nil, &family{
		parent: parents.plain, child: children.plain, state: uint16(state),
		children: func(parent fsmimpl.AnyMachine) (map[string]fsmimpl.AnyMachine, error) {
			machines, err := create(fsmimpl.Unbox[P](parent))
			plain := make(map[string]fsmimpl.AnyMachine, len(machines))
			for name, m := range machines {
				plain[name] = fsmimpl.Box(&m)
			}
			return plain, err
		},
		ended: func(name string, child fsmimpl.AnyMachine) fsmimpl.AnyEvent {
			return ended(name, fsmimpl.Unbox[C](child))
		},
		cancel: func(child fsmimpl.AnyMachine) fsmimpl.AnyEvent { return cancel(fsmimpl.Unbox[C](child)) },
	})
}
