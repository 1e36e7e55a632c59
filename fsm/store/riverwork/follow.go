package riverwork

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/jobtable"
)

// Plan implements [core.Follower].
func (f *follower) Plan(ctx context.Context, entry *backend.Entry, change *backend.Change) error {
	if change != nil {
		jobs, err := f.planTelling(ctx, entry.Key, change)
		for _, n := range f.notices {
			more, failure := f.planNotice(ctx, n, entry.Key, change)
			jobs, err = append(jobs, more...), errors.Join(err, failure)
		}
		if err != nil {
			return fmt.Errorf("riverwork: adding the jobs of %v: %w", entry.Key, err)
		}
		if len(jobs) > 0 {
			change.Jobs = jobs
		}
		if change.Kind == backend.Removal {
			return nil
		}
	}
	f.planWork(ctx, entry, change)
	_, err := f.planChildren(ctx, entry, change)
	return err
}

// planWork is the one rule for work: every visit to a state that has work gets one job, as soon as a
// process that has the work changes the entry. It reports whether it has planned any.
func (f *follower) planWork(ctx context.Context, entry *backend.Entry, change *backend.Change) (planned bool) {
	for i, visit := range entry.Visits {
		w := f.works[visit.State]
		if w == nil || visit.Jobs != nil && visit.Jobs.Work != "" {
			continue
		}
		switch {
		case begins(change, visit) || !w.shared.HasInherited(visit) && !f.mayBeRenamed(entry, visit):
			job := f.newWork(ctx, entry.Key, visit)
			amendVisit(entry, i, func(jobs *backend.VisitJobs) { jobs.Work, jobs.NewWork = job.args.IdempotencyKey, job })
			planned = true
		case change == nil && f.mayBeRenamed(entry, visit) && entry.Stored.UnknownJobs[0].Done:
			// The upgrade drops the visit under the old name, so this one takes over its note.
			amendVisit(entry, i, func(jobs *backend.VisitJobs) { *jobs = *entry.Stored.UnknownJobs[0] })
			planned = true
		}
	}
	return planned
}

func (f *follower) newWork(ctx context.Context, key core.Key, visit backend.Visit) *newJob {
	job := f.newJob(ctx, workKind, key, f.def.StateName(visit.State), &f.works[visit.State].options)
	job.args.Version = visit.Version
	return job
}

// begins reports whether a change, which may be nil, enters the state of a visit.
func begins(change *backend.Change, visit backend.Visit) bool {
	return change != nil && slices.Contains(change.Move.Entered, visit.State)
}

// mayBeRenamed reports whether a visit may be to a parent that was renamed without "was". That looks like a new
// state, beside the visit under the old name, and must not get its jobs again.
func (f *follower) mayBeRenamed(entry *backend.Entry, visit backend.Visit) bool {
	return !f.def.IsLeaf(visit.State) && len(entry.Stored.UnknownJobs) > 0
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

// A plan is all that one transaction has to do for its changes.
type plan struct {
	jobs     []*newJob
	children []*newChildren
	purged   []core.Target
}

// add adds the jobs of an entry. entry is as the transaction leaves it, if that is known.
func (p *plan) add(seq int64, entry *backend.Entry, jobs ...*newJob) {
	for _, job := range jobs {
		job.args.Seq, job.entry = seq, entry
	}
	p.jobs = append(p.jobs, jobs...)
}

// addEdit adds what has been planned for an edit.
func (p *plan) addEdit(edit *backend.Edit) {
	target, entry := core.Target{Key: edit.Key, Seq: edit.Seq}, &edit.Entry
	if edit.Removed {
		entry = nil
	}
	addVisits := func(visits []backend.Visit) {
		for _, visit := range visits {
			if visit.Jobs == nil {
				continue
			}
			if job, isNew := visit.Jobs.NewWork.(*newJob); isNew {
				p.add(edit.Seq, entry, job)
			}
			if children, isNew := visit.Jobs.NewChildren.(*newChildren); isNew {
				children.parent = target
				p.children = append(p.children, children)
			}
		}
	}
	for _, change := range edit.Changes {
		planned, _ := change.Jobs.([]*newJob)
		p.add(edit.Seq, nil, planned...)
		addVisits(change.Ended)
		if change.Purged {
			p.purged = append(p.purged, target)
		}
	}
	if !edit.Removed {
		addVisits(edit.Visits)
	}
}

// Write implements [core.Follower].
func (f *follower) Write(ctx context.Context, w *core.Writing) error {
	var p plan
	if len(w.Owed) > 0 {
		if err := f.planOwed(ctx, w, &p); err != nil {
			return fmt.Errorf("riverwork: adding the jobs that another process has left: %w", err)
		}
	}
	for _, edit := range w.Edits {
		p.addEdit(edit)
	}
	if len(p.jobs)+len(p.children)+len(p.purged)+len(w.Notes) == 0 {
		return nil
	}
	return w.Call(func(ctx context.Context, tx *sql.Tx) error {
		waiting, err := f.advance(ctx, w, tx, p.jobs)
		if err != nil {
			return err
		}
		for _, children := range p.children {
			if err := children.create(ctx, w, tx); err != nil {
				return err
			}
		}
		if err := f.insertWaiting(ctx, w, tx, waiting); err != nil {
			return err
		}
		for _, target := range p.purged {
			if err := f.erase(ctx, w, tx, target); err != nil {
				return err
			}
		}
		return nil
	})
}

// advance completes the jobs whose results are in a transaction, and adds those of its new jobs that this
// process will start at the commit. It returns the rest.
//
// This is what fires each result only once. If one's job has ended, the transaction fails, and its calls are
// made again one by one.
func (f *follower) advance(ctx context.Context, w *core.Writing, tx *sql.Tx, jobs []*newJob) (waiting []*newJob, err error) {
	l := f.link.Load()
	ended := make([]jobtable.Completion, len(w.Notes))
	for i, note := range w.Notes {
		ended[i] = note.(jobtable.Completion)
	}
	var started []jobtable.NewJob
	// The commit of another's transaction may never be heard of, so its jobs are taken only afterwards.
	if l.runner != nil && !w.IsJoined() {
		for _, job := range l.runner.startAtCommit(w, jobs) {
			started = append(started, jobtable.NewJob{Kind: job.kind, Queue: job.queue, MaxAttempts: job.maxAttempts(), Args: job.encodedArgs()})
		}
	}
	if len(ended)+len(started) == 0 {
		return jobs, nil
	}
	ids, err := l.table.Advance(ctx, tx, ended, l.client.ID(), started)
	if err != nil {
		return nil, fmt.Errorf("riverwork: writing the jobs: %w", err)
	}
	for _, job := range jobs {
		job.id = ids[job.args.IdempotencyKey]
		job.isStarted = job.id != 0
		if !job.isStarted {
			waiting = append(waiting, job)
		}
	}
	return waiting, nil
}

// insertWaiting adds jobs for whichever process first has a worker.
func (f *follower) insertWaiting(ctx context.Context, w *core.Writing, tx *sql.Tx, jobs []*newJob) error {
	if len(jobs) == 0 {
		return nil
	}
	l := f.link.Load()
	params := make([]river.InsertManyParams, len(jobs))
	for i, job := range jobs {
		params[i] = river.InsertManyParams{Args: riverArgs(job.kind, job.args), InsertOpts: &river.InsertOpts{Queue: job.queue, MaxAttempts: job.maxAttempts()}}
	}
	if f.onSQLite() {
		// To interrupt SQLite would roll back the whole transaction, which may be the user's.
		ctx = context.WithoutCancel(ctx)
	}
	results, err := l.client.InsertManyTx(ctx, tx, params)
	if err != nil {
		return fmt.Errorf("riverwork: adding jobs: %w", err)
	}
	if l.runner == nil {
		return nil
	}
	ids := make(map[string]int64, len(results))
	for _, result := range results {
		if args, err := argsOf(result.Job); err == nil {
			ids[args.IdempotencyKey] = result.Job.ID
		}
	}
	for _, job := range jobs {
		job.id = ids[job.args.IdempotencyKey]
	}
	w.AfterCommit(func(committed bool) {
		if committed {
			l.runner.offer(jobs)
		}
	})
	return nil
}
