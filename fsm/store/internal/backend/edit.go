package backend

import "github.com/fsmkit/fsmkit/fsm/fsmimpl"

// An Edit is all that one transaction does to one entry.
type Edit struct {
	// Before is the entry as it was locked, or nil for a new one. Entry is as it will be.
	Before *Entry
	Entry
	// JSON is the form of Machine, if that has been replaced in a store that keeps history.
	JSON    string
	Changes []*Change
	// UsedIDs are those of the requests that it has accepted.
	UsedIDs []UsedID
	// TrimTo, unless zero, is the latest version that the history may start from.
	TrimTo uint64
	// Touched means that the entry may need writing, and Removed that it has gone.
	Touched, Removed bool
	// Upgraded means that what the spec does not know of the entry is to be dropped.
	Upgraded bool
}

// A Kind is what a change does to an entry. Its text is stored.
type Kind string

// The kinds of change.
const (
	Creation Kind = "creation"
	Move     Kind = "move"
	Override Kind = "override"
	Removal  Kind = "removal"
)

// A Change is one creation, move, override or removal. An ignored move is none.
type Change struct {
	Kind Kind
	// Move has no After for a removal. It has no Before for a creation, or for an entry that does not decode.
	Move fsmimpl.Move
	// JSON is the form of Move.After, and Record the new item of the history. A store without
	// history sets only the record's version and time, and so does a removal.
	JSON   string
	Record Record
	// Purged marks the removal of a Purge.
	Purged bool
	// Ended has those of the visits that it ends that have jobs.
	Ended []Visit
	// Parent is the entry's.
	Parent *Parent
	// EndsChild marks the one change by which a child first finishes, or is removed before that.
	EndsChild bool
	// Jobs is what the store's follower has planned for it.
	Jobs any
}

// Owed is the jobs of one name that a process could not add, because it had not declared them.
type Owed struct {
	Name string
	Key  Key
	Seq  int64
	// Change is what they are for. It is nil for the visits of an entry that was upgraded.
	Change *Change
	// Unreadable, if set, is why this spec cannot read the change, which is then nil and stays owed.
	Unreadable error
}

// A Statement is SQL of a follower's that goes to PostgreSQL in one round trip with a transaction's edits.
type Statement struct {
	// Text begins with WITH, and does not depend on what the edits write.
	Text string
	Args []any
	// Each is called for every row that it returns, and then Done. Their errors fail the transaction.
	Each func(scan func(...any) error) error
	Done func() error
}

// A Carrier is a [Tx] whose next Write also runs a statement.
type Carrier interface{ Carry(*Statement) }
