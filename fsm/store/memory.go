package store

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/memory"
)

// MemoryOptions configures a [Memory]. The zero value is valid.
type MemoryOptions struct {
	// Policy is the default for new entries.
	Policy Policy
	// History keeps every entry's history. Values and events then pass
	// through JSON, as they do in a SQL store: transient fields are dropped,
	// and what cannot be encoded is refused.
	History bool
	// OnError receives the errors that have no caller: a hook's panic, and a
	// timeout that cannot fire. The default logs them with log/slog.
	OnError func(context.Context, error)
}

// Memory is the [Store] for one process, with nothing to set up and nothing kept after it ends.
// Its methods are those of [Store]. It has one timer, and no goroutine while it is idle.
//
// Without [MemoryOptions.History], the methods History, Records and Verify return [ErrNoHistory],
// and so does a call with a [FireOptions.ID].
type Memory[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	methods[M, S, E]
	holder
}

// These keep the embedded fields unexported.
type (
	methods[M fsm.Machine[S], S fsm.State, E fsm.Event] = Store[M, S, E]
	holder                                              = core.Holder
)

// NewMemory returns an empty store for the machines of def.
func NewMemory[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], options MemoryOptions) *Memory[M, S, E] {
	c := openMemory(def.Plain(), options)
	return &Memory[M, S, E]{Typed[M, S, E](c, nil), core.Hold(c)}
}

func openMemory(def *fsmimpl.Definition, options MemoryOptions) *core.Store {
	corrupt := func(key core.Key, reason string) error { return &CorruptError{Key(key), reason} }
	c := core.New(def, core.Options{Policy: core.Policy(options.Policy), History: options.History, OnError: options.OnError}, corrupt)
	c.Open(memory.New(c.Life, def, options.History))
	c.Start()
	return c
}
