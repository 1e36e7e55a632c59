package supervisor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor/internal/lifecycle"
)

// recountPause is the least time between two readings of all the tasks that hold bytes.
const recountPause = time.Second

var errOverBudget = errors.New("the tasks hold too many bytes")

// A budget is a store that keeps what is written through it within [Options.MaxBytes].
type budget struct {
	lifecycle.Store
	limit, capacity int

	mu sync.Mutex
	// used is the bytes of all the charges, and of the writes that are under way.
	used    int
	charges map[store.Key]*charge
	// reserved has the bytes of the writes that are under way.
	reserved map[store.Key]int
	// evictable lists the charges of the tasks that may make way, in the order they finished.
	evictable   queue
	nextRecount time.Time
}

func newBudget(tasks lifecycle.Store, options Options) *budget {
	return &budget{Store: tasks, limit: options.MaxBytes, capacity: options.Capacity, charges: map[store.Key]*charge{}, reserved: map[store.Key]int{}}
}

// taskBytes counts the parts of a task whose size its callers and its handler choose.
func taskBytes(d generated.TaskData) int {
	n := len(d.Intent.Payload) + len(d.Result) + len(d.Fault.Detail) + len(d.InputState)
	for _, question := range d.Questions {
		n += len(question)
	}
	for _, answer := range d.Answers {
		n += len(answer.Value)
	}
	return n
}

// eventBytes is the most that an event can add to taskBytes.
func eventBytes(event generated.TaskEvent) int {
	var d generated.TaskData
	switch e := event.(type) {
	case generated.TaskEventComplete:
		d.Result = e.Result
	case generated.TaskEventFail:
		d.Fault = e.Fault
	case generated.TaskEventAsk:
		d.Questions, d.InputState = e.Questions, e.InputState
	case generated.TaskEventAnswer:
		d.Answers = e.Answers
	}
	return taskBytes(d)
}

func (b *budget) CreateWith(ctx context.Context, key store.Key, task machine, policy store.Policy) (created entry, err error) {
	bytes := taskBytes(task.Data())
	if err := b.reserve(ctx, key, bytes); err != nil {
		return entry{}, err
	}
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if created.Machine.State() != 0 {
			b.charges[key] = &charge{key: key, noEvict: policy.NoEvict}
		}
		b.release(key, bytes)
		b.note(&created)
	}()
	return b.Store.CreateWith(ctx, key, task, policy)
}

func (b *budget) FireIf(ctx context.Context, key store.Key, event generated.TaskEvent, check func(move) error) (after entry, err error) {
	switch event.(type) {
	case generated.TaskEventAwaitReply, generated.TaskEventReport, generated.TaskEventHeartbeat:
		// The commonest moves change nothing that counts.
	default:
		bytes := eventBytes(event)
		if err := b.reserve(ctx, key, bytes); err != nil {
			return entry{}, err
		}
		defer b.settle(key, bytes, &after)
	}
	return b.Store.FireIf(ctx, key, event, check)
}

// Wait may see a task finish before the write has returned, and its caller may need the room at once.
func (b *budget) Wait(ctx context.Context, key store.Key, cond func(machine) bool) (found entry, err error) {
	found, err = b.Store.Wait(ctx, key, cond)
	if found.Machine.IsFinal() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.reserved[key] > 0 {
			b.release(key, b.reserved[key])
			b.note(&found)
		}
	}
	return found, err
}

func (b *budget) Delete(ctx context.Context, key store.Key) error {
	err := b.Store.Delete(ctx, key)
	if err == nil || errors.Is(err, store.ErrNotFound) {
		b.forget(key)
	}
	return err
}

// settle ends a write for which bytes were reserved, and charges what the task then holds.
func (b *budget) settle(key store.Key, bytes int, after *entry) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if bytes > 0 && b.reserved[key] == 0 {
		return // a waiter has done it, and may have removed the task since
	}
	b.release(key, bytes)
	b.note(after)
}

// release gives back what is left of a reservation. The mutex is held.
func (b *budget) release(key store.Key, bytes int) {
	bytes = min(bytes, b.reserved[key])
	b.used -= bytes
	b.reserved[key] -= bytes
	if b.reserved[key] == 0 {
		delete(b.reserved, key)
	}
}

// note brings a task's charge up to date. The mutex is held.
func (b *budget) note(e *entry) {
	if e.Machine.State() == 0 {
		return
	}
	c := b.charges[e.Key]
	if c == nil {
		// Another supervisor stored it, so whether it may be evicted is not known.
		c = &charge{key: e.Key, noEvict: true}
		b.charges[e.Key] = c
	}
	if e.Machine.Version() < c.version {
		return
	}
	bytes := taskBytes(e.Machine.Data()) + e.Machine.KeptPayload
	b.used += bytes - c.bytes
	c.bytes, c.version, c.expires = bytes, e.Machine.Version(), 0
	if !e.Expires.IsZero() {
		c.expires = e.Expires.UnixMicro()
	}
	switch finished := e.Machine.IsFinal(); {
	case finished && bytes == 0:
		b.drop(c)
	case finished && !c.noEvict && !c.queued:
		b.evictable.push(c)
	case !finished && c.queued: // an override has revived it
		b.evictable.remove(c)
	}
	if b.evictable.size > b.capacity { // so the store has evicted the first
		b.drop(b.evictable.first)
	}
}

func (b *budget) drop(c *charge) {
	b.used -= c.bytes
	if c.queued {
		b.evictable.remove(c)
	}
	delete(b.charges, c.key)
}

func (b *budget) forget(key store.Key) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if c := b.charges[key]; c != nil {
		b.drop(c)
	}
}

// reserve takes bytes from the budget. It evicts finished tasks if that makes room, and
// otherwise none.
func (b *budget) reserve(ctx context.Context, key store.Key, bytes int) error {
	for bytes > 0 {
		victims, stale, fits := b.plan(key, bytes)
		if fits {
			return nil
		}
		if len(victims)+len(stale) == 0 {
			return fmt.Errorf("%w: %w for %d more; Options.MaxBytes is %d", store.ErrFull, errOverBudget, bytes, b.limit)
		}
		for _, key := range victims {
			switch err := b.Delete(ctx, key); {
			case errors.Is(err, store.ErrNotFinal) || errors.Is(err, store.ErrCorrupt):
				stale = append(stale, key)
			case err != nil && !errors.Is(err, store.ErrNotFound):
				return err
			}
		}
		for _, key := range stale {
			if err := b.recount(ctx, key); err != nil {
				return err
			}
		}
	}
	return nil
}

// plan takes bytes if they fit. If not it returns the tasks to evict, or else those to read
// again, since a clock or another replica may have finished or removed them.
func (b *budget) plan(key store.Key, bytes int) (victims, stale []store.Key, fits bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	short := func() int { return b.used + bytes - b.limit }
	// Without a recount now and then, the charges of tasks that others end would pile up.
	crowded := len(b.charges) > 2*b.capacity && !time.Now().Before(b.nextRecount)
	if short() > 0 {
		now := time.Now().UnixMicro()
		for _, c := range b.charges {
			if c.expires != 0 && c.expires <= now {
				b.drop(c)
			}
		}
	}
	if !crowded && short() <= 0 {
		b.used += bytes
		b.reserved[key] += bytes
		return nil, nil, true
	}
	missing := short()
	for c := b.evictable.first; c != nil && missing > 0; c = c.later {
		victims, missing = append(victims, c.key), missing-c.bytes
	}
	if missing <= 0 && !crowded {
		return victims, nil, false
	}
	if now := time.Now(); !now.Before(b.nextRecount) {
		b.nextRecount = now.Add(recountPause)
		for key, c := range b.charges {
			if !c.queued {
				stale = append(stale, key)
			}
		}
	}
	return nil, stale, false
}

func (b *budget) recount(ctx context.Context, key store.Key) error {
	current, err := b.Get(ctx, key)
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrCorrupt) {
		b.forget(key)
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.note(&current)
	return err
}

// checkCarried refuses to start a task while those that run hold too much in their payloads.
func (c *core) checkCarried(payload []byte) error {
	if limit := c.options.MaxBytes; limit > 0 && c.carried.Load()+int64(len(payload)) > int64(limit) {
		return fmt.Errorf("%w: running tasks hold too many bytes for %d more; Options.MaxBytes is %d", store.ErrFull, len(payload), limit)
	}
	return nil
}
