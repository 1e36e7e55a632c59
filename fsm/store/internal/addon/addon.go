// Package addon is all that the modules riverwork and otelstore use of this
// module's internals. A program may build them against a later release of this
// module, so nothing here is ever removed or changed, which integration/api checks.
//
// It imports only the standard library and fsm.
package addon

import (
	"context"
	"database/sql"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

// A Link is what one store offers to those modules.
type Link struct {
	// Tracer is set by otelstore.
	Tracer atomic.Pointer[Tracer]
	// Unused, if set, reports that an operation would be the store's first, after
	// which it takes no more BeforeCommit functions.
	Unused func() bool
	// SQL is an [SQL], or nil for a store in memory.
	SQL any
}

// A Holder is embedded in a store, to whose exported API it adds nothing.
type Holder struct{ link Link }

func (h *Holder) addonLink() *Link { return &h.link }

// LinkOf returns the link of a store, or nil if it is not one of this module's.
func LinkOf(store any) *Link {
	if holder, ok := store.(interface{ addonLink() *Link }); ok {
		return holder.addonLink()
	}
	return nil
}

// A Tracer watches what no wrapper of a store can see. Each function that starts
// something returns its context, and the function that ends it.
type Tracer struct {
	// Timeout starts the move of a timeout, BeforeCommit included.
	Timeout func(context.Context, Timeout) (context.Context, func(error))
	// Save returns the trace of a move in a form that a job can keep.
	Save func(context.Context) map[string]string
	// Job starts an attempt at a job.
	Job func(context.Context, Job) (context.Context, func(error))
}

// A Timeout is one that is about to fire.
type Timeout struct {
	Namespace, ID, State, Event string
	Late                        time.Duration
}

// A Job is one that is about to run.
type Job struct {
	// Kind is "work" or "notice", and Name that of the state or of the notice.
	Namespace, ID, Kind, Name string
	Number                    int64
	Attempt                   int
	// Trace is what [Tracer.Save] returned.
	Trace map[string]string
}

// SQL is the part of a link that only a SQL store has.
type SQL[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	Definition *fsm.Definition[M, S, E]
	DB         *sql.DB
	SQLite     bool
	Table      string
	// Report is the store's error handler.
	Report func(context.Context, error)
	// LoadEvent returns an event that was stored, perhaps under an earlier spec.
	LoadEvent func(name, args string) (E, error)
	// Get and Fire are the store's Get and FireWith, but do not find a later entry
	// under the same key. Unless the event is refused, Fire calls also in its
	// transaction.
	Get  func(context.Context, Entry) (M, error)
	Fire func(ctx context.Context, entry Entry, e E, request Request, also func(context.Context, *sql.Tx) error) error
}

// An Entry names one entry for good: unlike a key, its Seq is never used again.
type Entry struct {
	Namespace, ID string
	Seq           int64
}

// A Request is as in store.FireOptions.
type Request struct{ ID, Actor, Reason string }

// A Change is the move or creation that a BeforeCommit or BeforeCreate function is
// called for.
type Change struct {
	// Seq is the entry's.
	Seq int64
	// KeepHistory, if the function sets it, puts off what MaxHistory would drop now.
	KeepHistory bool
}

type changeKey struct{}

// WithChange returns the context for such a function.
func WithChange(ctx context.Context, c *Change) context.Context {
	return context.WithValue(ctx, changeKey{}, c)
}

// ChangeOf returns the change in such a function's context.
func ChangeOf(ctx context.Context) *Change {
	c, _ := ctx.Value(changeKey{}).(*Change)
	return c
}

// States returns every state of def with its names, of which the first is today's.
func States[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E]) map[S][]string {
	table, names := def.Table(), map[S][]string{}
	for _, s := range table.AllStates() {
		names[s] = append([]string{table.States[s].Name}, table.States[s].Was...)
	}
	return names
}
