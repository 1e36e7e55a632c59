package store

import (
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// MaxKeyLength is the most bytes that a namespace, or an id, can have.
const MaxKeyLength = request.MaxKeyLength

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
func (k Key) String() string {
	if k.Namespace == "" {
		return fmt.Sprintf("%q", k.ID)
	}
	return fmt.Sprintf("%q in namespace %q", k.ID, k.Namespace)
}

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
	// Deadlines are its running clocks, in firing order. Do not change them.
	Deadlines []fsm.Deadline[S]
}
