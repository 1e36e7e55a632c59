package riverwork

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/addon"
)

// fireTimeout bounds the firing of a result, which goes on after the attempt's context
// has ended: the work has been done by then.
const fireTimeout = 30 * time.Second

// A RefusedError tells the store's OnError of an event that a state's work returned and
// that was not taken: the machine refused it, or the entry has gone. The work may have
// to be undone. The job is cancelled, and not tried again.
type RefusedError struct {
	Key   store.Key
	Event fsm.Event
	// Err is the store's answer, such as an [fsm.Rejection] or [store.ErrNotFound].
	Err error
}

// Error gives the store's answer.
func (e *RefusedError) Error() string { return "the result was refused: " + e.Err.Error() }

// Unwrap returns Err.
func (e *RefusedError) Unwrap() error { return e.Err }

// finish fires the job's result and completes it. The request's ID keeps a second
// attempt, which River starts if it takes the first for dead, from firing another.
func (a *workAttempt[M, S, E]) finish(ctx context.Context, result E) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fireTimeout)
	defer cancel()
	args := &a.job.Args
	request := addon.Request{ID: args.IdempotencyKey, Actor: "riverwork", Reason: fmt.Sprintf("the work of %.200s, job %d", args.Name, a.job.ID)}
	err := rescued(func() error { return a.jobs.sql.Fire(ctx, a.entry, result, request, a.complete) }, func(panicked error) error { return panicked })
	if err == nil {
		return nil
	}
	if is[*fsm.Rejection](err) || errors.Is(err, fsm.ErrInvalid) || errors.Is(err, store.ErrNotFound) {
		refused := &RefusedError{Key: args.key(), Event: result, Err: err}
		a.report(ctx, refused)
		return river.JobCancel(refused)
	}
	// With the result kept, the handler need not run again.
	stored, saving := a.jobs.saveEvent(result)
	if saving == nil {
		saving = river.MetadataSet(ctx, resultKey, stored)
	}
	return putOff(errors.Join(err, saving))
}

func (a *workAttempt[M, S, E]) complete(ctx context.Context, tx *sql.Tx) error {
	client := a.jobs.client.Load()
	if client == nil {
		return errors.New("this process has not called Attach")
	}
	// The store does not interrupt SQLite, and the row's lock is never held for long.
	_, err := river.JobCompleteTx[riverdriver.Driver[*sql.Tx]](withClient{context.WithoutCancel(ctx), client}, tx, a.job)
	return err
}

// withClient is a job's context with client in place of the one that works the job.
// river.JobCompleteTx takes the client from there, and needs one for *sql.Tx, which a
// client on riverpgxv5 is not.
type withClient struct {
	context.Context
	client *river.Client[*sql.Tx]
}

func (c withClient) Value(key any) any {
	value := c.Context.Value(key)
	if _, isClient := value.(interface{ Queues() *river.QueueBundle }); isClient {
		return c.client
	}
	return value
}
