// Package backend says what a store needs of the place that holds its entries: to lock them,
// to read them and to write them. Package core decides what is written. Package memory
// implements the interfaces here, and so does package tables, for SQL.
//
// It imports only the standard library, fsmimpl and hooks.
package backend

import (
	"context"
	"database/sql"
	"errors"
)

// A Backend holds the entries of one store. What it reads has been committed, and may have expired.
type Backend interface {
	Begin(ctx context.Context, mode Mode) (Tx, error)

	// Get returns nil if the key has no entry.
	Get(ctx context.Context, key Key) (*Entry, error)
	// Records returns the records of an entry whose versions are on a page, in its order. A limit of
	// zero is none.
	Records(ctx context.Context, seq int64, page Page) ([]Record, error)
	// Scan yields, in order, at least the entries that a plan selects. It expects to be stopped
	// after about as many as the page holds. yield must not call the backend or keep the entry.
	Scan(ctx context.Context, plan *Plan, yield func(*Entry) bool) error
	// Count tells add how many of the entries that a plan selects have each set of active leaves. It
	// returns false, and has not called add, if it cannot do better than Scan.
	Count(ctx context.Context, plan *Plan, add func(leaves []uint16, n int)) (bool, error)

	// Upcoming returns when the first deadline after a moment is due, and the first expiry.
	Upcoming(ctx context.Context, after Micros) (due, expires Micros, err error)
	// Due returns, in order, up to limit of the deadlines after one that have come by a moment.
	Due(ctx context.Context, after Due, by Micros, limit int) ([]Due, error)

	Close() error
}

// A Database is a [Backend] that outlives the process, and that others share.
type Database interface {
	Backend
	// Entries returns those of the numbered entries that exist.
	Entries(ctx context.Context, seqs []int64) ([]*Entry, error)
	// Versions is Entries for their versions alone.
	Versions(ctx context.Context, seqs []int64) (map[int64]uint64, error)
	// Differs reports whether writing an edit would change anything.
	Differs(edit *Edit) bool
	// KnowsOneSpec reports whether the entries have only ever been opened with this spec.
	KnowsOneSpec(ctx context.Context) (bool, error)
	// MarkUpgraded notes that every entry has been written under this spec.
	MarkUpgraded(ctx context.Context) error
	// TrimChanges drops the changes that the feed need no longer keep.
	TrimChanges(ctx context.Context) error
}

// A Mode says what kind of transaction to begin. The zero Mode is for one operation.
type Mode struct {
	// Skips passes over the entries that others have locked. Otherwise the backend waits for them,
	// or returns [ErrLocked].
	Skips bool
	// Shared means that several callers depend on it, so it gives up any wait at once.
	Shared bool
	// Endless means that more may follow without end, so others need their turns between them.
	Endless bool
	// Outer, if set, is a transaction that this one is to be a part of.
	Outer *Outer
}

// An Outer is a transaction that someone else has begun.
type Outer struct {
	SQL *sql.Tx
	// Lost is why a backend had to end it, if it did.
	Lost error
}

// A Tx is a transaction. It ends with the context that began it, until Hold. The entries that it
// returns are locked, and must not be changed.
type Tx interface {
	// Lock and LockNumbered return those of the entries that exist, in any order.
	Lock(keys []Key) ([]*Entry, error)
	LockNumbered(seqs []int64) ([]*Entry, error)
	// Existing returns those of the numbered entries that exist, and HasExpired whether the entry
	// under a key has. Neither locks any.
	Existing(seqs []int64) ([]int64, error)
	HasExpired(key Key, now Micros) (bool, error)
	// Requests fills in those of wanted that their entries have accepted.
	Requests(wanted []UsedID) error
	// TakeOwed removes and returns the jobs that are owed for the entries, of those that this
	// process has declared.
	TakeOwed(seqs []int64) ([]Owed, error)

	// Insert adds the entry of each edit and sets its Seq, unless its key is taken.
	Insert(edits []*Edit) error
	// LockCapacity waits for the other creations under a capacity. It comes before Insert and Sizes.
	LockCapacity() error
	// Sizes returns how many entries each scope holds.
	Sizes(scopes []Scope) ([]int, error)
	// Removable returns up to limit entries of a scope in the order that they go: those that have
	// expired by now and then, with evict, those that finished longest ago. It locks none.
	Removable(scope Scope, now Micros, evict bool, limit int) ([]int64, error)
	// DropRecords removes up to limit of an entry's oldest records, and returns how many it did.
	DropRecords(seq int64, limit int) (int, error)
	// Remove removes locked entries, with all that belongs to them.
	Remove(seqs []int64) error
	// Write stores what the edits have done.
	Write(edits []*Edit) error

	// Hold marks the point of no return, after which the transaction goes on even if its context
	// ends. It fails if that has happened already.
	Hold() error
	// Call runs code that is not the store's, with the SQL transaction if there is one. The error of f
	// is the refusal. With undo, what f wrote is then undone, and the transaction can go on.
	Call(undo bool, f func(context.Context, *sql.Tx) error) (refusal, failure error)

	// Commit calls locked while the entries are still locked, if it gets as far as that.
	Commit(locked interface{ BeforeCommit() }) error
	// End undoes what has not been committed. It returns err, with what it knows of the cause.
	End(err error) error
}

// The errors that package store exports under the same names.
var (
	ErrNotFound  = errors.New("store: not found")
	ErrDuplicate = errors.New("store: duplicate key")
	ErrFull      = errors.New("store: full")
	ErrConflict  = errors.New("store: conflict with another transaction")
	ErrNotFinal  = errors.New("store: not in a final state")
	ErrNoHistory = errors.New("store: history is not kept")
	ErrClosed    = errors.New("store: closed")
)

// ErrLocked means that a transaction has given up a wait for a lock before any of the user's code
// ran, and is to be tried again.
var ErrLocked = errors.New("store: locked by another transaction")

// An UnsureError is the failure of a commit that may have been made all the same.
type UnsureError struct{ Err error }

func (e *UnsureError) Error() string { return e.Err.Error() }
func (e *UnsureError) Unwrap() error { return e.Err }
