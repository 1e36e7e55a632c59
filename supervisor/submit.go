package supervisor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
)

// A Request describes a new task. Only Action is required.
type Request struct {
	// Action names the kind of work, in 1 to 128 bytes.
	Action string
	// Objective and Payload are the task's intent: what it is for, in up to
	// 4,096 bytes, and its input as JSON, within [Options.MaxPayload].
	Objective string
	Payload   json.RawMessage

	// NotCancellable makes Cancel refuse, also while the task is runnable. The
	// time to live still holds; with none, only running the task ends it.
	NotCancellable bool
	// NoEvict keeps the task for its whole retention, even if that means
	// refusing new tasks with [ErrFull].
	NoEvict bool

	// Retention is how long the task stays after it finishes, and TTL how long
	// it has to finish, counted from its creation. Either may be [Forever].
	// PollInterval is advice for those who poll. Zero stands for the value in
	// [Options].
	Retention, TTL, PollInterval time.Duration

	// Data is for a supervisor from [NewFor]. It is nil, or that machine's data
	// struct with the values of the fields that the spec has added. Its slices
	// and maps are not copied.
	Data any `json:",omitzero"`
}

// Submit stores a runnable task, for [Scope.Execute] or [Scope.Start] on any
// replica. The task can be read from the moment that Submit returns.
func (s Scope) Submit(ctx context.Context, request Request) (Task, error) {
	task, err := s.newTask(request)
	if err != nil {
		return Task{}, err
	}
	if err := s.core.enter(); err != nil {
		return Task{}, err
	}
	defer s.core.leave()
	created, err := s.create(ctx, request, task)
	if err != nil {
		return Task{}, err
	}
	return snapshot(created), nil
}

// newTask checks a request and returns its machine.
func (s Scope) newTask(r Request) (machine, error) {
	o := &s.core.options
	if err := cmp.Or(
		s.check(),
		checkText("action", r.Action, 1, maxName),
		checkText("objective", r.Objective, 0, maxText),
		notNegative("Request.Retention", r.Retention),
		notNegative("Request.TTL", r.TTL),
		notNegative("Request.PollInterval", r.PollInterval),
	); err != nil {
		return machine{}, err
	}
	payload, err := cleanJSON("payload", r.Payload, o.MaxPayload)
	if err != nil {
		return machine{}, invalid("%v", err)
	}
	ttl := cmp.Or(r.TTL, o.TTL)
	if ttl == Forever {
		ttl = 0
	}
	task, err := s.core.store.New(generated.TaskData{
		Action:       r.Action,
		Intent:       generated.Intent{Objective: r.Objective, Payload: payload},
		Cancellable:  !r.NotCancellable,
		TTL:          ttl,
		Lease:        o.Lease,
		Grace:        o.Grace,
		PollInterval: cmp.Or(r.PollInterval, o.PollInterval),
	}, r.Data)
	if err != nil {
		return machine{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return task, nil
}

// defaultMaxHistory is for a store whose policy sets none. Every renewal of a lease is a move, so
// without it a task that waits would add to its history for as long as it lived.
const defaultMaxHistory = 1000

func (s Scope) create(ctx context.Context, r Request, task machine) (entry, error) {
	c := s.core
	pending, release := c.until(ctx, c.draining)
	defer release()
	if c.options.Lease > 0 {
		pending = operation.LimitHistory(pending, defaultMaxHistory)
	}
	created, err := c.store.CreateWith(pending, store.Key{Namespace: s.namespace, ID: newID()}, task, store.Policy{
		Retention:         cmp.Or(r.Retention, c.options.Retention),
		Capacity:          c.options.Capacity,
		NamespaceCapacity: c.options.NamespaceCapacity,
		NoEvict:           r.NoEvict || c.options.NoEvict,
	})
	return created, c.explainPending(ctx, err)
}

// Admit runs the check [Options.Admit] on a request that will not become a task, such as a
// call that is answered directly. The check is shown a task with no ID, and nothing is stored.
// A refusal is a [Fault] of kind denied. Without Options.Admit, the result is always nil.
func (s Scope) Admit(ctx context.Context, request Request) error {
	c := s.core
	if c.options.Admit == nil {
		return nil
	}
	task, err := s.newTask(request)
	if err != nil {
		return err
	}
	err = c.options.Admit(ctx, snapshot(entry{Key: store.Key{Namespace: s.namespace}, Machine: task}))
	if err == nil || errors.Is(err, ErrBackend) {
		return err
	}
	return faultOf(c.failure(generated.FaultKindDenied, err).Fault)
}
