package lifecycle

import (
	"context"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
)

// original is a store of tasks.yaml itself, in which nothing needs converting.
type original struct {
	store.Store[generated.Task, generated.TaskState, generated.TaskEvent]
}

// Original returns the Store for one of tasks.yaml itself.
func Original(tasks store.Store[generated.Task, generated.TaskState, generated.TaskEvent]) Store {
	return original{tasks}
}

func entryOf(e store.Entry[generated.Task, generated.TaskState], err error) (Entry, error) {
	return Entry{e.Key, Task{Task: e.Machine}, e.Created, e.Updated, e.Finished, e.Expires, e.Retention}, err
}

func (original) New(data generated.TaskData, own any) (Task, error) {
	if own != nil {
		return Task{}, fmt.Errorf("%w: Request.Data is only for a supervisor on a spec of your own", fsm.ErrInvalid)
	}
	task, err := generated.NewTask(data)
	return Task{Task: task}, err
}

func (original) Send(task Task) (Task, error) {
	err := task.Send()
	return task, err
}

func (o original) CreateWith(ctx context.Context, key store.Key, task Task, policy store.Policy) (Entry, error) {
	return entryOf(o.Store.CreateWith(ctx, key, task.Task, policy))
}

func (o original) Get(ctx context.Context, key store.Key) (Entry, error) {
	return entryOf(o.Store.Get(ctx, key))
}

func (o original) FireIf(ctx context.Context, key store.Key, event generated.TaskEvent, check func(Move) error) (Entry, error) {
	if check == nil {
		return entryOf(o.Fire(ctx, key, event))
	}
	typed := func(m generated.TaskMove) error {
		return check(Move{Task{Task: m.Before}, Task{Task: m.After}, m.Ignored})
	}
	return entryOf(o.Store.FireIf(operation.QuickCheck(ctx, typed), key, event, typed))
}

func (o original) Wait(ctx context.Context, key store.Key, cond func(Task) bool) (Entry, error) {
	return entryOf(o.Store.Wait(ctx, key, func(task generated.Task) bool { return cond(Task{Task: task}) }))
}

func (o original) List(ctx context.Context, query Query) (Page, error) {
	typed := store.Query[generated.TaskState]{Namespace: query.Namespace, States: query.States, Cursor: query.Cursor, Limit: query.Limit}
	if query.Action != "" {
		typed.Where = []fsm.Match{generated.TaskByAction(query.Action)}
	}
	found, err := o.Store.List(ctx, typed)
	page := Page{Entries: make([]Entry, len(found.Entries)), Corrupt: found.Corrupt, Next: found.Next}
	for i, e := range found.Entries {
		page.Entries[i], _ = entryOf(e, nil)
	}
	return page, err
}
