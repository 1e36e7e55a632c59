package store

import (
	"math"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// Forever is a retention that never ends.
const Forever time.Duration = backend.Forever

// Unlimited is a capacity, or a length of history, that is never reached.
const Unlimited = math.MaxInt

// A Policy says when there is room for a new entry, and how long it stays. A
// store's zero Policy takes any number of entries and keeps them for ever.
// Creating an entry under a policy with a negative field is an error.
//
// To make room, a store drops entries whose retention has ended, and then
// evicts the one that finished longest ago. It never evicts a live one.
type Policy struct {
	// Retention is how long an entry stays after it finishes.
	Retention time.Duration
	// Capacity is the most entries, live or finished, in the whole store.
	Capacity int
	// NamespaceCapacity is the most in the new entry's namespace.
	NamespaceCapacity int
	// NoEvict keeps an entry for its whole retention. A store that is full of
	// such entries refuses new ones.
	NoEvict bool
	// MaxHistory is how many of its latest moves an entry's history has to keep.
	// Older ones are dropped, so that it holds at most twice as many.
	MaxHistory int `json:",omitzero"`
}
