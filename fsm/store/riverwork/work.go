package riverwork

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

type plainVisit = Visit[fsmimpl.AnyMachine]

// A work is one that has been declared.
type work struct {
	do      func(context.Context, plainVisit) (fsmimpl.AnyEvent, error)
	failed  func(plainVisit, error) fsmimpl.AnyEvent
	options Options
	// shared is what all processes know of it.
	shared tables.Job
}

// ErrVisitEnded is the cause of a context that [Options.CancelOnExit] has ended.
var ErrVisitEnded = errors.New("riverwork: the visit has ended")

// work is an attempt at a state's work.
func (a *attempt) work(ctx context.Context) error {
	switch result, err := a.loadEvent(a.earlier.Result); {
	case err != nil:
		return putOff(err)
	case result != nil:
		return a.finish(ctx, result, a.earlier.Failure)
	}
	w, entry, err := a.findWork(ctx)
	if err != nil {
		return err
	}
	visit := plainVisit{
		Key: store.Key(entry.Key), Machine: entry.Machine, Version: a.args.Version,
		IdempotencyKey: a.args.IdempotencyKey, Attempt: min(a.number, a.allowed),
	}
	if a.earlier.Failure != "" {
		return a.fail(ctx, w, visit, errors.New(a.earlier.Failure))
	}
	if w.options.CancelOnExit {
		var stop func()
		ctx, stop = a.untilExit(ctx, entry)
		defer stop()
	}
	var result fsmimpl.AnyEvent
	gaveUp, err := a.call(ctx, func() (err error) {
		result, err = w.do(ctx, visit)
		return err
	})
	switch {
	case gaveUp:
		return a.fail(ctx, w, visit, err)
	case err != nil:
		return err
	default:
		return a.finish(ctx, result, "")
	}
}

// findWork returns the job's work and its entry, or else why the attempt is not to start.
func (a *attempt) findWork(ctx context.Context) (*work, *backend.Entry, error) {
	var err error
	entry, now := a.entry, backend.Now()
	if entry == nil || entry.NextDeadline() <= now {
		entry, err = a.store.Get(ctx, nil, a.args.target())
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, nil, river.JobCancel(ErrVisitEnded)
	case err != nil:
		return nil, nil, putOff(err)
	case entry.NextDeadline() <= now:
		return nil, nil, putOff(errors.New("a timeout is due that may end the visit, and it has not fired"))
	}
	i := a.visitOf(a.args, entry)
	switch {
	case i < 0 && a.isForUnknownState(entry):
		return nil, nil, errNoHandler
	case i < 0 || isDone(entry.Visits[i]):
		return nil, nil, river.JobCancel(ErrVisitEnded)
	case a.works[entry.Visits[i].State] == nil:
		return nil, nil, errNoHandler
	}
	return a.works[entry.Visits[i].State], entry, nil
}

// untilExit returns a context that ends with the job's visit, which lasts in entry.
func (a *attempt) untilExit(ctx context.Context, entry *backend.Entry) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for seen := entry.Version; ctx.Err() == nil && a.store.Life.Err() == nil; {
			latest, err := a.store.Wait(ctx, entry.Key, func(m fsmimpl.AnyMachine) bool { return m.Version() != seen })
			switch {
			case errors.Is(err, store.ErrNotFound) || err == nil && (latest.Seq != entry.Seq || a.visitOf(a.args, latest) < 0):
				cancel(ErrVisitEnded)
			case err == nil:
				seen = latest.Version
			default: // the store reports an outage
				select {
				case <-time.After(time.Second):
				case <-ctx.Done():
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func isDone(visit backend.Visit) bool { return visit.Jobs != nil && visit.Jobs.Done }

// visitOf returns the index of the visit that a job is for, or -1 if that has ended.
func (f *follower) visitOf(args *jobArgs, entry *backend.Entry) int {
	return slices.IndexFunc(entry.Visits, func(visit backend.Visit) bool {
		if visit.Jobs != nil && visit.Jobs.Work != "" {
			return visit.Jobs.Work == args.IdempotencyKey
		}
		// A visit from version 2 of the tables does not name its job.
		return visit.Version <= args.Version && f.hasHadName(visit.State, args.Name)
	})
}

// isForUnknownState reports whether the job's visit may last, in a parent that this spec lacks.
func (a *attempt) isForUnknownState(entry *backend.Entry) bool {
	if slices.ContainsFunc(entry.Stored.UnknownJobs, func(jobs *backend.VisitJobs) bool { return jobs.Work == a.args.IdempotencyKey }) {
		return true
	}
	_, unknown := a.def.ParseState(a.args.Name)
	return unknown != nil && slices.ContainsFunc(entry.Visits, func(visit backend.Visit) bool { return visit.Inherited })
}

// fail fires the failure event. It returns cause for River's ErrorHandler, which does not
// undo the job's completion.
func (a *attempt) fail(ctx context.Context, w *work, visit plainVisit, cause error) error {
	failure := cmp.Or(storableError{cause}.Error(), "an error with no text")
	if !utf8.ValidString(fmt.Sprint(cause)) {
		cause = storableError{cause} // its text is likely to go in the event, which the store would refuse
	}
	var event fsmimpl.AnyEvent
	err := rescued(func() error {
		event = w.failed(visit, cause)
		return nil
	}, putOff)
	switch {
	case err != nil:
		a.leave(failureKey, failure) // so that the handler does not get its last attempt again
		return err
	case event == nil:
		return river.JobCancel(cause)
	}
	if err := a.finish(ctx, event, failure); err != nil {
		return err
	}
	return cause
}
