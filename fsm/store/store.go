package store

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm"
)

// A Store holds machines of type M, with states S and events E. It is safe for
// concurrent use.
//
// An operation whose context has ended returns the context's error and changes
// nothing. A bad argument matches [fsm.ErrInvalid], and a refused move is an
// [fsm.Rejection]. An error that is none of those, and none of this package's,
// is a failure of the backend: then a write may or may not have been committed.
//
// A panic in a function that an operation was given, or in an expression of
// the spec that it needed, reaches the caller. The move is not made and the
// store stays usable.
//
// Later releases may add methods. To wrap a Store, embed it.
type Store[M fsm.Machine[S], S fsm.State, E fsm.Event] interface {
	// Create stores m under the store's [Policy] and starts its clocks. It
	// returns [ErrDuplicate] if the key is taken, and [ErrFull] if no room can
	// be made. Of the hooks it runs only those of OnCreate.
	Create(ctx context.Context, key Key, m M) (Entry[M, S], error)

	// CreateWith is Create under a policy of the entry's own, whose zero
	// fields stand for the store's. Retention, NoEvict and MaxHistory are stored
	// with the entry, so they hold whichever process moves it.
	CreateWith(ctx context.Context, key Key, m M, policy Policy) (Entry[M, S], error)

	// Get returns the entry, after firing those of its timeouts that are due.
	Get(ctx context.Context, key Key) (Entry[M, S], error)

	// Fire fires the entry's due timeouts and then e, on the stored value, and
	// returns the entry as that leaves it. If the machine refuses e, the
	// timeouts stand, and the entry is returned along with the refusal. An
	// ignored event adds no record and runs no hook.
	//
	// If a due timeout fails for a reason outside the spec, such as an error from a
	// BeforeCommit function, it stays due. Fire then fails with that error, and e is not fired.
	Fire(ctx context.Context, key Key, e E) (Entry[M, S], error)

	// FireWith is Fire for a request that may come twice, that is only for one
	// version, or whose author is to be recorded.
	FireWith(ctx context.Context, key Key, e E, options FireOptions) (Entry[M, S], error)

	// FireIf is Fire, but shows the move to check before committing it: once
	// if the machine accepts or ignores e, and otherwise not at all. An error
	// from check is returned as it is, like a refusal. The entry is locked
	// meanwhile, so check must not call the store.
	FireIf(ctx context.Context, key Key, e E, check func(fsm.Move[M, S, E]) error) (Entry[M, S], error)

	// FireNext fires e at the first entry, in the order of List, that query selects and that
	// accepts e. It passes over entries that are locked, or that would refuse, ignore or hold e. So
	// concurrent callers each get a different entry.
	//
	// It does not wait: it returns [ErrNotFound] if there is no such entry, or once 1,000 have not
	// accepted e. options must have no ID or Version. The query's Cursor and Limit are not used.
	FireNext(ctx context.Context, query Query[S], e E, options FireOptions) (Entry[M, S], error)

	// Wait blocks until cond holds for the machine, and returns the entry for
	// which it did. It returns [ErrNotFound] if the entry is removed first.
	//
	// cond runs in the caller's goroutine. It is shown the current value and
	// then each one that this Store commits. Other processes' commits are
	// found by polling, which can pass over a value that does not last.
	Wait(ctx context.Context, key Key, cond func(M) bool) (Entry[M, S], error)

	// List returns one page of entries, in the order of their creation. An
	// entry that matches from the first page to the last is on exactly one of
	// them, and none is on two. List fires no timeouts.
	List(ctx context.Context, query Query[S]) (Page[M, S], error)

	// Count returns, for each state, how many of the entries that query selects are
	// in it. A machine counts for parent states too. States with none are left out,
	// and the query's cursor, limit and order play no part.
	Count(ctx context.Context, query Query[S]) (map[S]int, error)

	// Override replaces the entry's machine with m, at the next version, to mend what
	// no event can. options needs an actor and a reason. A state that is active before
	// and after keeps its clocks, fired or not, and its work. A state that becomes active
	// starts its clocks and gets its work. Waiters are woken, and no hook runs.
	Override(ctx context.Context, key Key, m M, options FireOptions) (Entry[M, S], error)

	// Purge removes an entry and its history, even if it is live or does not decode.
	Purge(ctx context.Context, key Key) error

	// Delete removes a finished entry and its history. It returns
	// [ErrNotFinal] for a live one.
	Delete(ctx context.Context, key Key) error

	// History returns the entry's whole history, or [ErrNoHistory].
	History(ctx context.Context, key Key) (History[M, E], error)

	// Records returns one page of the records of the entry's history.
	Records(ctx context.Context, key Key, query RecordQuery) (RecordPage[E], error)

	// Verify replays the entry's history, and returns a [CorruptError] unless
	// that gives exactly the stored value. It passes over the moves that were made
	// before the spec last changed.
	Verify(ctx context.Context, key Key) error

	// OnCreate adds a hook for every entry that this Store creates until remove is
	// called. It runs as a [Hook] does, ahead of those of the entry's moves.
	OnCreate(hook func(ctx context.Context, key Key, m M)) (remove func())

	// OnMove adds a hook for every move that this Store commits, those of
	// timeouts included, until remove is called.
	OnMove(hook Hook[M, S, E]) (remove func())

	// OnEnter is OnMove for the moves that enter state.
	OnEnter(state S, hook Hook[M, S, E]) (remove func())

	// OnExit is OnMove for the moves that leave state.
	OnExit(state S, hook Hook[M, S, E]) (remove func())

	// Close stops the timeouts and waits for the hooks, so one of its own hooks must not call it.
	// No hook begins once it has returned. Every Wait, and every later operation,
	// returns [ErrClosed]. Closing again does nothing.
	Close() error
}

// FireOptions describes the request behind a move. Its texts are UTF-8 without NUL,
// and are kept in the history.
type FireOptions struct {
	// ID, of up to [MaxKeyLength] bytes, makes the request safe to repeat: if the
	// entry has accepted that ID, the call succeeds and changes nothing. The same ID
	// with another event or other arguments is [fsm.ErrInvalid]. A refused event does
	// not use up its ID. An entry keeps its IDs for as long as it exists. A store without
	// history returns [ErrNoHistory].
	ID string
	// Actor says who made the request, in up to [MaxKeyLength] bytes, and Reason
	// why, in up to 4,096.
	Actor, Reason string
	// Version, if set, refuses the request with [fsm.ErrStale] unless the machine is
	// at that version. It is checked after the ID, and after due timeouts.
	Version *uint64
}

// A Hook is told of a move after its commit, at most once, and cannot undo it.
// It may call the store.
//
// For one move, exit hooks run first, then those of OnMove, then entry hooks.
// For one key, hooks run one at a time and in commit order. Hooks for different
// keys run concurrently. A panic goes to the store's error handler as an
// [fsm.PanicError], and the remaining hooks run.
//
// If none of the key's hooks is running, an operation runs its own before it returns,
// and those of the moves that they fire. Otherwise it queues them and returns. With
// 1,024 moves in one key's queue, Fire waits a second for room and then returns [fsm.ErrBusy].
//
// ctx has the values of the context of the operation that committed the move,
// if there was one. It ends when the store is closed.
type Hook[M fsm.Machine[S], S fsm.State, E fsm.Event] = func(ctx context.Context, key Key, move fsm.Move[M, S, E])
