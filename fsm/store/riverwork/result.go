package riverwork

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/jobtable"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

// fireTimeout bounds the firing of a result, which goes on after the attempt's context
// has ended: the work has been done by then.
const fireTimeout = 30 * time.Second

// actor is that of every event that a job fires.
const actor = storeimpl.JobActor

// A RefusedError tells the store's OnError of an event that a job had for a machine and
// that was not taken: the machine refused it, the entry has gone, or the job was cancelled while it
// ran. The work may have to be undone. The event is not tried again.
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

// isRefusal reports whether an event has had its answer, so that it is no use to fire it again.
func isRefusal(err error) bool {
	if core.IsTimeoutFailure(err) || is[putOffError](err) {
		return false
	}
	return is[*fsm.Rejection](err) || errors.Is(err, fsm.ErrInvalid) || errors.Is(err, store.ErrNotFound) || errors.Is(err, jobtable.ErrEnded)
}

// isGone reports whether the entry that an operation was for has gone.
func isGone(err error) bool { return errors.Is(err, store.ErrNotFound) && !is[putOffError](err) }

// finish marks the visit's work as done, fires its result and completes the job, in one transaction.
// failure is the text of the last attempt's error, if the result is the failure event.
func (a *attempt) finish(ctx context.Context, result fsmimpl.AnyEvent, failure string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fireTimeout)
	defer cancel()
	markDone := func(edit *backend.Edit) error {
		i := a.visitOf(a.args, &edit.Entry)
		switch {
		case failure != "" && (i < 0 || isDone(edit.Visits[i])):
			return ErrVisitEnded
		case i >= 0:
			amendVisit(&edit.Entry, i, func(jobs *backend.VisitJobs) { jobs.Work, jobs.Done = a.args.IdempotencyKey, true })
			edit.Touched = true
		}
		return nil
	}
	if result == nil {
		err := a.store.Amend(ctx, a.args.target(), markDone, jobtable.Completion{ID: a.row.ID, Metadata: metadata{}})
		a.completed = err == nil
		if err != nil && !isRefusal(err) {
			a.report(ctx, fmt.Errorf("noting in the entry that the work is done: %w", err))
		}
		return nil // no machine waits for it, so the job may complete by itself
	}
	reason := fmt.Sprintf("the work of %.200s, job %d", a.args.Name, a.row.ID)
	if failure != "" {
		reason += storeimpl.GaveUp + failure
	}
	err := a.fire(ctx, a.follower, &core.Firing{Target: a.args.target(), Event: result, Options: core.FireOptions{Reason: reason}, Prepare: markDone})
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrVisitEnded) || failure != "" && isGone(err):
		return river.JobCancel(ErrVisitEnded)
	case isRefusal(err):
		err = a.refused(ctx, a.follower, a.args.key(), result, err)
		if !is[putOffError](err) {
			return err
		}
	}
	// With the result kept, the handler need not run again.
	stored, saving := a.saveEvent(result)
	if saving == nil {
		a.leave(resultKey, stored)
		a.leave(failureKey, failure)
	}
	return putOff(errors.Join(err, saving))
}

// fire fires an event at an entry of a follower's store, in the transaction that completes the job.
func (a *attempt) fire(ctx context.Context, to *follower, firing *core.Firing) (err error) {
	defer fsmimpl.Rescue(&err)
	firing.Options.Actor = actor
	firing.Note = jobtable.Completion{ID: a.row.ID, Metadata: metadata{Fired: hashOf(to.def, firing.Event)}}
	err = to.fireEvent(ctx, firing)
	a.completed = err == nil
	return err
}

// fireEvent is the store's Fire. A function of the user's that runs in the move may also return
// [store.ErrNotFound], about something else. That is put off, so that the event is not dropped.
func (f *follower) fireEvent(ctx context.Context, firing *core.Firing) error {
	_, err := f.store.Fire(ctx, nil, firing)
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	// This looks for the entry without running any such function.
	if isGone(f.store.Amend(ctx, firing.Target, func(*backend.Edit) error { return nil }, nil)) {
		return err
	}
	return putOff(err)
}

func hashOf(def *fsmimpl.Definition, event fsmimpl.AnyEvent) string {
	name, args, _ := def.MarshalEvent(event) // the store refuses one that does not encode
	return strconv.FormatInt(backend.Hash(name, string(args)), 36)
}

// refused reports the refusal of an event and cancels the job, unless another attempt has fired the
// same event. River starts one beside an attempt that it takes for dead.
func (a *attempt) refused(ctx context.Context, to *follower, key core.Key, event fsmimpl.AnyEvent, why error) error {
	for row, err := range a.link.Load().table.Jobs(ctx, a.row.ID) {
		if err != nil {
			return putOff(err)
		}
		if latest, _ := metadataOf(row); latest.Fired == hashOf(to.def, event) {
			return nil
		}
	}
	refused := &RefusedError{Key: store.Key(key), Event: event, Err: why}
	a.report(ctx, refused)
	return river.JobCancel(refused)
}
