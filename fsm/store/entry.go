package store

import (
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

// MaxKeyLength is the most bytes that a namespace or an id can have: 512.
const MaxKeyLength = core.MaxKeyLength

// A Key names an entry. Both parts are UTF-8 without NUL, and are compared
// byte for byte.
type Key struct {
	// Namespace keeps one tenant's entries from another's. The empty
	// namespace is one like any other.
	Namespace string
	// ID is unique within the namespace, and not empty.
	ID string
}

// String returns the key for use in a message.
func (k Key) String() string { return core.Key(k).String() }

// An Entry is a stored machine at one moment. Its times are in UTC, to the
// microsecond.
type Entry[M fsm.Machine[S], S fsm.State] struct {
	Key     Key
	Machine M
	// Created is when the entry was stored, and Updated when it last moved.
	Created, Updated time.Time
	// Finished is when it became final, or zero.
	Finished time.Time
	// Retention is how long it stays once finished, or Forever.
	Retention time.Duration
	// Expires is when its retention ends. It is zero for an entry that is live
	// or stays for ever.
	Expires time.Time
	// Deadlines has one for each running clock, in firing order.
	Deadlines []fsm.Deadline[S]
	// Parent is the key of its parent entry, if riverwork.Children created it, and otherwise zero.
	Parent Key `json:",omitzero"`
	// Visits has one for each active state, in the order of the spec.
	Visits []Visit[S]
}

// A Visit is a machine's stay in one state. It lasts through every move and override that
// does not leave the state.
type Visit[S fsm.State] struct {
	State S
	// Since is when it began, and Version is the machine's version then.
	Since   time.Time
	Version uint64
}
