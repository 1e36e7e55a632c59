package riverwork

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/jobtable"
)

// Plan implements [core.Follower].
func (f *follower) Plan(ctx context.Context, entry *backend.Entry, change *backend.Change) error {
	if change != nil {
		var jobs []*newJob
		for _, n := range f.notices {
			more, err := f.planNotice(ctx, n, entry.Key, change)
			if err != nil {
				return fmt.Errorf("riverwork: adding the jobs of %v: %w", entry.Key, err)
			}
			jobs = append(jobs, more...)
		}
		if len(jobs) > 0 {
			change.Jobs = jobs
		}
	}
	if change == nil || change.Kind != backend.Removal {
		f.planWork(ctx, entry, change)
	}
	return nil
}

// planWork is the one rule for work: every visit to a state that has work gets one job, as soon as a
// process that has the work changes the entry. It reports whether it has planned any.
func (f *follower) planWork(ctx context.Context, entry *backend.Entry, change *backend.Change) (planned bool) {
	for i, visit := range entry.Visits {
		w := f.works[visit.State]
		if w == nil || visit.Jobs != nil && visit.Jobs.Work != "" || f.mayHaveHadWork(entry, visit, change) {
			continue
		}
		job := f.newJob(ctx, workKind, entry.Key, f.def.StateName(visit.State), &w.options)
		job.args.Version = visit.Version
		amendVisit(entry, i, func(jobs *backend.VisitJobs) { jobs.Work, jobs.NewWork = job.args.IdempotencyKey, job })
		planned = true
	}
	return planned
}

// mayHaveHadWork reports whether a visit may have had its job, although it does not say so.
func (f *follower) mayHaveHadWork(entry *backend.Entry, visit backend.Visit, change *backend.Change) bool {
	if change != nil && slices.Contains(change.Move.Entered, visit.State) {
		return false
	}
	// A parent that was renamed without "was" looks like a new one, beside the visit under its old name.
	hasWork := func(jobs *backend.VisitJobs) bool { return jobs.Work != "" }
	return visit.Inherited || !f.def.IsLeaf(visit.State) && slices.ContainsFunc(entry.Stored.UnknownJobs, hasWork)
}

// amendVisit changes the jobs of one of an entry's visits. What the entry points to is shared, so it makes copies.
func amendVisit(entry *backend.Entry, i int, amend func(*backend.VisitJobs)) {
	var jobs backend.VisitJobs
	if old := entry.Visits[i].Jobs; old != nil {
		jobs = *old
	}
	amend(&jobs)
	entry.Visits = slices.Clone(entry.Visits)
	entry.Visits[i].Jobs = &jobs
}

// Write implements [core.Follower].
func (f *follower) Write(ctx context.Context, w *core.Writing) error {
	jobs, err := f.planOwed(ctx, w)
	if err != nil {
		return fmt.Errorf("riverwork: adding the jobs that another process has left: %w", err)
	}
	for _, edit := range w.Edits {
		jobs = append(jobs, plannedIn(edit)...)
	}
	if len(jobs)+len(w.Notes) == 0 {
		return nil
	}
	return w.Call(func(ctx context.Context, tx *sql.Tx) error {
		if err := f.complete(ctx, tx, w.Notes); err != nil {
			return err
		}
		return f.insert(ctx, tx, jobs)
	})
}

// planOwed is Plan for the changes of processes that lacked some of the jobs. It returns the notices.
func (f *follower) planOwed(ctx context.Context, w *core.Writing) (jobs []*newJob, err error) {
	defer fsmimpl.Rescue(&err)
	for _, owed := range w.Owed {
		if name, isNotice := strings.CutPrefix(owed.Name, noticePrefix); isNotice && owed.Change != nil {
			more, err := f.planNotice(ctx, f.noticeNamed(name), owed.Key, owed.Change)
			if err != nil {
				return nil, err
			}
			jobs = append(jobs, more...)
		}
		i := slices.IndexFunc(w.Edits, func(edit *backend.Edit) bool { return edit.Seq == owed.Seq })
		if i >= 0 && f.planWork(ctx, &w.Edits[i].Entry, nil) {
			w.Edits[i].Touched = true
		}
	}
	return jobs, nil
}

// plannedIn returns the jobs that have been planned for an entry.
func plannedIn(edit *backend.Edit) (jobs []*newJob) {
	for _, change := range edit.Changes {
		planned, _ := change.Jobs.([]*newJob)
		jobs = append(jobs, planned...)
	}
	for _, visit := range visitsOf(edit) {
		if visit.Jobs != nil && visit.Jobs.NewWork != nil {
			jobs = append(jobs, visit.Jobs.NewWork.(*newJob))
		}
	}
	for _, job := range jobs {
		job.args.Seq = edit.Seq
	}
	return jobs
}

// visitsOf returns the visits that last after an edit, and those with jobs that it has ended.
func visitsOf(edit *backend.Edit) (visits []backend.Visit) {
	for _, change := range edit.Changes {
		visits = append(visits, change.Ended...)
	}
	switch {
	case edit.Removed:
		return visits
	case visits == nil:
		return edit.Visits
	default:
		return append(visits, edit.Visits...)
	}
}

var errJobEnded = errors.New("riverwork: the job had been cancelled, deleted or completed")

// complete completes the jobs whose results are in a transaction. This is what fires each only once: if
// one has ended, the transaction fails, and its calls are made again one by one.
func (f *follower) complete(ctx context.Context, tx *sql.Tx, notes []any) error {
	if len(notes) == 0 {
		return nil
	}
	jobs := make([]jobtable.Completion, len(notes))
	for i, note := range notes {
		jobs[i] = note.(jobtable.Completion)
	}
	switch all, err := f.link.Load().table.Complete(ctx, tx, jobs); {
	case err != nil:
		return fmt.Errorf("riverwork: completing jobs: %w", err)
	case !all:
		return errJobEnded
	}
	return nil
}

func (f *follower) insert(ctx context.Context, tx *sql.Tx, jobs []*newJob) error {
	if len(jobs) == 0 {
		return nil
	}
	params := make([]river.InsertManyParams, len(jobs))
	for i, job := range jobs {
		params[i] = job.forRiver()
	}
	if f.onSQLite() {
		// To interrupt SQLite would roll back the whole transaction, which may be the user's.
		ctx = context.WithoutCancel(ctx)
	}
	if _, err := f.link.Load().client.InsertManyTx(ctx, tx, params); err != nil {
		return fmt.Errorf("riverwork: adding the jobs of %v: %w", jobs[0].args.key(), err)
	}
	return nil
}
