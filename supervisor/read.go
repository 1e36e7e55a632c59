package supervisor

import (
	"cmp"
	"context"

	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor/internal/lifecycle"
)

// Get returns the task as it is now. A finished one can be read any number of
// times until its retention ends. A fault is not an error of Get's.
func (s Scope) Get(ctx context.Context, id string) (Task, error) {
	key, err := s.key(id)
	if err != nil {
		return Task{}, err
	}
	ctx, release := s.core.until(ctx, s.core.open)
	defer release()
	found, err := s.core.store.Get(ctx, key)
	if err != nil {
		return Task{}, s.core.explain(ctx, err)
	}
	return snapshot(found), nil
}

// Wait returns the task once it has finished. If it is faulted, the error is
// its [Fault]. The end of ctx ends only the wait.
func (s Scope) Wait(ctx context.Context, id string) (Task, error) {
	finished, err := s.await(ctx, id, machine.IsFinal)
	if err != nil {
		return Task{}, err
	}
	return outcome(finished)
}

// Watch returns the task once its version is above the given one, or it has
// finished. Call it in a loop to follow a task without polling. A fault is not
// an error of Watch's.
func (s Scope) Watch(ctx context.Context, id string, version uint64) (Task, error) {
	changed, err := s.await(ctx, id, func(t machine) bool { return t.Version() > version || t.IsFinal() })
	if err != nil {
		return Task{}, err
	}
	return snapshot(changed), nil
}

// WaitLaunch returns the token that the task's handler gives to [Run.Launched],
// whether that is before a cancel or after. If the task finishes without one it
// returns [ErrNoLaunch], and there never will be one.
func (s Scope) WaitLaunch(ctx context.Context, id string) (token string, err error) {
	found, err := s.await(ctx, id, func(t machine) bool { return t.Data().LaunchToken != "" || t.IsFinal() })
	if err != nil {
		return "", err
	}
	token = found.Machine.Data().LaunchToken
	if token == "" {
		return "", ErrNoLaunch
	}
	return token, nil
}

func (s Scope) await(ctx context.Context, id string, cond func(machine) bool) (entry, error) {
	key, err := s.key(id)
	if err != nil {
		return entry{}, err
	}
	waiting, release := either(ctx, s.core.open)
	defer release()
	found, err := s.core.store.Wait(waiting, key, cond)
	return found, s.core.explain(ctx, err)
}

// either returns ctx, made to end with other too.
func either(ctx, other context.Context) (both context.Context, release func()) {
	both, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(other, cancel)
	return both, func() {
		stop()
		cancel()
	}
}

// until is either for one operation of the store, which may be waiting for a
// lock that another replica holds. The supervisor's own store has no replicas.
func (c *core) until(ctx, other context.Context) (both context.Context, release func()) {
	if c.storage == ownMemory {
		return ctx, func() {}
	}
	return either(ctx, other)
}

// A Query selects the tasks to list. The zero Query is the first page of all.
type Query struct {
	// States, unless empty, selects the tasks that are in any of them.
	States []generated.TaskState
	// Cursor is the previous page's Next.
	Cursor string
	// Limit is the size of the page, 1 to 100. Zero means 100.
	Limit int
	// Action, unless empty, selects the tasks with that [Request.Action].
	Action string `json:",omitzero"`
}

// A Page is a part of a listing.
type Page struct {
	Tasks []Task
	// Next is the cursor of the next page, or empty on the last.
	Next string
}

// List returns one page of the namespace's tasks, oldest first. A stored task
// that no longer decodes is left out, and reported to [Options.OnError].
func (s Scope) List(ctx context.Context, query Query) (Page, error) {
	if err := s.check(); err != nil {
		return Page{}, err
	}
	if query.Limit < 0 || query.Limit > maxPage {
		return Page{}, invalid("the page size is %d, and must be 1 to %d", query.Limit, maxPage)
	}
	if query.Action != "" {
		if err := checkText("action", query.Action, 1, maxName); err != nil {
			return Page{}, err
		}
	}
	ctx, release := s.core.until(ctx, s.core.open)
	defer release()
	found, err := s.core.store.List(ctx, lifecycle.Query{
		Namespace: s.namespace,
		States:    query.States,
		Action:    query.Action,
		Cursor:    query.Cursor,
		Limit:     cmp.Or(query.Limit, maxPage),
	})
	if err != nil {
		return Page{}, s.core.explain(ctx, err)
	}
	for _, corrupt := range found.Corrupt {
		s.core.options.OnError(ctx, corrupt)
	}
	page := Page{Tasks: make([]Task, len(found.Entries)), Next: found.Next}
	for i, e := range found.Entries {
		page.Tasks[i] = snapshot(e)
	}
	return page, nil
}
