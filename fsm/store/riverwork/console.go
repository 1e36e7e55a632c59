package riverwork

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

var _ storeimpl.Jobs = (*follower)(nil)

// HasWork implements [storeimpl.Jobs].
func (f *follower) HasWork(state uint16) bool { return f.works[state] != nil }

// ChildrenIn implements [storeimpl.Jobs].
func (f *follower) ChildrenIn(state uint16) storeimpl.Jobs {
	if fam := f.familyIn(state); fam != nil {
		return fam.child
	}
	return nil
}

// ParentOf implements [storeimpl.Jobs].
func (f *follower) ParentOf(ctx context.Context, key store.Key) (storeimpl.Jobs, error) {
	entry, err := f.store.Get(ctx, nil, core.Target{Key: core.Key(key)})
	if err != nil || entry.Parent == nil {
		return nil, err
	}
	if fam := f.familyOf(entry.Parent); fam != nil {
		return fam.parent, nil
	}
	return nil, nil
}

// Job implements [storeimpl.Jobs].
func (f *follower) Job(ctx context.Context, key store.Key, state uint16) (storeimpl.Job, error) {
	job, _, _, err := f.findJob(ctx, key, state)
	return job, err
}

// findJob also returns the entry, and its visit to the state.
func (f *follower) findJob(ctx context.Context, key store.Key, state uint16) (job storeimpl.Job, entry *backend.Entry, visit backend.Visit, err error) {
	if entry, err = f.store.Get(ctx, nil, core.Target{Key: core.Key(key)}); err != nil {
		return job, nil, visit, err
	}
	i := slices.IndexFunc(entry.Visits, func(v backend.Visit) bool { return v.State == state })
	if i < 0 || !f.HasWork(state) {
		return job, nil, visit, fmt.Errorf("%w: %v has no work in the state %s", store.ErrNotFound, key, f.def.StateName(state))
	}
	visit = entry.Visits[i]
	if isDone(visit) {
		return storeimpl.Job{Status: storeimpl.JobDone}, entry, visit, nil
	}
	job.Status = storeimpl.JobMissing
	for row, err := range f.link.Load().table.WorkOf(ctx, key.ID, entry.Seq) {
		if err != nil {
			return job, nil, visit, fmt.Errorf("riverwork: reading the jobs of %v: %w", key, err)
		}
		if args, err := argsOf(row); err == nil && f.visitOf(args, entry) == i {
			job = describe(row, args)
		}
	}
	return job, entry, visit, nil
}

func describe(row *rivertype.JobRow, args *jobArgs) storeimpl.Job {
	job := storeimpl.Job{ID: row.ID, Attempts: row.Attempt - wastedAttempts(row)}
	job.MaxAttempts = max(args.Attempts, job.Attempts)
	if len(row.Errors) > 0 {
		last := row.Errors[len(row.Errors)-1]
		job.LastError, job.LastErrorAt = last.Error, last.At
	}
	switch {
	case row.State == rivertype.JobStateCompleted:
		return storeimpl.Job{Status: storeimpl.JobDone}
	case row.State == rivertype.JobStateRunning:
		job.Status = storeimpl.JobRunning
	case row.FinalizedAt != nil:
		job.Status = storeimpl.JobStopped
	default:
		job.Status, job.NextTry = storeimpl.JobWaiting, row.ScheduledAt
	}
	return job
}

// RetryNow implements [storeimpl.Jobs].
func (f *follower) RetryNow(ctx context.Context, key store.Key, state uint16) error {
	job, entry, visit, err := f.findJob(ctx, key, state)
	switch {
	case err != nil:
		return err
	case !job.Status.CanRetry():
		return invalid("the work of %s is %s", f.def.StateName(state), job.Status)
	case job.Status != storeimpl.JobMissing:
		return f.link.Load().table.Retry(ctx, job.ID)
	}
	seen := *cmp.Or(visit.Jobs, new(backend.VisitJobs))
	return f.store.Amend(ctx, core.Target{Key: entry.Key, Seq: entry.Seq}, func(edit *backend.Edit) error {
		i := slices.IndexFunc(edit.Visits, func(v backend.Visit) bool { return v.State == state && v.Version == visit.Version })
		if i < 0 || *cmp.Or(edit.Visits[i].Jobs, new(backend.VisitJobs)) != seen {
			return nil // someone else has seen to it
		}
		again := f.newWork(ctx, edit.Key, visit)
		again.args.IdempotencyKey = cmp.Or(seen.Work, again.args.IdempotencyKey)
		amendVisit(&edit.Entry, i, func(jobs *backend.VisitJobs) {
			jobs.Work, jobs.NewWork = again.args.IdempotencyKey, again
			jobs.Readded++
		})
		edit.Touched = true
		return nil
	}, nil)
}
