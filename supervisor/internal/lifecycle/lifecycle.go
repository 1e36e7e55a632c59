// Package lifecycle shows the supervisor any store of tasks in the terms of tasks.yaml, whether
// its machine is that spec or an edited copy. It imports generated, fsm and its stores.
package lifecycle

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
)

// A Task is a machine as tasks.yaml would have it: in the one of the six states that
// it is in, and with the fields of that state.
type Task struct {
	generated.Task
	// Waiting means that it is runnable, and that its spec refuses send for now.
	Waiting bool
	// Counted means that the spec can take a task from its executor, and make it runnable
	// again. Attempt then tells one run of the handler from the next.
	Counted bool
	Attempt int64
	// KeptPayload is the size of a payload that a finished task still has.
	KeptPayload int

	// whole is the copy's own machine.
	whole fsmimpl.AnyMachine
}

// An Entry is a stored task.
type Entry struct {
	Key                                 store.Key
	Machine                             Task
	Created, Updated, Finished, Expires time.Time
	Retention                           time.Duration
}

// A Move is an event's effect on a task.
type Move struct {
	Before, After Task
	Ignored       bool
}

// A Page is a part of a listing.
type Page struct {
	Entries []Entry
	Corrupt []*store.CorruptError
	Next    string
}

// A Query selects tasks. Its States are among the six.
type Query struct {
	Namespace, Action, Cursor string
	States                    []generated.TaskState
	Limit                     int
}

// A Store is as much of [store.Store] as the supervisor needs.
type Store interface {
	// New returns a task that has not been stored. own is nil, or the data struct of the store's
	// machine, with the values of the fields that tasks.yaml lacks.
	New(data generated.TaskData, own any) (Task, error)
	// Send returns such a task in in_send.
	Send(task Task) (Task, error)

	CreateWith(ctx context.Context, key store.Key, task Task, policy store.Policy) (Entry, error)
	Get(ctx context.Context, key store.Key) (Entry, error)
	// FireIf takes nil, or a check that only looks at the move. So on a SQL store it can share a transaction.
	FireIf(ctx context.Context, key store.Key, event generated.TaskEvent, check func(Move) error) (Entry, error)
	Wait(ctx context.Context, key store.Key, cond func(Task) bool) (Entry, error)
	List(ctx context.Context, query Query) (Page, error)
	Delete(ctx context.Context, key store.Key) error
	Close() error
}
