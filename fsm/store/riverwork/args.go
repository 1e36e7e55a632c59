package riverwork

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// The types in this file are stored in River's table, so their JSON only gains keys.
// Machines and arguments are kept as JSON inside a string, because jsonb would rewrite
// their numbers and refuse a NUL.

// A header is what every job has.
type header struct {
	Table     string `json:"table"`
	Namespace string `json:"namespace,omitzero"`
	ID        string `json:"id"`
	// Name is that of the notice, or of the state as it was then.
	Name           string            `json:"name"`
	IdempotencyKey string            `json:"idempotency_key"`
	Timeout        time.Duration     `json:"timeout,omitzero"`
	Trace          map[string]string `json:"trace,omitzero"`
}

func (j *Jobs[M, S, E]) newHeader(ctx context.Context, key store.Key, name string, options Options) header {
	// Random, because a provider may remember keys from before the database was made anew.
	h := header{Table: j.sql.Table, Namespace: key.Namespace, ID: key.ID, Name: name, IdempotencyKey: rand.Text(), Timeout: options.Timeout}
	if tracer := j.link.Tracer.Load(); tracer != nil {
		h.Trace = tracer.Save(ctx)
	}
	return h
}

func (h *header) key() store.Key { return store.Key{Namespace: h.Namespace, ID: h.ID} }

type workArgs struct {
	header
	// Seq tells the entry from a later one under its key, and Version is where the visit began.
	Seq      int64  `json:"seq"`
	Version  uint64 `json:"version"`
	Attempts int    `json:"attempts"`
}

func (workArgs) Kind() string { return "fsmkit.work" }

// workMetadata is what the attempts at some work leave for the next.
type workMetadata struct {
	// Result is an event that could not be fired yet. Its key is resultKey.
	Result storedEvent `json:"fsmkit_result"`
}

const resultKey = "fsmkit_result"

type noticeArgs struct {
	header
	storedEvent
	Before string `json:"before,omitzero"`
	After  string `json:"after"`
}

func (noticeArgs) Kind() string { return "fsmkit.notice" }

// A storedEvent is zero for a nil event.
type storedEvent struct {
	Event string `json:"event,omitzero"`
	Args  string `json:"args,omitzero"`
}

func (j *Jobs[M, S, E]) saveEvent(e E) (storedEvent, error) {
	if fsm.Event(e) == nil {
		return storedEvent{}, nil
	}
	name, args, err := j.sql.Definition.MarshalEvent(e)
	return storedEvent{Event: name, Args: string(args)}, err
}

func (j *Jobs[M, S, E]) loadEvent(stored storedEvent) (e E, err error) {
	if stored.Event == "" {
		return e, nil
	}
	return j.sql.LoadEvent(stored.Event, stored.Args)
}
