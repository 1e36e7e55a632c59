package riverwork

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// spareAttempts is how many more attempts River allows than the handler gets. River
// discards a job whose process dies in its last attempt, and no failure event would follow.
const spareAttempts = 10

type plainVisit = Visit[fsmimpl.AnyMachine]

// A work is one that has been declared.
type work struct {
	do      func(context.Context, plainVisit) (fsmimpl.AnyEvent, error)
	failed  func(plainVisit, error) fsmimpl.AnyEvent
	options Options
}

var errVisitEnded = errors.New("riverwork: the visit has ended")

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
	entry, err := a.store.Get(ctx, nil, a.args.target())
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, nil, river.JobCancel(errVisitEnded)
	case err != nil:
		return nil, nil, putOff(err)
	}
	i := a.visitOf(a.args, entry)
	switch {
	case i < 0 && a.isForUnknownState(entry):
		return nil, nil, errNoHandler
	case i < 0 || isDone(entry.Visits[i]):
		return nil, nil, river.JobCancel(errVisitEnded)
	case a.works[entry.Visits[i].State] == nil:
		return nil, nil, errNoHandler
	}
	return a.works[entry.Visits[i].State], entry, nil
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
